#include "compiler/qasm/scratch.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/qasm/output.h"
#include "oplog/limits.h"
#include "support/error.h"

namespace ketseal::qasm {
namespace {

bool is_dead(BitRange range, const std::vector<bool>& live) {
  const auto first = live.begin() + range.first;
  return std::count(first, first + range.count, true) == 0;
}

// These two pass each range by reference, so that it can be renumbered.
void for_each_read(Instruction& instruction, auto&& visit) {
  Expression* code = nullptr;
  if (auto* set = std::get_if<Set>(&instruction)) code = &set->value;
  if (auto* branch = std::get_if<If>(&instruction)) code = &branch->test;
  if (code == nullptr) return;
  for (Token& token : *code) {
    if (auto* range = std::get_if<BitRange>(&token)) visit(*range);
  }
}

void for_each_write(Instruction& instruction, auto&& visit) {
  if (auto* set = std::get_if<Set>(&instruction)) visit(set->bits);
  if (auto* measure = std::get_if<Measure>(&instruction)) {
    BitRange range{measure->bit};
    visit(range);
    measure->bit = range.first;
  }
}

void for_each_range(Instruction& instruction, auto&& visit) {
  for_each_read(instruction, visit);
  for_each_write(instruction, visit);
}

// Numbers the scratch bits in use from `first`, in their order, so that a range stays a range.
void renumber(Circuit& circuit, uint32_t old_first, uint32_t first) {
  std::vector<uint32_t> numbers;
  for (Instruction& instruction : circuit.instructions) {
    for_each_range(instruction, [&](BitRange range) {
      if (range.first < old_first) return;
      numbers.resize(std::max<size_t>(numbers.size(), range.first - old_first + range.count));
      std::fill_n(numbers.begin() + (range.first - old_first), range.count, 1);
    });
  }
  circuit.scratch_bits = 0;
  for (uint32_t& number : numbers) {
    if (number != 0) number = first + circuit.scratch_bits++;
  }
  for (Instruction& instruction : circuit.instructions) {
    for_each_range(instruction, [&](BitRange& range) {
      if (range.first >= old_first) range.first = numbers[range.first - old_first];
    });
  }
}

enum class Fate : uint8_t { kept, removed, last_copy };

// Whether it copies bits that nothing reads afterwards.
bool is_last_copy(const Set& set, const std::vector<bool>& live) {
  const auto* source = set.value.size() == 1 ? std::get_if<BitRange>(set.value.data()) : nullptr;
  return source != nullptr && source->count == set.bits.count && is_dead(*source, live);
}

// Among blocks, a bit counts as live wherever it is, if anything reads it.
std::vector<Fate> find_dead_stores(Circuit& circuit, uint32_t register_bits, bool has_blocks) {
  std::vector<bool> live(register_bits, true);
  live.resize(register_bits + circuit.scratch_bits);
  const auto mark = [&](bool value) {
    return [&live, value](BitRange range) { std::fill_n(live.begin() + range.first, range.count, value); };
  };
  if (has_blocks) {
    for (Instruction& instruction : circuit.instructions) for_each_read(instruction, mark(true));
  }
  std::vector<Fate> fates(circuit.instructions.size(), Fate::kept);
  for (size_t k = fates.size(); k-- != 0;) {
    if (const auto* set = std::get_if<Set>(&circuit.instructions[k])) {
      if (is_dead(set->bits, live)) {
        fates[k] = Fate::removed;
        continue;
      }
      if (is_last_copy(*set, live)) fates[k] = Fate::last_copy;
    }
    if (has_blocks) continue;
    for_each_write(circuit.instructions[k], mark(false));
    for_each_read(circuit.instructions[k], mark(true));
  }
  return fates;
}

// A subroutine that returns what it measured leaves such copies, and they would hide final measurements.
void forward_measurements(Circuit& circuit, uint32_t bits, std::vector<Fate>& fates) {
  std::vector<ptrdiff_t> last_use(bits, -1);
  const auto measurement_at = [&](ptrdiff_t k) {
    return k < 0 ? nullptr : std::get_if<Measure>(&circuit.instructions[static_cast<size_t>(k)]);
  };
  for (size_t k = 0; k < fates.size(); ++k) {
    if (fates[k] == Fate::last_copy) {
      const Set& set = std::get<Set>(circuit.instructions[k]);
      const uint32_t from = std::get<BitRange>(set.value[0]).first, to = set.bits.first;
      bool can_move = true;
      for (uint32_t n = 0; can_move && n < set.bits.count; ++n) {
        can_move = measurement_at(last_use[from + n]) != nullptr && last_use[to + n] < last_use[from + n];
      }
      if (can_move) {
        for (uint32_t n = 0; n < set.bits.count; ++n) {
          measurement_at(last_use[from + n])->bit = to + n;
          last_use[to + n] = last_use[from + n];
          last_use[from + n] = static_cast<ptrdiff_t>(k);
        }
        fates[k] = Fate::removed;
      }
    }
    if (fates[k] == Fate::removed) continue;
    for_each_range(circuit.instructions[k], [&](BitRange range) {
      std::fill_n(last_use.begin() + range.first, range.count, static_cast<ptrdiff_t>(k));
    });
  }
}

}  // namespace

void settle_scratch_bits(Circuit& circuit) {
  uint32_t register_bits = 0;
  for (const Register& one_register : circuit.registers) register_bits += one_register.bits;
  renumber(circuit, kFirstScratchBit, register_bits);

  const bool has_blocks = std::ranges::any_of(circuit.instructions, [](const Instruction& instruction) {
    return std::holds_alternative<End>(instruction);
  });
  std::vector<Fate> fates = find_dead_stores(circuit, register_bits, has_blocks);
  if (!has_blocks) forward_measurements(circuit, register_bits + circuit.scratch_bits, fates);
  size_t kept = 0;
  for (size_t k = 0; k < fates.size(); ++k) {
    if (fates[k] != Fate::removed) std::swap(circuit.instructions[kept++], circuit.instructions[k]);
  }
  circuit.instructions.resize(kept);

  renumber(circuit, register_bits, register_bits);
  if (register_bits + circuit.scratch_bits > limits::kBits) {
    throw Error(ErrorKind::limit,
                fmt::format("the program needs more than the limit of {} classical bits", limits::kBits));
  }
}

}  // namespace ketseal::qasm
