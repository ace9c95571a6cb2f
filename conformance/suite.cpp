#include "conformance/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "certs/sha256.h"
#include "conformance/cases.h"
#include "conformance/parting.h"
#include "conformance/probes.h"
#include "proof/proof.h"

namespace ketseal::conformance {
namespace {

// Seeded cases of each probe but the certificate's of fx64.
constexpr uint64_t kSignedProbeCases = uint64_t{1} << 20;
constexpr uint64_t kOtherProbeCases = uint64_t{1} << 18;
// A driver that runs on the CPU is taken across its buffer limit only where that is quick.
constexpr uint64_t kSoftwareBufferBytes = uint64_t{128} << 20;
constexpr double kShrinkSeconds = 60;

struct SetUp {
  const Setting& setting;
  Runner runner;

  bool takes(const Oplog& log) const { return log.header.qubits <= setting.most_qubits; }
};

std::vector<SetUp> set_up(const std::vector<Setting>& settings, unsigned threads) {
  std::vector<SetUp> all;
  for (const Setting& setting : settings) all.push_back({setting, Runner(setting.open, threads)});
  return all;
}

std::string blame(const auto& test, const Difference& difference) {
  return fmt::format("{}: {}{}", test.name, describe(difference, "the device", "the reference"),
                     test.catches.empty() ? "" : "; this vector catches " + test.catches);
}

class Suite {
 public:
  Suite(const Target& target, const SuiteOptions& options)
      : target_(target),
        options_(options),
        setups_(set_up(target.settings, options.threads)),
        reference_(reference(options.threads)),
        vectors_(vectors()),
        random_(random_cases(options.seed, options.threads)),
        batch_vectors_(batch_vectors()),
        random_batches_(random_batch_cases(options.seed)) {}

  SuiteReport run() {
    ConformanceStatement& statement = report_.statement;
    const DeviceInfo info = setups_.front().runner.device().info();
    statement = {.probed = {info.implementation},
                 .suite_digest = std::string(kSuiteDigest),
                 .proof_digest = std::string(kProofDigest),
                 .seed = options_.seed,
                 .mutants = {.total = target_.mutants.size()}};
    run_cases(vectors_);
    run_cases(batch_vectors_);
    run_cases(random_);
    run_cases(random_batches_);
    statement.answers_digest = to_hex(Sha256().add(answers_).finish());
    run_probes();
    cross_buffer_limit(info);
    for (const FaultyDevice& mutant : target_.mutants)
      check("mutants", mutant.name, [&] { catch_mutant(mutant); });
    end_part();
    for (const PartReport& part : report_.parts) {
      if (part.skipped.empty()) statement.parts.push_back(part.passed);
    }
    return std::move(report_);
  }

 private:
  // Times one check, and files it under its part.
  void check(const std::string& part_name, const std::string& name, const std::function<void()>& body) {
    if (report_.failure) return;
    if (report_.parts.empty() || part().passed.name != part_name) {
      end_part();
      report_.parts.push_back({{part_name}});
    }
    JunitCase& entry = report_.checks.emplace_back(JunitCase{part_name, name});
    const auto start = std::chrono::steady_clock::now();
    body();
    entry.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    part().seconds += entry.seconds;
    if (!report_.failure) return;
    part().failed = true;
    entry.result = JunitCase::Result::failed;
    entry.message = report_.failure->message;
  }

  PartReport& part() { return report_.parts.back(); }

  void skip(const std::string& reason) {
    part().skipped = reason;
    report_.checks.back().result = JunitCase::Result::skipped;
    report_.checks.back().message = reason;
  }

  void end_part() {
    if (!report_.parts.empty()) options_.part_ended(part());
  }

  void run_cases(const auto& cases) {
    for (const auto& test : cases) check(test.group(), test.name, [&] { run_case(test, setups_); });
  }

  void run_case(const BatchCase& test, std::span<SetUp> setups) {
    for (SetUp& setup : setups) {
      for (const Path& path : setup.setting.paths) {
        const std::string root = setup.runner.root(test, path);
        if (root != test.expected) return fail(setup, path, test, root);
        if (&path == &setups_.front().setting.paths.front()) answers_ += root + "\n";
        ++part().passed.runs;
      }
    }
    ++part().passed.cases;
  }

  void fail(SetUp& setup, const Path& path, const BatchCase& test, const std::string& root) {
    const Difference difference = {"the digest", root, test.expected};
    const auto fails = [&](const BatchCase& some) { return setup.runner.root(some, path) != some.expected; };
    report_.failure = {.message = fmt::format("in the setting {}, on the path {}, {}", setup.setting.name,
                                              path.name, blame(test, difference)),
                       .setting = setup.setting.name,
                       .batch = narrow(test, fails)};
  }

  void run_case(const Case& test, std::span<SetUp> setups) {
    if (!test.log || test.expected.fault == "malformed") return check_reader(test);
    for (SetUp& setup : setups) {
      if (!setup.takes(*test.log)) continue;
      const Answer answer = setup.runner(*test.log, test.request, Detail::results);
      if (const auto difference = compare(answer, test.expected, test.log->header.width)) {
        return fail(setup, blame(test, *difference), Trial{*test.log, test.request.seed, test.request.shots});
      }
      if (&setup == &setups_.front()) answers_ += to_json(answer) + "\n";
      ++part().passed.runs;
    }
    ++part().passed.cases;
  }

  void check_reader(const Case& test) {
    if (test.log.has_value() == (test.expected.fault == "malformed")) {
      report_.failure = {fmt::format("{}: the reader {} it", test.name, test.log ? "accepts" : "refuses")};
      return;
    }
    ++part().passed.cases;
    ++part().passed.runs;
  }

  void fail(SetUp& setup, const std::string& message, const std::optional<Trial>& suspect) {
    SuiteFailure& failure = report_.failure.emplace(
        SuiteFailure{fmt::format("in the setting {}, {}", setup.setting.name, message), setup.setting.name});
    const auto fails = [&](const Trial& trial) {
      const Request request = suite_request(trial.log, trial.seed, trial.shots);
      return compare(setup.runner(trial.log, request, Detail::results),
                     reference_(trial.log, request, Detail::results), trial.log.header.width)
          .has_value();
    };
    if (suspect) failure.smallest = shrink(*suspect, fails, kShrinkSeconds);
  }

  // The certificate holds the probes of the first setting. Other forms of the arithmetic get shorter ones.
  void run_probes() {
    std::set<std::string> variants;
    for (SetUp& setup : setups_) {
      if (report_.failure) return;
      const std::string variant = setup.runner.device().info().implementation.variant;
      if (!variants.insert(variant).second) continue;
      for (const Routine routine : routines_of(setup.runner.device())) {
        check("probe", fmt::format("{}/{}", name_of(routine), variant),
              [&] { run_probe_on(setup, routine); });
      }
    }
  }

  void run_probe_on(SetUp& setup, Routine routine) {
    const bool is_signed = &setup == &setups_.front();
    const uint64_t signed_cases = routine == Routine::fx64 ? kConformanceProbeCases : kSignedProbeCases;
    const ProbeRecipe recipe{routine, options_.seed, is_signed ? signed_cases : kOtherProbeCases};
    const auto [result, wrong, suspect] = check_probe(setup.runner.device(), recipe);
    if (wrong) {
      const bool shows = suspect && find_parting(std::ref(setup.runner), reference_, *suspect, {});
      return fail(setup, *wrong, shows ? std::optional(Trial{*suspect}) : std::nullopt);
    }
    part().passed.runs += case_count(recipe);
    if (!is_signed) return;
    part().passed.cases += case_count(recipe);
    report_.statement.probed.probes.push_back(result);
  }

  // Where two buffers do not fit, no run can cross the limit either.
  void cross_buffer_limit(const DeviceInfo& info) {
    const bool software = info.implementation.device_type == "cpu";
    if (info.shard_bytes == 0) return;
    check("buffer limit", "two buffers", [&] {
      if (2 * info.shard_bytes > info.memory_bytes) return skip("the device cannot hold two buffers");
      if (software && info.shard_bytes > kSoftwareBufferBytes)
        return skip("the buffers are too large for a driver that runs on the CPU");
      run_case(buffer_limit_case(info.shard_bytes, options_.seed, options_.threads),
               std::span(setups_).first(1));
    });
  }

  const Case* first_failure(SetUp& setup, const std::vector<Case>& cases, uint32_t width) {
    for (const Case& test : cases) {
      if (!test.log || test.log->header.width != width || !setup.takes(*test.log)) continue;
      ++part().passed.runs;
      if (compare(setup.runner(*test.log, test.request, Detail::results), test.expected, width)) return &test;
    }
    return nullptr;
  }

  // The name of the first case that it gets wrong. The vectors go first, as they do not depend on the seed.
  std::optional<std::string> first_failure(std::span<SetUp> setups) {
    for (const auto* cases : {&vectors_, &random_}) {
      for (SetUp& setup : setups) {
        // Each width has kernels of its own, which a driver compiles only when they are first needed.
        for (const uint32_t width : {32, 64}) {
          if (const Case* failed = first_failure(setup, *cases, width)) return failed->name;
        }
      }
    }
    Device& device = setups.front().runner.device();
    for (const Routine routine : routines_of(device)) {
      if (check_probe(device, {routine, options_.seed, kOtherProbeCases}).wrong)
        return fmt::format("probe/{}", name_of(routine));
    }
    return std::nullopt;
  }

  std::optional<std::string> first_failure(std::span<SetUp> setups, std::string_view kind) {
    for (const auto* cases : {&batch_vectors_, &random_batches_}) {
      for (SetUp& setup : setups) {
        for (const BatchCase& test : *cases) {
          if (test.kind() == kind && fails_on_a_path(setup, test)) return test.name;
        }
      }
    }
    return std::nullopt;
  }

  bool fails_on_a_path(SetUp& setup, const BatchCase& test) {
    return std::ranges::any_of(setup.setting.paths, [&](const Path& path) {
      ++part().passed.runs;
      return setup.runner.root(test, path) != test.expected;
    });
  }

  void catch_mutant(const FaultyDevice& mutant) {
    std::vector<SetUp> setups = set_up(mutant.settings, options_.threads);
    const std::optional<std::string> catcher =
        mutant.kind.empty() ? first_failure(setups) : first_failure(setups, mutant.kind);
    if (!catcher) {
      report_.failure = {fmt::format("the mutant {} ({}) passes the suite", mutant.name, mutant.fault)};
      return;
    }
    report_.checks.back().message = *catcher;
    ++part().passed.cases;
    ++report_.statement.mutants.caught;
  }

  const Target& target_;
  const SuiteOptions& options_;
  std::vector<SetUp> setups_;
  Subject reference_;
  std::vector<Case> vectors_;
  std::vector<Case> random_;
  std::vector<BatchCase> batch_vectors_;
  std::vector<BatchCase> random_batches_;
  std::string answers_;  // Of the first setting, a line each.
  SuiteReport report_;
};

}  // namespace

SuiteReport run_suite(const Target& target, const SuiteOptions& options) {
  return Suite(target, options).run();
}

}  // namespace ketseal::conformance
