#include "kernels/vulkan/records.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "oplog/limits.h"
#include "support/bits.h"

namespace ketseal::vulkan {
namespace {

static_assert(kMaxSelectors == limits::kSelectors && kMaxTerms == bit(limits::kTargets));

// Lavapipe stops an invocation's loops after 65,535 iterations in all. It also spends one on each loop that
// it skips, so a turn that the kernel counts can take three.
constexpr uint64_t kMaxTurns = 16384;

constexpr size_t kRowWords = kRowBytes / sizeof(uint32_t);
// What a trip or a step costs besides its products.
constexpr uint64_t kOverheadCost = 8;

// The real matrix [[1, t], [u, 1]], after an X if it is crossed: [[t, 1], [1, u]].
struct Shear {
  Fixed factors;  // t and u.
  bool crossed = false;
};

bool is_real(const Gate& gate) {
  return std::ranges::all_of(gate.entries, [](const Fixed& entry) { return entry.im == 0; });
}

bool is_flip(const Gate& gate, int64_t one) {
  const std::array<Fixed, 4> x = {{{0, 0}, {one, 0}, {one, 0}, {0, 0}}};
  return gate.targets.size() == 1 && std::ranges::equal(gate.entries, x);
}

std::optional<Shear> as_shear(const Gate& gate, int64_t one) {
  if (gate.targets.size() != 1 || !gate.controls.empty() || !gate.selectors.empty() || !is_real(gate))
    return {};
  const std::vector<Fixed>& m = gate.entries;
  if (m[0].re == one && m[3].re == one) return Shear{{m[1].re, m[2].re}, false};
  if (m[1].re == one && m[2].re == one) return Shear{{m[0].re, m[3].re}, true};
  return {};
}

// Whether any M[row][row ^ difference] is not 0.
bool has_term(const Gate& gate, size_t difference) {
  for (size_t matrix = 0; matrix < gate.matrices(); ++matrix) {
    for (size_t row = 0; row < gate.side(); ++row) {
      if (gate.at(matrix, row, row ^ difference) != Fixed{}) return true;
    }
  }
  return false;
}

// A step before its fields are packed.
struct Step {
  uint32_t kind = 0;
  uint32_t terms = 0;
  uint32_t slots = 0;
  uint32_t flips = 0;
  uint32_t registers = 0;
  uint64_t controls = 0;
  std::vector<Qubit> selectors;
  size_t op = 0;
  size_t table = 0;
};

class Packer {
 public:
  Packer(const Oplog& log, const PassLayout& layout)
      : log_(log), layout_(layout), slot_count_(slots_at(log.header.width)) {}

  PassRecords pack(size_t first, size_t last) {
    records_.last = end_of_dispatch(first, last);
    for (size_t op = first; op < records_.last;) op = add_trip(op, records_.last);
    records_.table_bytes_at = records_.words.size() * sizeof(uint32_t);
    tables_.resize((tables_.size() + kRowWords - 1) / kRowWords * kRowWords);
    records_.words.insert(records_.words.end(), tables_.begin(), tables_.end());
    return std::move(records_);
  }

 private:
  const Gate& gate_at(size_t op) const { return std::get<Gate>(log_.ops[op]); }
  uint32_t place_of(Qubit qubit) const { return layout_.places[qubit]; }
  size_t entry_count() const { return tables_.size() * sizeof(uint32_t) / log_.header.amplitude_bytes(); }

  // The qubit's bit in a register's number, or 0 if it is in no slot.
  uint32_t slot_bit(Qubit qubit) const {
    const auto slot = std::ranges::find(slots_, place_of(qubit));
    return slot == slots_.end() ? 0 : 1U << (slot - slots_.begin());
  }

  size_t end_of_dispatch(size_t first, size_t last) const {
    const uint64_t rounds =
        std::max<uint64_t>(1, bit(layout_.tile_qubits - slot_count_) / layout_.group_size);
    uint64_t turns = 0;
    size_t bytes = 0;
    for (size_t op = first; op < last; ++op) {
      const Gate& gate = gate_at(op);
      turns += rounds * (2 + gate.selectors.size() + gate.side());
      bytes += record_bytes(gate, log_.header);
      if (op > first && (turns > kMaxTurns || bytes > kMaxPassBytes)) return op;
    }
    return last;
  }

  // Gives slots to the targets of as many ops as it can, in the order of their first use, so that a layer of
  // shears rises. Spare slots take the highest qubits, which leaves the low ones to neighbouring invocations.
  size_t choose_slots(size_t op, size_t last) {
    slots_.clear();
    for (; op < last; ++op) {
      const size_t taken = slots_.size();
      for (const Qubit target : gate_at(op).targets) {
        if (slot_bit(target) == 0) slots_.push_back(place_of(target));
      }
      if (slots_.size() > slot_count_) {
        slots_.resize(taken);
        break;
      }
    }
    for (uint32_t place = layout_.tile_qubits - 1; slots_.size() < slot_count_; --place) {
      if (std::ranges::count(slots_, place) == 0) slots_.push_back(place);
    }
    return op;
  }

  size_t add_trip(size_t first, size_t last) {
    const size_t end = choose_slots(first, last);
    const size_t row = records_.words.size();
    records_.words.insert(records_.words.end(), slots_.begin(), slots_.end());
    records_.words.resize(row + kRowWords);
    for (size_t op = first; op < end; ++records_.words[row + kRowWords - 1]) op = add_step(op, end);
    ++records_.trips;
    ++records_.turns;
    records_.cost += kOverheadCost;
    return end;
  }

  // Returns the op after those of the step.
  size_t add_step(size_t op, size_t last) {
    const Gate& gate = gate_at(op);
    Step step{.op = op, .table = entry_count()};
    set_controls(step, gate);
    size_t end = op + 1;
    if (is_flip(gate, log_.header.one())) {
      step.kind = kStepFlip;
      step.flips = slot_bit(gate.targets[0]);
    } else if (as_shear(gate, log_.header.one())) {
      end = set_shears(step, last);
    } else {
      set_terms(step, gate);
    }
    write(step);
    return end;
  }

  void set_controls(Step& step, const Gate& gate) const {
    uint32_t in_slots = 0;
    for (const Qubit control : gate.controls) {
      in_slots |= slot_bit(control);
      if (slot_bit(control) == 0) step.controls |= bit(place_of(control));
    }
    for (uint32_t number = 0; number < bit(slot_count_); ++number) {
      if ((number & in_slots) == in_slots) step.registers |= 1U << number;
    }
  }

  // The X of a crossed shear only moves amplitudes, so it may go before the shears of other qubits.
  size_t set_shears(Step& step, size_t last) {
    step.kind = kStepShears;
    std::array<Fixed, std::max(kSlots32, kSlots64)> factors{};
    size_t op = step.op;
    for (; op < last; ++op) {
      const std::optional<Shear> shear = as_shear(gate_at(op), log_.header.one());
      if (!shear) break;
      const uint32_t slot = slot_bit(gate_at(op).targets[0]);
      if (slot <= step.slots) break;
      step.slots |= slot;
      if (shear->crossed) step.flips |= slot;
      factors.at(lowest_bit(slot)) = shear->factors;
    }
    for (unsigned slot = 0; slot < slot_count_; ++slot) add_entry(factors.at(slot));
    records_.cost += 2 * (op - step.op);
    return op;
  }

  void set_terms(Step& step, const Gate& gate) {
    step.kind = is_real(gate) ? kStepRealTerms : kStepTerms;
    const std::vector<size_t> cells = table_cells(step, gate);
    size_t flipped = 0;
    // In Gray code order, one flip leads from each term to the next.
    for (size_t k = 0; k < gate.side(); ++k) {
      const size_t difference = k ^ (k >> 1);
      const bool last_chance = step.terms == 0 && k + 1 == gate.side();
      if (!has_term(gate, difference) && !last_chance) continue;
      for (size_t target = 0; target < gate.targets.size(); ++target) {
        if (((difference ^ flipped) & bit(target)) == 0) continue;
        step.flips |= slot_bit(gate.targets[target]) << (kFlipBits * step.terms);
      }
      flipped = difference;
      for (const size_t cell : cells) add_entry(gate.entries[cell ^ difference]);
      ++step.terms;
    }
    records_.cost += uint64_t{step.terms} * (step.kind == kStepTerms ? 4 : 2);
  }

  // Chooses the bits of a table entry's number. Returns, for each number, where its M[row][row] is in the
  // gate.
  std::vector<size_t> table_cells(Step& step, const Gate& gate) const {
    struct TableBit {
      Qubit qubit;
      size_t stride;
    };
    std::vector<TableBit> bits;
    for (size_t k = 0; k < gate.targets.size(); ++k)
      bits.push_back({gate.targets[k], (gate.side() + 1) << k});
    for (size_t k = 0; k < gate.selectors.size(); ++k) {
      bits.push_back({gate.selectors[k], (gate.side() * gate.side()) << k});
    }
    // After the slots come the low places, so that neighbouring invocations read neighbouring entries.
    std::ranges::sort(bits, {}, [&](const TableBit& table_bit) {
      const uint32_t slot = slot_bit(table_bit.qubit);
      return slot != 0 ? slot : bit(slot_count_) + place_of(table_bit.qubit);
    });
    std::vector<size_t> cells(bit(bits.size()));
    for (size_t k = 0; k < bits.size(); ++k) {
      step.slots |= slot_bit(bits[k].qubit);
      if (slot_bit(bits[k].qubit) == 0) step.selectors.push_back(bits[k].qubit);
      for (size_t number = 0; number < bit(k); ++number)
        cells[bit(k) + number] = cells[number] + bits[k].stride;
    }
    return cells;
  }

  void add_entry(const Fixed& entry) {
    for (const int64_t part : {entry.re, entry.im}) {
      tables_.push_back(static_cast<uint32_t>(part));
      if (log_.header.width == 64) tables_.push_back(static_cast<uint32_t>(part >> 32));
    }
  }

  void write(const Step& step) {
    const auto selectors = static_cast<uint32_t>(step.selectors.size());
    std::array<uint32_t, 2> places{};
    for (uint32_t k = 0; k < selectors; ++k) {
      places.at(k / kSelectorsPerWord) |= place_of(step.selectors[k]) << (k % kSelectorsPerWord * kPlaceBits);
    }
    const StepRecord record{.shape = step.kind | step.terms << 8 | selectors << 16 | step.slots << 24,
                            .op = static_cast<uint32_t>(step.op),
                            .controls_low = static_cast<uint32_t>(step.controls),
                            .controls_high = static_cast<uint32_t>(step.controls >> 32),
                            .table = static_cast<uint32_t>(step.table),
                            .moves = step.flips | step.registers << 16,
                            .selectors_low = places[0],
                            .selectors_high = places[1]};
    const auto words = std::bit_cast<std::array<uint32_t, 2 * kRowWords>>(record);
    records_.words.insert(records_.words.end(), words.begin(), words.end());
    records_.turns += 1 + selectors + step.terms;
    records_.cost += kOverheadCost;
  }

  const Oplog& log_;
  const PassLayout& layout_;
  unsigned slot_count_;
  std::vector<uint32_t> slots_;  // The place in each slot of the current trip.
  std::vector<uint32_t> tables_;
  PassRecords records_;
};

}  // namespace

size_t record_bytes(const Gate& gate, const Header& header) {
  // A trip, a step and the padding of the tables.
  return kRowBytes + sizeof(StepRecord) + kRowBytes + gate.entries.size() * header.amplitude_bytes();
}

PassRecords pack_pass(const Oplog& log, size_t first, size_t last, const PassLayout& layout) {
  return Packer(log, layout).pack(first, last);
}

}  // namespace ketseal::vulkan
