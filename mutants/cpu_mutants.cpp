#include <array>
#include <string_view>
#include <utility>

#include "engine/cpu/mutant.h"
#include "mutants/cpu_switch.h"
#include "mutants/mutants.h"

namespace ketseal {
namespace {

using cpu::InstructionSet;

// An entry of cpu.toml.
struct Fault {
  std::string_view name;
  std::string_view fault;
  bool fuses = false;
  unsigned lane_qubits = 0;
};

constexpr std::array kFaults = {
#include "faulty/faults.inc"
};

// A variant is one fault in one instruction set.
constexpr size_t kMostSets = 3;
constexpr size_t kVariants = kMostSets * kFaults.size();

const InstructionSet& switch_on(size_t variant) {
  static const std::vector<InstructionSet> sets = cpu::faulty::instruction_sets();
  cpu::faulty::active_fault = variant % kFaults.size();
  return sets.at(variant / kFaults.size());
}

// Converts to a pointer to a function, which switches the variant's fault on in whichever thread calls it and
// then calls the kernel that the member pointers of `kPath` lead to. So several mutants can be open at once.
template <size_t kVariant, auto... kPath>
struct Switching {
  template <class Result, class... Arguments>
  using Pointer = Result (*)(Arguments...);

  template <class Result, class... Arguments>
  constexpr operator Pointer<Result, Arguments...>() const {
    return [](Arguments... arguments) { return (switch_on(kVariant).*....*kPath)(arguments...); };
  }
};

template <size_t kVariant, auto kWidth>
constexpr cpu::Kernels kSwitching = {Switching<kVariant, kWidth, &cpu::Kernels::run_block>(),
                                     Switching<kVariant, kWidth, &cpu::Kernels::signed_sums>(),
                                     Switching<kVariant, kWidth, &cpu::Kernels::collapse>()};

template <size_t... kVariant>
InstructionSet with_fault(size_t variant, std::index_sequence<kVariant...> /*all*/) {
  static constexpr std::array<InstructionSet, kVariants> kEntries = {
      InstructionSet{.narrow = kSwitching<kVariant, &InstructionSet::narrow>,
                     .wide = kSwitching<kVariant, &InstructionSet::wide>,
                     .answer = Switching<kVariant, &InstructionSet::answer>(),
                     .hash_leaves = Switching<kVariant, &InstructionSet::hash_leaves>()}...};
  InstructionSet set = switch_on(variant);
  set.narrow = kEntries.at(variant).narrow;
  set.wide = kEntries.at(variant).wide;
  set.answer = kEntries.at(variant).answer;
  if (set.hash_leaves != nullptr) set.hash_leaves = kEntries.at(variant).hash_leaves;
  return set;
}

}  // namespace

std::vector<Mutant<CpuOptions>> cpu_mutants(const CpuOptions& options) {
  const InstructionSet set = cpu::instruction_sets()[cpu::instruction_set_number(options)];
  std::vector<Mutant<CpuOptions>> mutants;
  for (size_t number = 0; number < kFaults.size(); ++number) {
    const Fault& fault = kFaults.at(number);
    if ((fault.fuses && !set.fuses) || fault.lane_qubits > set.lane_qubits) continue;
    const auto open = [number](const CpuOptions& chosen) {
      const size_t variant = cpu::instruction_set_number(chosen) * kFaults.size() + number;
      return cpu::open_mutant(chosen, with_fault(variant, std::make_index_sequence<kVariants>()));
    };
    mutants.push_back({std::string(fault.name), std::string(fault.fault), open});
  }
  return mutants;
}

}  // namespace ketseal
