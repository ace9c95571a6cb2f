#include "compiler/stim/stim.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/stim/builder.h"
#include "compiler/stim/parser.h"
#include "compiler/stim/products.h"
#include "support/rounding_mode.h"

namespace ketseal::stim {
namespace {

frames::Channel channel_of(const Instruction& instruction) {
  const Gate& gate = *instruction.gate;
  const uint32_t qubits = gate.kind == Kind::noise2 ? 2 : 1;
  const bool heralded = gate.kind == Kind::heralded;
  std::vector<uint32_t> outcomes;
  for (std::string_view paulis = gate.recipe; !paulis.empty();) {
    const std::string_view letters = take_word(paulis);
    uint32_t flips = heralded ? 1U << 2 * qubits : 0;
    for (size_t k = 0; k < qubits; ++k) flips |= static_cast<uint32_t>(pauli_named(letters[k])) << 2 * k;
    outcomes.push_back(flips);
  }
  return instruction.arguments.size() == 1
             ? frames::uniform_channel(qubits, heralded, outcomes, instruction.arguments[0])
             : frames::weighted_channel(qubits, heralded, outcomes, instruction.arguments);
}

class Compiler {
 public:
  explicit Compiler(const Source& source) : parser_(source.text, source.path.string()) {}

  frames::Oplog compile() {
    while (const Instruction* instruction = parser_.next()) {
      builder_.move_to(instruction->offset);
      targets_.clear();
      if (instruction->gate == nullptr) {
        builder_.close_block();
      } else {
        lower(*instruction);
      }
    }
    return builder_.finish();
  }

 private:
  void lower(const Instruction& instruction) {
    switch (instruction.gate->kind) {
      case Kind::unitary1: return lower_unitary(instruction, 1);
      case Kind::unitary2:
      case Kind::controlled: return lower_unitary(instruction, 2);
      case Kind::measure:
      case Kind::reset:
      case Kind::measure_reset:
      case Kind::measure_pair:
      case Kind::measure_product:
      case Kind::phase_product:
      case Kind::pad: return products_.lower(instruction);
      case Kind::noise1:
      case Kind::noise2: return lower_noise(instruction);
      case Kind::heralded: return lower_heralded(instruction);
      case Kind::error: return lower_error(instruction, frames::Kind::error);
      case Kind::otherwise: return lower_error(instruction, frames::Kind::otherwise);
      case Kind::detector: return lower_detector(instruction);
      case Kind::observable: return lower_observable(instruction);
      case Kind::repeat: return builder_.open_block(instruction.repeats);
      case Kind::qubit_note:
      case Kind::note: return;
    }
  }

  void lower_unitary(const Instruction& instruction, size_t width) {
    const Gate& gate = *instruction.gate;
    if (gate.recipe.empty()) return;
    const auto flush = [&] {
      builder_.apply(gate.recipe, targets_, width);
      targets_.clear();
      run_.clear();
    };
    for (size_t k = 0; k < instruction.targets.size(); k += width) {
      const Target &first = instruction.targets[k], &last = instruction.targets[k + width - 1];
      if (first.kind != kQubit || last.kind != kQubit) {
        flush();
        lower_feedback(gate, first, last);
        continue;
      }
      const std::array site = {builder_.qubit(first), builder_.qubit(last)};
      if (run_.holds(site[0]) || run_.holds(site[1])) flush();
      for (const uint32_t qubit : std::span(site).first(width)) {
        run_.add(qubit);
        targets_.push_back(qubit);
      }
    }
    flush();
  }

  void lower_feedback(const Gate& gate, const Target& first, const Target& second) {
    const std::array pair = {first, second};
    for (size_t k = 0; k < 2; ++k) {
      if (pair[k].kind == kRecord) builder_.lookback(pair[k]);
      if (pair[k].kind == kQubit || gate.controls[k] == 'Z') continue;
      throw parser_.unexpected(pair[k].offset,
                               fmt::format("a qubit: {} changes its {} target, and a bit cannot be changed",
                                           gate.name, k == 0 ? "first" : "second"));
    }
    const size_t quantum = first.kind == kQubit ? 0 : 1;
    if (pair[quantum].kind != kQubit) return;  // A phase between two bits.
    const Target& bit = pair[1 - quantum];
    Targets paulis;
    append_pauli(paulis, builder_.qubit(pair[quantum]), pauli_named(gate.controls[quantum]));
    for (const uint32_t pauli : paulis) {
      builder_.extend(bit.kind == kRecord ? frames::Kind::feedback : frames::Kind::sweep,
                      std::array{bit.value, pauli});
    }
  }

  void lower_noise(const Instruction& instruction) {
    if (instruction.gate->recipe.empty() || instruction.targets.empty()) return;
    frames::Channel channel = channel_of(instruction);
    if (channel.outcomes.empty()) return;
    for (const Target& target : instruction.targets) targets_.push_back(builder_.qubit(target));
    builder_.extend(frames::Kind::noise, targets_, builder_.channel(std::move(channel)));
  }

  // As in Stim, a '!' does not invert a herald.
  void lower_heralded(const Instruction& instruction) {
    const frames::Channel channel = channel_of(instruction);
    for (std::span<const Target> rest = instruction.targets; !rest.empty();) {
      auto lookback = static_cast<uint32_t>(std::min<size_t>(rest.size(), frames::kMaxOpTargets));
      builder_.add(frames::Kind::pad, {}, lookback);
      targets_.clear();
      for (; lookback != 0; --lookback, rest = rest.subspan(1)) {
        if (!channel.outcomes.empty()) targets_.insert(targets_.end(), {builder_.qubit(rest[0]), lookback});
      }
      if (!targets_.empty()) builder_.extend(frames::Kind::noise, targets_, builder_.channel(channel));
    }
  }

  void lower_error(const Instruction& instruction, frames::Kind kind) {
    for (const Target& target : instruction.targets)
      append_pauli(targets_, builder_.qubit(target), target.pauli);
    builder_.add(kind, targets_, builder_.channel(frames::chance_channel(instruction.arguments[0])));
  }

  void lower_detector(const Instruction& instruction) {
    for (const Target& target : instruction.targets) targets_.push_back(builder_.lookback(target));
    builder_.add(frames::Kind::detector, targets_);
  }

  void lower_observable(const Instruction& instruction) {
    const uint64_t number = builder_.observable(instruction.arguments[0]);
    Targets paulis;
    for (const Target& target : instruction.targets) {
      if (target.kind == kRecord) {
        targets_.push_back(builder_.lookback(target));
      } else {
        append_pauli(paulis, builder_.qubit(target), target.pauli);
      }
    }
    builder_.extend(frames::Kind::observe, targets_, number);
    builder_.extend(frames::Kind::observe_pauli, paulis, number);
  }

  Parser parser_;
  Builder builder_{parser_};
  Products products_{parser_, builder_};
  Run run_;
  Targets targets_;
};

}  // namespace
}  // namespace ketseal::stim

namespace ketseal {

frames::Oplog compile_stim(const Source& source) {
  const RoundToNearest nearest;
  return stim::Compiler(source).compile();
}

}  // namespace ketseal
