#include <array>
#include <functional>
#include <string_view>
#include <utility>

#include "engine/cpu/mutant.h"
#include "kernels/cpu/frames/kernels.h"
#include "kernels/cpu/temper/kernels.h"
#include "mutants/cpu_switch.h"
#include "mutants/mutants.h"

namespace ketseal {
namespace {

using cpu::FrameKernels;
using cpu::InstructionSet;
using cpu::TemperKernels;

// An entry of cpu.toml.
struct Fault {
  std::string_view name;
  std::string_view fault;
  std::string_view kind;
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

template <auto kFirst, auto... kRest>
const auto& follow(const auto& from) {
  if constexpr (sizeof...(kRest) == 0) {
    return std::invoke(kFirst, from);
  } else {
    return follow<kRest...>(std::invoke(kFirst, from));
  }
}

// Converts to a pointer to a function, which switches the variant's fault on in whichever thread calls it and
// then calls the kernel that the member pointers of `kPath` lead to. So several mutants can be open at once.
template <size_t kVariant, auto... kPath>
struct Switching {
  template <class Result, class... Arguments>
  using Pointer = Result (*)(Arguments...);

  template <class Result, class... Arguments>
  constexpr operator Pointer<Result, Arguments...>() const {
    return [](Arguments... arguments) { return follow<kPath...>(switch_on(kVariant))(arguments...); };
  }
};

template <size_t kVariant, auto kWidth>
constexpr cpu::Kernels kSwitching = {Switching<kVariant, kWidth, &cpu::Kernels::run_block>(),
                                     Switching<kVariant, kWidth, &cpu::Kernels::signed_sums>(),
                                     Switching<kVariant, kWidth, &cpu::Kernels::collapse>()};

template <size_t kVariant, auto kKernel>
constexpr Switching<kVariant, &InstructionSet::frames, kKernel> kOfFrames;
template <size_t kVariant, auto kKernel>
constexpr Switching<kVariant, &InstructionSet::temper, kKernel> kOfTemper;

// Only the kernels of the fault's kind are replaced.
template <size_t kVariant>
void put_fault_in(InstructionSet& set) {
  constexpr std::string_view kKind = kFaults[kVariant % kFaults.size()].kind;
  if constexpr (kKind == "frames") {
    static constexpr FrameKernels kKernels = {kOfFrames<kVariant, &FrameKernels::by_frames>,
                                              kOfFrames<kVariant, &FrameKernels::by_dense_tables>,
                                              kOfFrames<kVariant, &FrameKernels::by_sparse_tables>};
    set.frames = &kKernels;
  } else if constexpr (kKind == "temper") {
    static const TemperKernels kKernels = {set.temper->lanes, kOfTemper<kVariant, &TemperKernels::sweep>,
                                           kOfTemper<kVariant, &TemperKernels::count>,
                                           kOfTemper<kVariant, &TemperKernels::settle>,
                                           kOfTemper<kVariant, &TemperKernels::trade>};
    set.temper = &kKernels;
  } else {
    set.narrow = kSwitching<kVariant, &InstructionSet::narrow>;
    set.wide = kSwitching<kVariant, &InstructionSet::wide>;
    set.answer = Switching<kVariant, &InstructionSet::answer>();
    if (set.hash_leaves != nullptr) set.hash_leaves = Switching<kVariant, &InstructionSet::hash_leaves>();
  }
}

template <size_t... kVariant>
InstructionSet with_fault(size_t variant, std::index_sequence<kVariant...> /*all*/) {
  static constexpr std::array kEntries = {&put_fault_in<kVariant>...};
  InstructionSet set = cpu::instruction_sets().at(variant / kFaults.size());
  kEntries.at(variant)(set);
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
    mutants.push_back({std::string(fault.name), std::string(fault.fault), std::string(fault.kind), open});
  }
  return mutants;
}

}  // namespace ketseal
