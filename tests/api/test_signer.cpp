#include <doctest/doctest.h>

#include "api/ketseal.h"
#include "api/probing.h"
#include "api/signer.h"
#include "engine/cpu/cpu.h"
#include "engine/engine.h"
#include "mutants/mutants.h"
#include "tests/common/scratch.h"

namespace ketseal {
namespace {

// The CPU device, but for one bit in each batch of one routine's answers.
class FaultyDevice : public Device {
 public:
  explicit FaultyDevice(Routine faulty) : faulty_(faulty) {}

  DeviceInfo info() const override { return cpu_->info(); }
  std::unique_ptr<State> start(const Oplog& log) override { return cpu_->start(log); }
  std::vector<Routine> routines(uint32_t width) const override { return cpu_->routines(width); }
  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    std::vector<Int128> answers = cpu_->answer(routine, cases);
    if (routine == faulty_) answers.back() ^= 1;
    return answers;
  }

 private:
  std::unique_ptr<Device> cpu_ = open_cpu({});
  Routine faulty_;
};

TEST_CASE("a device with one wrong bit in any routine fails the probe before signing") {
  const test::ScratchFolder scratch;
  const KeyFiles keys = keygen(scratch.path / "lab");
  for (const uint32_t width : {32U, 64U}) {
    const Program program = compile_program({"in.qasm", "qubit q; U(1, 2, 3) q;"}, {.width = width});
    Signer signer(program, {keys.private_key, scratch.path / "run"});
    const std::unique_ptr<Device> sound = open_cpu({});
    signer.add_implementation(probe_for_run(*sound, width));
    for (const Routine routine : sound->routines(width)) {
      FaultyDevice faulty(routine);
      const std::string mention = "wrong answers in the probe of " + std::string(name_of(routine)) + " ";
      CHECK_THROWS_WITH_AS(probe_for_run(faulty, width), doctest::Contains(mention.c_str()), Error);
    }
  }
}

TEST_CASE("a mutant cannot sign, even if it passes the probe") {
  const test::ScratchFolder scratch;
  const KeyFiles keys = keygen(scratch.path / "lab");
  const Program program = compile_program({"in.qasm", "qubit q; h q;"});
  Signer signer(program, {keys.private_key, scratch.path / "run"});
  const std::vector<Mutant<CpuOptions>> mutants = cpu_mutants({});
  const std::unique_ptr<Device> device = mutants.back().open({});
  signer.add_implementation(probe_for_run(*device, program.log.header.width));
  const Results results = simulate(*device, program.log, {}, {});
  CHECK_THROWS_WITH_AS(signer.sign_run({}, results, Overwrite::never), "a mutant cannot sign", Error);
  CHECK_FALSE(std::filesystem::exists(scratch.path / "run.cert.json"));
}

TEST_CASE("a bound is printed with two digits, and never below itself") {
  CHECK(format_bound(0) == "0");
  CHECK(format_bound(0.25) == "0.25");
  CHECK(format_bound(0.2501) == "0.26");
  CHECK(format_bound(9.91e-7) == "1e-06");
  CHECK(format_bound(1.001e-7) == "1.1e-07");
}

}  // namespace
}  // namespace ketseal
