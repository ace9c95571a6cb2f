#include <doctest/doctest.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "certs/envelope.h"
#include "oplog/bound.h"
#include "oplog/random_oplog.h"
#include "oplog/writer.h"
#include "tests/common/scratch.h"
#include "verifier/cost.h"
#include "verifier/replay.h"
#include "verifier/verify.h"

using namespace ketseal;
using test::failure_of;
namespace fs = std::filesystem;

namespace {

// An honest run, signed as r.cert.json, which a test may then change.
struct SignedRun : test::ScratchFolder {
  explicit SignedRun(bool dynamic = false) {
    const Gate turn = {.targets = {0}, .entries = {{644245094}, {-858993459}, {858993459}, {644245094}}};
    log = {plain_header(2), {turn}};
    Request request = {.seed = UINT64_MAX,
                       .shots = 50,
                       .memory = true,
                       .likely = dynamic ? 0U : 2U,
                       .amplitudes = {"1"},
                       .observables = {parse_observable("0.1*Z0 - X0*Y1", "")}};
    if (dynamic) log.ops = {turn, Reset{0}, turn};
    statement = describe_run(log, request, verifier::replay(log, request, 1), 1e-9);
    statement.oplog_name = "first name.oplog";
    statement.source = {"é.qasm", std::string(64, 'a'), "0.1.0", 0, 0.1, 1000, {{"θ", "pi/2"}}, false};
    statement.implementations = {{{.implementation_id = std::string(64, 'b'),
                                   .build_id = std::string(64, 'c'),
                                   .device = "a \"device\""},
                                  {probe(Routine::fx64, kRunProbeCases)}}};
    save_log("r.oplog");
  }

  static ProbeResult probe(Routine routine, uint64_t cases) {
    return run_probe({routine, 7, cases}, verifier::answer);
  }

  void save_log(const std::string& name) const {
    std::string text;
    write_oplog(log, [&](std::string_view piece) { text += piece; });
    write(name, text);
  }

  verifier::VerifiedRun verify(const std::string& json) const {
    return verifier::verify_run(write("r.cert.json", seal(json, key)), options);
  }
  std::string failure() const {
    return failure_of([&] { verify(to_json(statement)); });
  }

  PrivateKey key = generate_key();
  verifier::VerifyOptions options = {.trusted = {key.public_key}};
  Oplog log;
  RunStatement statement;
};

using Forgery = std::pair<std::function<void(RunStatement&)>, std::string>;

void check_forgeries(SignedRun& run, const std::vector<Forgery>& forgeries) {
  const RunStatement honest = run.statement;
  REQUIRE(run.failure() == "no error");
  for (const Forgery& forgery : forgeries) {
    run.statement = honest;
    forgery.first(run.statement);
    const std::string& words = forgery.second;
    const std::string failure = run.failure();
    CAPTURE(failure);
    CAPTURE(words);
    CHECK(failure.starts_with("check: "));
    CHECK(failure.find(words) != std::string::npos);
  }
}

}  // namespace

TEST_CASE_FIXTURE(SignedRun, "an honest certificate verifies, and gives back what was signed") {
  const verifier::VerifiedRun run = verify(to_json(statement));
  CHECK(to_json(run.statement) == to_json(statement));
  CHECK(run.statement.source->parameters.at("θ") == "pi/2");
  CHECK(run.signer == key.public_key);
  CHECK(run.oplog_path == path / "r.oplog");
  CHECK(run.probe_cases == case_count(statement.implementations[0].probes[0].recipe));

  options.trusted = {generate_key().public_key};
  CHECK(failure().starts_with("check: "));
}

TEST_CASE_FIXTURE(SignedRun, "a false claim fails even with a good signature") {
  check_forgeries(
      *this,
      {
          {[](auto& s) { s.oplog_digest[0] ^= 1; }, "is not the op-log that was signed"},
          {[](auto& s) { s.width = 64; }, "width is 64"},
          {[](auto& s) { s.error_bound.rounding /= 2; }, "error_bound/rounding"},
          {[](auto& s) { s.error_bound.translation = -1e-9; }, "negative"},
          {[](auto& s) { s.error_bound.total /= 2; }, "error_bound/total"},
          {[](auto& s) { s.source.reset(); }, "there is no source"},
          {[](auto& s) { s.implementations.clear(); }, "no implementation"},
          {[](auto& s) { s.implementations.push_back({s.implementations[0].implementation}); },
           "no probe of fx64"},
          {[](auto& s) { s.implementations[0].probes = {probe(Routine::fx128, kRunProbeCases)}; },
           "no probe of fx64"},
          {[](auto& s) { s.implementations[0].probes = {probe(Routine::fx64, kRunProbeCases - 1)}; },
           "but needs 4096"},
          {[](auto& s) { ++s.implementations[0].probes[0].recipe.seed; }, "probe of fx64 are wrong"},
          {[](auto& s) { s.seeded = false; }, "has no seed"},
          {[](auto& s) { s.request.seed = 1; }, "but replay gives"},
          {[](auto& s) { ++s.request.shots; }, "counts/"},
          {[](auto& s) { s.request.memory = false; }, "but replay gives none"},
          {[](auto& s) { s.request.amplitudes = {"4"}; }, "the replay gives no results"},
          {[](auto& s) { s.request.observables[0].terms[0].factors[0].axis = 'X'; },
           "expectations/0/term_sums/0"},
          {[](auto& s) { s.results.state_digest[0] ^= 1; }, "state_digest is"},
          {[](auto& s) { s.results.weight += "0"; }, "weight is"},
          {[](auto& s) { ++s.results.amplitudes[0].re; },
           R"(amplitudes/0/0 is "858993460", but replay gives "858993459")"},
          {[](auto& s) { s.results.amplitudes.emplace_back(); }, "amplitudes/1"},
          {[](auto& s) { std::swap(s.results.likely[0], s.results.likely[1]); }, "likely/0/key"},
          {[](auto& s) { s.results.likely.pop_back(); }, "is absent"},
          {[](auto& s) { ++s.results.counts[1].second; }, "counts/01 is"},
          {[](auto& s) { s.results.counts.emplace_back("11\x1b", 0); },
           "counts/11\\u001b is 0, but replay gives none"},
          {[](auto& s) { s.results.counts.clear(); }, "counts is absent"},
          {[](auto& s) { s.results.counts_digest[0] ^= 1; }, "counts_digest is"},
          {[](auto& s) { s.results.memory_digest[0] ^= 1; }, "memory_digest is"},
          {[](auto& s) { s.results.expectations[0].term_sums[1] = "1"; }, "expectations/0/term_sums/1"},
      });
}

TEST_CASE("a false mean over shots fails") {
  SignedRun run(true);
  check_forgeries(
      run,
      {
          {[](auto& s) { s.results.expectations[0].sum += "0"; }, "expectations/0/sum is"},
          {[](auto& s) { s.results.expectations[0].sum_of_squares += "0"; }, "expectations/0/sum_of_squares"},
          {[](auto& s) { s.request.observables[0].terms[0].coefficient = 0.11; }, "expectations/0/sum"},
      });
}

TEST_CASE_FIXTURE(SignedRun, "no field goes unread") {
  const std::string json = to_json(statement);
  for (size_t brace = json.find('{'); brace != std::string::npos; brace = json.find('{', brace + 1)) {
    CAPTURE(json.substr(0, brace));
    CHECK_THROWS_AS(verify(std::string(json).insert(brace + 1, "\"extra\":1,")), Error);
  }
  for (const std::string field : {"\"_type\":\"", "\"predicateType\":\"", "\"routine\":\"", "\"cases\":"}) {
    CAPTURE(field);
    CHECK_THROWS_AS(verify(std::string(json).insert(json.find(field) + field.size(), "1")), Error);
  }
}

TEST_CASE_FIXTURE(SignedRun, "an op-log that overflows proves the certificate false") {
  log.ops.assign(2, Gate{.entries = {{INT32_MAX}}});
  save_log("r.oplog");
  CHECK(failure().find("is not the op-log that was signed") != std::string::npos);
  statement.oplog_digest = oplog_digest(log);
  statement.error_bound = {rounding_bound(log), 0, rounding_bound(log)};
  CHECK(failure().starts_with("check: the replay gives no results: op 1: overflow"));
}

TEST_CASE_FIXTURE(SignedRun, "the op-log is sought only in the certificate's folder") {
  fs::rename(path / "r.oplog", path / "first name.oplog");
  CHECK(failure() == "no error");

  fs::remove(path / "first name.oplog");
  save_log("elsewhere/a.oplog");
  fs::create_symlink("elsewhere/a.oplog", path / "r.oplog");
  for (const fs::path& name :
       {fs::path("elsewhere/a.oplog"), path / "elsewhere/a.oplog", fs::path(".."), fs::path()}) {
    statement.oplog_name = name;
    CHECK(failure().starts_with("file: the op-log "));
  }
  options.oplog = path / "elsewhere/a.oplog";
  CHECK(failure() == "no error");
}

TEST_CASE_FIXTURE(SignedRun, "a certificate cannot ask for endless work") {
  options.max_work = 100000;
  CHECK(failure().starts_with("limit: the replay needs more work"));  // For its probe.
  options.max_work = 1000000;
  CHECK(failure() == "no error");
  statement.request.amplitudes = {std::string(10000, '1')};
  CHECK(failure().starts_with("limit: the replay needs more work"));
  statement.request.amplitudes = {};
  statement.request.shots = uint64_t{1} << 50;
  CHECK(failure().starts_with("limit: the replay needs more work"));
  statement.implementations[0].probes[0].recipe.seeded_cases = uint64_t{1} << 50;
  CHECK(failure().starts_with("limit: the probes have more cases"));
}

TEST_CASE("no replay takes more work than was foreseen, on which an engine's turn depends") {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Oplog log = random_oplog(
        {.qubits = 2 + static_cast<uint32_t>(seed % 10), .ops = 40, .dynamic = seed % 4 != 0}, seed);
    const Request request = {.seed = seed, .shots = 20, .observables = {parse_observable("Z0 - X0*Y1", "")}};
    const auto most = static_cast<uint64_t>(verifier::cost_of(log, request).most_work);
    CAPTURE(seed);
    CHECK(failure_of([&] { verifier::replay(log, request, 1, most); }) ==
          failure_of([&] { verifier::replay(log, request, 1); }));
  }
}
