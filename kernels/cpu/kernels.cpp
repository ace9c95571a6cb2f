// Compiles the kernels once for each instruction set, and finds those that the processor runs.

// The loops are written in the order that suits registers and multipliers, which these two passes would undo.
#ifndef __clang__
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter")
#endif

#include "kernels/cpu/kernels.h"

#include "kernels/cpu/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/block-inl.h"
#include "kernels/cpu/hash-inl.h"
#include "kernels/cpu/kinds.h"
#include "kernels/cpu/measure-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

// One product as a gate makes it: from a stored part and a coefficient, added to zero.
template <class Math>
HWY_INLINE typename Math::Sum product(Words stored, Words coefficient) {
  Words unused = all(0);
  return Math::add(Math::zero(), Math::value(stored, unused), Math::factor(coefficient));
}

HWY_INLINE Words narrow_answers(Routine routine, Words stored, Words coefficient) {
  if (routine == Routine::mul_wide)
    return mul_wide<int32_t>(stored - all(kBias), Narrow::factor(coefficient));
  if (routine == Routine::fx64) return product<Narrow>(stored, coefficient) - all(kBias);
#if HWY_NATIVE_FMA
  if (routine == Routine::fx64_single) {
    const Words low = (stored - all(kBias)) & all(UINT32_MAX);
    const Words held =
        hn::BitCast(kWords, product<Single>(Single::hold(low | hn::ShiftLeft<32>(low)), coefficient));
    return shift_signed<32>(Single::release(held));
  }
#endif
  return hn::BitCast(kWords, product<Fused>(stored, coefficient)) - all(kBias);
}

std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) {
  const uint32_t width = routine == Routine::fx128 ? 64 : 32;
  std::vector<Int128> answers;
  answers.reserve(cases.size() + kLanes);
  for (size_t first = 0; first < cases.size(); first += kLanes) {
    Line parts{}, coefficients{};
    for (size_t lane = 0; lane < kLanes && first + lane < cases.size(); ++lane) {
      parts.words[lane] = static_cast<uint64_t>(cases[first + lane].a) + (width == 32 ? kBias : 0);
      const int64_t b = cases[first + lane].b;
      coefficients.words[lane] =
          routine == Routine::fx64_single ? float_pair(b, b) : coefficient_word(b, width);
    }
    const Words a = hn::Load(kWords, parts.words.data()), b = hn::Load(kWords, coefficients.words.data());
    if (width == 32) {
      for (const uint64_t lane : lanes_of(narrow_answers(routine, a, b)))
        answers.push_back(static_cast<int64_t>(lane));
      continue;
    }
    const Broad::Sum sum = product<Broad>(a, b);
    const auto wrapped = lanes_of(sum.wrapped), estimate = lanes_of(sum.estimate);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      // The estimate leaves ten bits to the wrapped word. If they disagree, the last term spoils the answer.
      const Int128 estimated = Int128{static_cast<int64_t>(estimate[lane])} << 10;
      const uint64_t rest = wrapped[lane] - static_cast<uint64_t>(estimated);
      answers.push_back(estimated + rest + (rest >> 10));
    }
  }
  answers.resize(cases.size());
  return answers;
}

// A constant, because no code of an instruction set may run before the processor is known to have it.
constexpr InstructionSet kInstructionSet = {.name = HWY_TARGET == HWY_AVX3   ? "AVX512"
                                                    : HWY_TARGET == HWY_AVX2 ? "AVX2"
                                                                             : "baseline",
                                            .lane_qubits = lowest_bit(kLanes),
                                            .max_chain = kLongestChain,
                                            .fuses = kFuses,
                                            .narrow = {run_block<32>, narrow_signed_sums, collapse<uint32_t>},
                                            .wide = {run_block<64>, wide_signed_sums, collapse<uint64_t>},
                                            .answer = answer,
                                            .hash_leaves = kHashLeaves,
                                            .frames = &ketseal::cpu::HWY_NAMESPACE::kFrameKernels,
                                            .temper = &ketseal::cpu::HWY_NAMESPACE::kTemperKernels};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketseal::cpu {

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#if (HWY_TARGETS & ~HWY_STATIC_TARGET & HWY_AVX3) != 0
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw")) {
    sets.push_back(N_AVX3::kInstructionSet);
  }
#endif
#if (HWY_TARGETS & ~HWY_STATIC_TARGET & HWY_AVX2) != 0
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    sets.push_back(N_AVX2::kInstructionSet);
  }
#endif
  sets.push_back(HWY_STATIC_DISPATCH(kInstructionSet));
  return sets;
}

}  // namespace ketseal::cpu
#endif
