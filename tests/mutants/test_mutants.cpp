#include <doctest/doctest.h>

#include <algorithm>

#include "conformance/cases.h"
#include "conformance/target.h"
#include "engine/cpu/mutant.h"
#include "mutants/cpu_switch.h"
#include "mutants/mutants.h"
#include "oplog/random_oplog.h"
#include "tests/common/against_replay.h"

namespace ketseal::testing {
namespace {

constexpr int64_t kOne = int64_t{1} << 30;
constexpr ProbeRecipe kFusedProbe{Routine::fx64_fused, 0, 0};

struct Case {
  Oplog log;
  Request request = full_request(log, 1, 3);
  std::string expected = replayed(log, request);

  bool passes_on(Device& device) const { return simulated(device, log, request) == expected; }
};

Gate times(int64_t re, int64_t im = 0) {
  return {.entries = {{re, im}}};
}

Case case_of(uint32_t qubits, uint32_t width, std::vector<Op> ops) {
  return {{.header = plain_header(qubits, width), .ops = std::move(ops)}};
}

// Random op-logs seldom show the faults that these two and the next do.
Case imaginary_overflow() {
  return case_of(1, 32, {times(0, 3 * kOne / 2), times(3 * kOne / 2)});
}

Case shear_at_a_tie() {
  const Gate shear{.targets = {0}, .entries = {{kOne, 0}, {kOne / 2, 0}, {kOne / 2, 0}, {kOne, 0}}};
  return case_of(1, 32, {times(1), shear});
}

std::vector<Case> cpu_cases() {
  std::vector<Op> growing(15, times(2 * kOne - 1));
  growing.front() = times(kOne / 1024 + 1);
  std::vector<Op> imaginary = {times(0, kOne << 32)};
  for (Qubit qubit = 0; qubit < 9; ++qubit)
    imaginary.emplace_back(Gate{.targets = {qubit}, .entries = std::vector<Fixed>(4, {kOne << 31, 0})});

  std::vector<Case> cases = {imaginary_overflow(), case_of(1, 32, {times(kOne / 2), times(kOne + 1)}),
                             case_of(1, 32, growing), case_of(9, 64, imaginary), case_of(17, 32, {})};
  for (const conformance::Case& vector : conformance::vectors()) {
    if (vector.log && vector.name.starts_with("arithmetic/short")) cases.push_back({*vector.log});
  }
  for (uint32_t seed = 0; seed < 100; ++seed) {
    cases.push_back({random_oplog({.qubits = 3 + seed % 10,
                                   .width = seed % 4 == 2 ? 64U : 32U,
                                   .ops = 50,
                                   .wild = seed % 3 == 1,
                                   .dynamic = seed % 7 < 2},
                                  seed)});
  }
  return cases;
}

bool passes_all(Device& device, const std::vector<Case>& cases) {
  const auto answers = [&](Routine routine, std::span<const Operands> operands) {
    return device.answer(routine, operands);
  };
  return std::ranges::all_of(cases, [&](const Case& test) { return test.passes_on(device); }) &&
         (std::ranges::count(device.routines(32), Routine::fx64_fused) == 0 ||
          run_probe(kFusedProbe, answers).answers_digest ==
              run_probe(kFusedProbe, verifier::answer).answers_digest);
}

template <class Options>
std::unique_ptr<Device> open_named(const std::vector<Mutant<Options>>& mutants, std::string_view name) {
  const auto mutant = std::ranges::find(mutants, name, &Mutant<Options>::name);
  REQUIRE(mutant != mutants.end());
  return mutant->open({});
}

TEST_CASE("the copy of the CPU kernels is right with no fault on, and wrong with each one") {
  const std::vector<Case> cases = cpu_cases();
  for (const cpu::InstructionSet& set : cpu::faulty::instruction_sets()) {
    CAPTURE(set.name);
    const CpuOptions options{.instruction_set = std::string(set.name), .tile_qubits = 9, .block_qubits = 7};
    cpu::faulty::active_fault = cpu::faulty::kNoFault;
    CHECK(passes_all(*cpu::open_mutant(options, set), cases));
    const auto mutants = cpu_mutants(options);
    CHECK(mutants.size() >= 20);
    for (const auto& mutant : mutants) {
      if (!mutant.kind.empty()) continue;
      CAPTURE(mutant.name);
      CHECK_FALSE(passes_all(*mutant.open(options), cases));
    }
    CHECK(passes_all(*open_cpu(options), cases));
  }
}

TEST_CASE("so are its kernels for frames and tempering, on the vectors alone") {
  const std::vector<conformance::BatchCase> vectors = conformance::batch_vectors();
  const auto passes = [&](Device& device, const std::vector<conformance::Path>& paths) {
    return std::ranges::all_of(vectors, [&](const conformance::BatchCase& vector) {
      return std::ranges::all_of(paths, [&](const conformance::Path& path) {
        return root_on(device, path, vector.work, vector.batch) == vector.expected;
      });
    });
  };
  for (const cpu::InstructionSet& set : cpu::faulty::instruction_sets()) {
    CAPTURE(set.name);
    const CpuOptions options{.instruction_set = std::string(set.name)};
    const conformance::Target target = conformance::cpu_target(options);
    cpu::faulty::active_fault = cpu::faulty::kNoFault;
    CHECK(passes(*cpu::open_mutant(options, set), target.settings.front().paths));
    for (const conformance::FaultyDevice& mutant : target.mutants) {
      CAPTURE(mutant.name);
      const conformance::Setting& setting = mutant.settings.front();
      if (!mutant.kind.empty()) CHECK_FALSE(passes(*setting.open(), setting.paths));
    }
  }
}

TEST_CASE("mutants that are open at once keep to their own faults, and have no ids") {
  const auto on_cpu = cpu_mutants({});
  const auto on_vulkan = vulkan_mutants();
  const std::array misses_overflow = {open_named(on_cpu, "late-overflow"),
                                      open_named(on_vulkan, "missed-overflow")};
  const std::array breaks_ties = {open_named(on_cpu, "ties-down"), open_named(on_vulkan, "shear-ties-down")};
  for (size_t k = 0; k < 2; ++k) {
    CAPTURE(k);
    CHECK_FALSE(imaginary_overflow().passes_on(*misses_overflow.at(k)));
    CHECK(imaginary_overflow().passes_on(*breaks_ties.at(k)));
    CHECK(shear_at_a_tie().passes_on(*misses_overflow.at(k)));
    CHECK_FALSE(shear_at_a_tie().passes_on(*breaks_ties.at(k)));

    const Implementation implementation = breaks_ties.at(k)->info().implementation;
    CHECK(implementation.implementation_id.empty());
    CHECK(implementation.build_id.empty());
  }
}

}  // namespace
}  // namespace ketseal::testing
