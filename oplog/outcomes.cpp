#include "oplog/outcomes.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {
namespace {

// A radix sort: shots come by the million, and their outcomes have few bits.
void sort_words(std::vector<uint64_t>& values) {
  constexpr unsigned kDigitBits = 11;
  if (values.size() < bit(kDigitBits)) return std::sort(values.begin(), values.end());
  const uint64_t used = std::accumulate(values.begin(), values.end(), uint64_t{0}, std::bit_or<>());
  std::vector<uint64_t> sorted(values.size());
  for (unsigned shift = 0; shift < 64 && used >> shift != 0; shift += kDigitBits) {
    const auto digit = [shift](uint64_t value) { return (value >> shift) & low_bits(kDigitBits); };
    std::vector<size_t> starts(bit(kDigitBits));
    for (const uint64_t value : values) ++starts[digit(value)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
    for (const uint64_t value : values) sorted[starts[digit(value)]++] = value;
    values.swap(sorted);
  }
}

void count_next(Counts& counts, std::span<const uint64_t> outcome) {
  if (counts.shots.empty() || !std::ranges::equal(outcome, counts.outcomes[counts.shots.size() - 1])) {
    for (const uint64_t word : outcome) counts.outcomes.data.push_back(word);
    counts.shots.push_back(0);
  }
  ++counts.shots.back();
}

// The bits of a decimal number, lowest first; nothing if there are more than `most`.
std::optional<std::vector<bool>> binary_digits(std::string_view decimal, size_t most) {
  std::vector<uint32_t> words;
  for (const char digit : decimal) {
    auto carry = static_cast<uint64_t>(digit - '0');
    for (uint32_t& word : words) {
      carry += uint64_t{word} * 10;
      word = static_cast<uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) words.push_back(static_cast<uint32_t>(carry));
    if (!words.empty() && 32 * (words.size() - 1) + std::bit_width(words.back()) > most) return std::nullopt;
  }
  std::vector<bool> bits(std::min(most, 32 * words.size()));
  for (size_t k = 0; k < bits.size(); ++k) bits[k] = ((words[k / 32] >> (k % 32)) & 1) != 0;
  return bits;
}

}  // namespace

Counts tally(const Outcomes& outcomes) {
  Counts counts{.outcomes = {.words = outcomes.words}};
  if (outcomes.words == 1) {
    std::vector<uint64_t> sorted = outcomes.data;
    sort_words(sorted);
    for (const uint64_t& outcome : sorted) count_next(counts, {&outcome, 1});
    return counts;
  }
  std::vector<size_t> order(outcomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t left, size_t right) {
    const auto a = outcomes[left], b = outcomes[right];
    return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
  });
  for (const size_t shot : order) count_next(counts, outcomes[shot]);
  return counts;
}

Readout::Readout(const Header& header) : reads_(header.readout), outcome_bits_(header.register_bits()) {
  // The key is laid out backwards, lowest bit first, and turned round at the end.
  const auto add_digit = [this](bool in_outcome) {
    if (in_outcome) columns_.push_back(static_cast<uint32_t>(blank_key_.size()));
    blank_key_ += '0';
  };
  for (const Register& one_register : header.registers) {
    if (!blank_key_.empty()) blank_key_ += ' ';
    for (uint32_t k = 0; k < one_register.bits; ++k) add_digit(true);
  }
  if (header.registers.empty()) {
    for (const std::optional<Qubit>& qubit : header.layout) {
      if (qubit) reads_.push_back({*qubit, outcome_bits_++});
      add_digit(qubit.has_value());
    }
  }
  keeps_bits_ = !header.registers.empty();
  std::reverse(blank_key_.begin(), blank_key_.end());
  for (uint32_t& column : columns_) column = static_cast<uint32_t>(blank_key_.size()) - 1 - column;
  for (const Measure& read : reads_) measured_ |= bit(read.qubit);
}

Outcomes Readout::allocate(uint64_t count) const {
  const size_t words = std::max<size_t>((outcome_bits_ + 63) / 64, 1);
  // Sampling and counting hold a few more words for each shot.
  require_memory(static_cast<double>(count) * 8 * static_cast<double>(2 * words + 4),
                 fmt::format("a sample of {} shots", count));
  return {words, std::vector<uint64_t>(count * words)};
}

void Readout::write(std::span<uint64_t> outcome, std::span<const uint64_t> bits, uint64_t index) const {
  for (size_t word = 0; word < outcome.size(); ++word) {
    const auto rest = static_cast<unsigned>(outcome_bits_ - 64 * word);
    outcome[word] = keeps_bits_ && word < bits.size() ? bits[word] & low_bits(rest) : 0;
  }
  for (const Measure& read : reads_) {
    uint64_t& word = outcome[read.bit / 64];
    word = (word & ~bit(read.bit % 64)) | ((index >> read.qubit) & 1) << (read.bit % 64);
  }
}

void Readout::append_key(std::string& text, std::span<const uint64_t> outcome) const {
  const size_t start = text.size();
  text += blank_key_;
  for (size_t word = 0; word < outcome.size(); ++word) {
    for (uint64_t ones = outcome[word]; ones != 0; ones &= ones - 1) {
      text[start + columns_[64 * word + lowest_bit(ones)]] = '1';
    }
  }
}

std::optional<uint64_t> oplog_index(const Header& header, std::string_view source_index) {
  if (source_index.empty() || source_index.find_first_not_of("0123456789") != std::string_view::npos) {
    throw Error(
        ErrorKind::usage,
        fmt::format("found the amplitude index '{:.40}', expected a number in decimal", source_index));
  }
  const auto bits = binary_digits(source_index, header.layout.size());
  if (!bits) {
    throw Error(ErrorKind::usage, fmt::format("found the amplitude index {:.40}, expected one below 2^{}",
                                              source_index, header.layout.size()));
  }
  uint64_t index = 0;
  for (size_t source_qubit = 0; source_qubit < bits->size(); ++source_qubit) {
    if (!(*bits)[source_qubit]) continue;
    const std::optional<Qubit>& qubit = header.layout[source_qubit];
    if (!qubit) return std::nullopt;
    index |= bit(*qubit);
  }
  return index;
}

}  // namespace ketseal
