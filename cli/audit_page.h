#pragma once

#include <string_view>

// The fixed parts of the audit's page.
namespace ketseal::cli {

constexpr std::string_view kPageHead = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1b2230; --dim: #5b6576; --line: #dde1e8;
  --good: #17703f; --bad: #b4231c; --bad-back: #fdf0ef; --bar: #3b6fd4; --doubt: #9aa3b2;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151b; --card: #1b2029; --ink: #e6e9ef; --dim: #9aa4b5; --line: #303846;
    --good: #5fd08f; --bad: #ff8c85; --bad-back: #33201f; --bar: #7aa5f8; --doubt: #667083;
  }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body {
  margin: 0 auto; padding: 2rem 1.25rem; max-width: 80rem; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif;
}
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .6rem; font-size: 1.05rem }
h3 { margin: 0 0 .5rem; font-size: .78rem; font-weight: 600; color: var(--dim) }
code { font: 12.5px/1.5 ui-monospace, monospace; overflow-wrap: anywhere; unicode-bidi: isolate }
.good { color: var(--good) }
.bad { color: var(--bad) }
.dim, dt, footer { color: var(--dim) }
.verdict { margin: .3rem 0 1.25rem; font-size: 1.15rem; font-weight: 600 }
.card { padding: .9rem 1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
ul.card { margin: 0; list-style: none }
.problems { margin-bottom: 1rem !important; border-color: var(--bad); background: var(--bad-back) }
.overview { display: grid; grid-template-columns: 1fr 1fr 2.5fr; gap: 1rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1rem; margin: 0; align-content: start }
dd { margin: 0; min-width: 0; overflow-wrap: anywhere; unicode-bidi: isolate }
.tally dt { min-width: 1.5rem; color: inherit; font-weight: 600; text-align: right }
form { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin-bottom: .75rem }
input, select {
  padding: .4rem .6rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card);
  color: inherit; font: inherit;
}
input { flex: 1 1 14rem }
.list { padding: 0; overflow: hidden }
.columns, summary {
  display: grid; grid-template-columns: 3.4rem minmax(0, 3fr) 12.5rem 7.5rem 6.2rem 5.4rem minmax(0, 2fr);
  gap: .15rem .75rem; align-items: center; padding: .5rem 1rem;
}
.columns { font-size: .78rem; font-weight: 600; color: var(--dim) }
details { border-top: 1px solid var(--line); content-visibility: auto; contain-intrinsic-size: auto 2.4rem }
summary { cursor: pointer }
summary:hover, details[open] > summary { background: var(--page) }
summary > b { white-space: nowrap }
summary > b::before { content: "\25B8\A0"; color: var(--dim) }
details[open] > summary > b::before { content: "\25BE\A0" }
[data-result=failed] { box-shadow: inset 3px 0 var(--bad) }
.device { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--dim) }
.fault { grid-column: 2 / -1; color: var(--dim); overflow-wrap: anywhere; unicode-bidi: isolate }
svg { display: block; width: 6rem; height: 1.25rem; stroke: var(--bar); stroke-width: 4 }
.more { display: grid; grid-template-columns: 3fr 2fr; gap: 1rem 2rem; padding: .75rem 1rem 1rem 5.15rem }
.bars { display: grid; grid-template-columns: fit-content(50%) 1fr max-content; gap: 1px .6rem; align-items: center }
.bars i { height: .8rem; min-width: 1px; border-radius: 2px; background: var(--bar) }
.bars span { text-align: right; font-variant-numeric: tabular-nums }
details:not([data-replay=yes]) { --bar: var(--doubt) }
footer { margin-top: 2rem; font-size: .85rem }
@media (max-width: 62rem) {
  .overview, .more { grid-template-columns: minmax(0, 1fr) }
  .more { padding-left: 1rem }
  .columns { display: none }
  summary { display: flex; flex-wrap: wrap }
  summary > code { flex: 1 1 75% }
}
</style>
)html";

constexpr std::string_view kPageScript = R"html(<script>
const form = document.querySelector("form");
const rows = [...document.querySelectorAll("details")];
let texts;
function filter() {
  const words = form.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const choices = [...form.querySelectorAll("select")].filter(choice => choice.value);
  if (words.length) texts ??= rows.map(row => row.textContent.toLowerCase());
  rows.forEach((row, k) => {
    row.hidden = choices.some(choice => row.dataset[choice.name] !== choice.value) ||
                 words.some(word => !texts[k].includes(word));
  });
  form.shown.value = `${rows.filter(row => !row.hidden).length} of ${rows.length} shown`;
}
form.addEventListener("input", filter);
form.addEventListener("submit", event => event.preventDefault());
form.hidden = false;
filter();
</script>
</html>
)html";

}  // namespace ketseal::cli
