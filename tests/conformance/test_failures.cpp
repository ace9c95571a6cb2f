// What certify and diff do with a faulty device. Mutants stand in for one.
#include <doctest/doctest.h>

#include <algorithm>

#include "api/certify.h"
#include "api/diff.h"
#include "certs/keys.h"
#include "conformance/cases.h"
#include "conformance/parting.h"
#include "oplog/random_oplog.h"
#include "oplog/reader.h"
#include "tests/common/scratch.h"
#include "verifier/conformance.h"

namespace ketseal::conformance {
namespace {

using doctest::Contains;

std::vector<Setting> settings_of_mutant(std::string_view name) {
  const Target target = cpu_target({});
  const auto mutant = std::ranges::find(target.mutants, name, &FaultyDevice::name);
  REQUIRE(mutant != target.mutants.end());
  return mutant->settings;
}

// The CPU, but for what is overridden.
class Wrapped : public Device {
 public:
  DeviceInfo info() const override { return cpu_->info(); }
  std::unique_ptr<State> start(const Oplog& log) override { return cpu_->start(log); }
  std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job) override {
    return cpu_->start_sampler(job);
  }
  std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job) override {
    return cpu_->start_replicas(job);
  }
  std::vector<Routine> routines(uint32_t width) const override { return cpu_->routines(width); }
  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    return cpu_->answer(routine, cases);
  }

 private:
  std::unique_ptr<Device> cpu_ = open_cpu({});
};

struct Lab {
  Lab() { save_keys(generate_key(), folder.path / "k.key", folder.path / "k.pub"); }

  Certification certify(const Target& target) const {
    return ketseal::certify(
        target,
        {.key = folder.path / "k.key", .base = folder.path / "c", .junit = folder.path / "c.xml", .seed = 1});
  }

  // Gives the message.
  doctest::String failure(const Certification& done) const {
    CHECK(!done.certificate);
    CHECK(!std::filesystem::exists(folder.path / "c.cert.json"));
    CHECK(folder.read("c.xml").find("failures=\"1\"") != std::string::npos);
    return done.report.failure.value_or(SuiteFailure{}).message.c_str();
  }

  test::ScratchFolder folder;
};

TEST_CASE("a faulty device earns no certificate, and leaves an op-log from which no op can go") {
  for (const std::string_view name :
       {"flip-ignores-control", "swapped-targets", "wide-lost-carry", "late-overflow"}) {
    INFO(name);
    const Lab lab;
    const Target target{settings_of_mutant(name)};
    const Certification done = lab.certify(target);
    CHECK(lab.failure(done) == Contains("this vector catches"));

    const Oplog log = read_oplog(done.failing_oplog.value_or(""));
    CHECK(log.ops.size() <= 4);
    const auto setting = std::ranges::find(
        target.settings, done.report.failure.value_or(SuiteFailure{}).setting, &Setting::name);
    Runner device(setting->open, 1);
    CHECK(find_parting(std::ref(device), reference(1), log, {}));
    for (size_t op = 0; op < log.ops.size(); ++op) {
      Oplog shorter = log;
      shorter.ops.erase(shorter.ops.begin() + static_cast<ptrdiff_t>(op));
      CHECK(!find_parting(std::ref(device), reference(1), shorter, {}));
    }
  }
}

TEST_CASE("a guard that fires is a failure, and is shrunk on a device that is opened again") {
  struct Guarded : Wrapped {
    std::unique_ptr<State> start(const Oplog& log) override {
      broken = broken || log.header.qubits > 2;
      if (broken) throw Error(ErrorKind::device, "dropped work");
      return Wrapped::start(log);
    }
    bool broken = false;
  };
  const Lab lab;
  const Certification done = lab.certify({{{"default", std::make_unique<Guarded>}}});
  CHECK(lab.failure(done) == Contains("no answer (dropped work)"));
  CHECK(text_of(read_oplog(done.failing_oplog.value_or(""))) == text_of({plain_header(3)}));
}

TEST_CASE("a faulty sampler or tempering kernel is named with its path, and leaves one item that shows it") {
  for (const auto& [name, words] :
       {std::pair("cut-off-effects", "on the path sparse-tables/all-thresholds, frames/"),
        {"shared-slices", "on the path tables/sliced, temper/"}}) {
    const Lab lab;
    const Target target{settings_of_mutant(name)};
    const Certification done = lab.certify(target);
    CHECK(lab.failure(done) == Contains(words));
    const BatchCase left = done.report.failure.value_or(SuiteFailure{}).batch.value_or(BatchCase{});
    CHECK(left.batch.count == 1);
    CHECK(read_file(done.failing_oplog.value_or(""), 1 << 20) == text_of(left.work));
    CHECK(root_on(*open_cpu({}), {}, left.work, left.batch) == left.expected);
    Runner faulty(target.settings.front().open, 1);
    CHECK(std::ranges::any_of(target.settings.front().paths,
                              [&](const Path& path) { return faulty.root(left, path) != left.expected; }));
  }
}

TEST_CASE("a guard that fires while sampling is a failure") {
  struct Guarded : Wrapped {
    std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& /*job*/) override {
      throw Error(ErrorKind::device, "dropped work");
    }
  };
  const Lab lab;
  CHECK(lab.failure(lab.certify({{{"default", std::make_unique<Guarded>}}})) ==
        Contains("frames/bell: the digest is no answer (dropped work)"));
}

TEST_CASE("one wrong product fails the probe") {
  struct Rare : Wrapped {
    std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
      std::vector<Int128> answers = Wrapped::answer(routine, cases);
      if (++batches == 3) ++answers.back();
      return answers;
    }
    unsigned batches = 0;
  };
  const Lab lab;
  const Certification done = lab.certify({{{"default", std::make_unique<Rare>}}});
  CHECK(lab.failure(done) == Contains("in the setting default, mul_wide("));
  CHECK(!done.failing_oplog);
}

TEST_CASE("a buffer limit that cannot be crossed is shown as skipped, and is not signed for") {
  struct Small : Wrapped {
    DeviceInfo info() const override {
      DeviceInfo info = Wrapped::info();
      info.shard_bytes = info.memory_bytes = 1U << 30;
      return info;
    }
  };
  const Lab lab;
  const SuiteReport report = lab.certify({{{"default", std::make_unique<Small>}}}).report;
  CHECK(report.parts.back().skipped == "the device cannot hold two buffers");
  CHECK(report.checks.back().result == JunitCase::Result::skipped);
  CHECK(report.statement.parts.back().name == "probe");
}

TEST_CASE("a mutant counts only if it runs and is wrong") {
  const std::vector<Setting> sound = {{"default", std::make_unique<Wrapped>}};
  const Lab lab;
  const Certification done = lab.certify({sound, {{"harmless", "nothing is wrong", sound}}});
  CHECK(lab.failure(done) == Contains("the mutant harmless (nothing is wrong) passes the suite"));
  CHECK(test::failure_of([&] { verifier::check_conformance(done.report.statement, {}); }) ==
        "check: the suite caught 0 mutants of 1");

  const auto refuse = []() -> std::unique_ptr<Device> { throw Error(ErrorKind::device, "it is refused"); };
  CHECK(test::failure_of([&] {
          Lab().certify({sound, {{"closed", "", {{"default", refuse}}}}});
        }) == "device: it is refused");
}

// The reference, but one op of the op-log has another entry.
Subject wrong_at(size_t op) {
  return [op](Oplog log, const Request& request, Detail detail) {
    if (auto* gate = op < log.ops.size() ? std::get_if<Gate>(&log.ops[op]) : nullptr) {
      for (Fixed& entry : gate->entries) entry.re += 1 << 20;
    }
    return reference(1)(log, request, detail);
  };
}

TEST_CASE("diff names the op, the amplitude and the source line") {
  const Program program = compile_program(
      {"bell.qasm", "OPENQASM 3;\nqubit[2] q;\nry(1) q[0];\n\ncx q[0], q[1];\nh q[1];\n"}, {.fuse = false});
  Runner device(settings_of_mutant("flip-ignores-control").front().open, 1);
  const Diff found = diff(program, {}, std::ref(device), "cpu", reference(1), "the reference");
  CHECK(found.message ==
        "bell.qasm:5: after op 1, amplitude 0 is (0, 0) on cpu, but (942297101, 0) on the reference");
}

TEST_CASE("the op is found in large op-logs, and inside blocks") {
  const Oplog large = random_oplog({.qubits = 12, .ops = 70}, 2);
  for (const size_t op : {size_t{0}, size_t{1}, size_t{37}, large.ops.size() - 1})
    CHECK(find_parting(wrong_at(op), reference(1), large, {}).value_or(Difference{}).op == op);

  size_t found = 0;
  const Oplog dynamic = random_oplog({.qubits = 4, .ops = 60, .dynamic = true}, 3);
  for (size_t op = 0; op < dynamic.ops.size(); ++op) {
    validate(prefix_of(dynamic, op));
    const auto parting = find_parting(wrong_at(op), reference(1), dynamic, {.seed = 5});
    if (parting && parting->op == op && parting->index) ++found;
    if (parting) CHECK(parting->op >= op);
  }
  CHECK(found > 15);
}

TEST_CASE("a difference that later ops erase does not hide the first") {
  const int64_t one = int64_t{1} << 30;
  const Gate fill{.targets = {0}, .entries = {{one / 2, 0}, {}, {one / 2, 0}, {}}};
  const Oplog log{plain_header(1),
                  {fill, fill, fill, Gate{.controls = {0}, .entries = {{one, 0}}}, fill, fill, fill, fill}};
  const Subject twice_wrong = [](Oplog part, const Request& request, Detail detail) {
    if (part.ops.size() > 3) std::get<Gate>(part.ops[3]).entries[0].im = one;
    return wrong_at(7)(part, request, detail);
  };
  CHECK(find_parting(twice_wrong, reference(1), log, {}).value_or(Difference{}).op == 3);
}

}  // namespace
}  // namespace ketseal::conformance
