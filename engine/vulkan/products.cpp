#include "engine/vulkan/products.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/vulkan/interface.h"

namespace ketseal::vulkan {
namespace {

constexpr size_t kAnswerWords = sizeof(Int128) / sizeof(uint32_t);
constexpr size_t kCasesAtOnce = kResultWords / kAnswerWords;
constexpr uint64_t kCaseCost = 64;

struct RoutineRecord {
  Routine routine;
  uint32_t number;
  unsigned operand_bits;
  unsigned dropped_bits;
};

constexpr std::array<RoutineRecord, 3> kRoutines = {{{Routine::mul_wide, kProbeMulWide, 32, 0},
                                                     {Routine::fx64, kProbeFx64, 32, 30},
                                                     {Routine::fx128, kProbeFx128, 64, 62}}};

// All pairs of values that stir up signs, carries between halves and ties.
std::vector<Operands> known_cases(unsigned bits) {
  const int64_t top = INT64_MAX >> (64 - bits);
  const int64_t mixed = 0x6a09e667f3bcc909 >> (64 - bits);
  std::vector<int64_t> values;
  for (const int64_t value :
       {int64_t{0}, int64_t{1}, top >> (bits / 2 - 1), top / 4 + 1, top / 2, top, mixed}) {
    values.insert(values.end(), {value, ~value});
  }
  std::vector<Operands> cases;
  for (const int64_t a : values) {
    for (const int64_t b : values) cases.push_back({a, b});
  }
  return cases;
}

bool knows_the_answers(Gpu& gpu) {
  return std::ranges::all_of(kRoutines, [&](const RoutineRecord& record) {
    const std::vector<Operands> cases = known_cases(record.operand_bits);
    const Int128 half = (Int128{1} << record.dropped_bits) / 2;
    return std::ranges::equal(answer_on(gpu, record.routine, cases), cases, {}, {},
                              [&](const Operands& operands) {
                                return (Int128{operands.a} * operands.b + half) >> record.dropped_bits;
                              });
  });
}

}  // namespace

std::vector<Int128> answer_on(Gpu& gpu, Routine routine, std::span<const Operands> cases) {
  const auto* record = std::ranges::find(kRoutines, routine, &RoutineRecord::routine);
  if (record == kRoutines.end()) {
    throw Error(ErrorKind::usage, fmt::format("the Vulkan kernels have no routine {}", name_of(routine)));
  }
  std::vector<Int128> answers(cases.size());
  if (cases.empty()) return answers;
  const Buffer input =
      gpu.context.buffer(std::min(cases.size(), kCasesAtOnce) * sizeof(Operands), Memory::device);
  const Draining draining(gpu.queue);
  for (size_t first = 0; first < cases.size(); first += kCasesAtOnce) {
    const size_t count = std::min(kCasesAtOnce, cases.size() - first);
    gpu.queue.write(input, 0, std::as_bytes(cases.subspan(first, count)));
    gpu.queue.run({.kernel = gpu.kernel(kProbe),
                   .input = &input,
                   .groups = gpu.groups_for(count),
                   .group_cost = kCaseCost * gpu.tuning.group_size},
                  ProbeArguments{.routine = record->number, .cases = static_cast<uint32_t>(count)});
    const std::span<const uint32_t> words = gpu.queue.finish(count * kAnswerWords);
    std::memcpy(&answers[first], words.data(), words.size_bytes());
  }
  return answers;
}

void choose_multiply(Gpu& gpu) {
  for (const Multiply form : {Multiply::native, Multiply::portable}) {
    if (gpu.options.multiply != Multiply::automatic && gpu.options.multiply != form) continue;
    gpu.native_multiply = form == Multiply::native;
    if (knows_the_answers(gpu)) return;
  }
  throw Error(ErrorKind::device,
              fmt::format("{} is refused: its {} multiply failed the known-answer check",
                          gpu.context.adapter().properties.deviceName, gpu.multiply_name()));
}

}  // namespace ketseal::vulkan
