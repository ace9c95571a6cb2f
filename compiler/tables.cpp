#include "compiler/tables.h"

#include <algorithm>
#include <span>

#include "compiler/matrix.h"
#include "support/bits.h"

namespace ketseal {

void TermPool::add(const Piece& term) {
  const uint64_t qubits = mask_of(term.selectors);
  auto same = std::ranges::find(terms_, qubits, &Term::qubits);
  if (same == terms_.end())
    same = terms_.insert(same, {qubits, std::vector<Complex>(term.entries.size(), 1)});
  for (size_t at = 0; at < same->phases.size(); ++at) {
    same->phases[at] = times(same->phases[at], term.entries[gather(deposit(at, qubits), term.selectors)]);
  }
  output_.error += 2 * product_error(1);  // Here, and once more in a table.
}

uint64_t TermPool::qubits() const {
  uint64_t qubits = 0;
  for (const Term& term : terms_) qubits |= term.qubits;
  return qubits;
}

// Grows the set by the qubits that complete the most terms each, needed terms before all others.
uint64_t TermPool::choose_selectors(uint64_t needed) const {
  constexpr unsigned kNeededWorth = 1024;
  struct Growth {
    uint64_t qubits;
    unsigned worth;
  };
  uint64_t selectors = 0;
  std::vector<Growth> growths;
  for (;;) {
    growths.clear();
    for (const Term& term : terms_) {
      const uint64_t more = term.qubits & ~selectors;
      if (more == 0 || count_bits(selectors | more) > max_selectors_) continue;
      if (selectors == 0 && (term.qubits & needed) == 0) continue;
      // Only single qubits are looked up, which keeps this linear in the terms.
      auto same = count_bits(more) == 1 ? std::ranges::find(growths, more, &Growth::qubits) : growths.end();
      if (same == growths.end()) same = growths.insert(same, {more, 0});
      same->worth += ((term.qubits & needed) != 0 ? kNeededWorth : 6) / count_bits(more);
    }
    if (growths.empty()) return selectors;
    selectors |= std::ranges::max_element(growths, {}, &Growth::worth)->qubits;
  }
}

// The table doubles with each selector, and takes a term as soon as it has all of its qubits.
void TermPool::write_table(uint64_t selectors) {
  const auto leaving =
      std::span(std::stable_partition(terms_.begin(), terms_.end(),
                                      [&](const Term& term) { return (term.qubits & ~selectors) != 0; }),
                terms_.end());
  Piece table{.entries = {1}};
  table.entries.reserve(bit(count_bits(selectors)));
  for (uint64_t rest = selectors; rest != 0; rest &= rest - 1) {
    table.selectors.push_back(lowest_bit(rest));
    for (size_t k = 0, half = table.entries.size(); k < half; ++k) table.entries.push_back(table.entries[k]);
    for (const Term& term : leaving) {
      if (std::bit_floor(term.qubits) != bit(table.selectors.back())) continue;
      const uint64_t own = extract(term.qubits, selectors), others = (table.entries.size() - 1) & ~own;
      for (size_t value = 0; value < term.phases.size(); ++value) {
        if (term.phases[value] == 1.0) continue;
        Complex* const first = &table.entries[deposit(value, own)];
        uint64_t at = 0;
        do {
          first[at] = times(first[at], term.phases[value]);
          at = next_subset(at, others);
        } while (at != 0);
      }
    }
  }
  terms_.resize(terms_.size() - leaving.size());
  if (std::ranges::any_of(table.entries, [](Complex phase) { return phase != 1.0; })) {
    output_.pieces.push_back(std::move(table));
  }
}

void TermPool::flush(uint64_t needed) {
  while ((qubits() & needed) != 0) write_table(choose_selectors(needed));
}

}  // namespace ketseal
