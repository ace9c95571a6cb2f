#include "support/junit.h"

#include <fmt/core.h>

#include "support/json.h"

namespace ketseal {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";

std::string valid_utf8(std::string_view text) {
  const std::string quoted = json_quote(text);
  return std::string(JsonDocument("a JUnit report").parse(quoted).string());
}

// The value of an attribute, in which a parser would turn a bare tab or line end into a space.
std::string escaped(std::string_view raw) {
  std::string text = valid_utf8(raw);
  for (const std::string_view banned : {"\uFFFE", "\uFFFF"}) {
    for (size_t at = text.find(banned); at != std::string::npos; at = text.find(banned, at))
      text.replace(at, banned.size(), kReplacement);
  }
  std::string xml;
  for (const char c : text) {
    if (std::string_view("&<>\"\t\n\r").find(c) != std::string_view::npos) {
      xml += fmt::format("&#{};", int{c});
    } else if (static_cast<unsigned char>(c) < ' ') {
      xml += kReplacement;
    } else {
      xml += c;
    }
  }
  return xml;
}

}  // namespace

std::string junit_xml(std::string_view suite, std::span<const JunitCase> cases) {
  size_t failures = 0;
  size_t skipped = 0;
  double seconds = 0;
  std::string body;
  for (const JunitCase& test : cases) {
    seconds += test.seconds;
    body += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", escaped(test.group),
                        escaped(test.name), test.seconds);
    if (test.result == JunitCase::Result::passed) {
      body += "/>\n";
      continue;
    }
    const bool failed = test.result == JunitCase::Result::failed;
    ++(failed ? failures : skipped);
    body += fmt::format("><{} message=\"{}\"/></testcase>\n", failed ? "failure" : "skipped",
                        escaped(test.message));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     escaped(suite), cases.size(), failures, skipped, seconds, body);
}

}  // namespace ketseal
