#include "verifier/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "certs/sha256.h"
#include "support/error.h"
#include "support/json.h"
#include "support/parallel.h"
#include "verifier/archive.h"
#include "verifier/attempts.h"
#include "verifier/conformance.h"
#include "verifier/overlap.h"
#include "verifier/policy.h"
#include "verifier/probes.h"

// Files are taken in two rounds. In the first, each thread takes files on its own, with its share of the
// memory and little work. What does not fit is then taken one at a time, with all the threads and all the
// memory.
namespace ketseal::verifier {
namespace {

constexpr uint64_t kFirstRoundWork = uint64_t{1} << 30;
// Signers that are not trusted get this for each certificate, and share a part of the limit for larger ones.
constexpr uint64_t kStrangerWork = uint64_t{1} << 24;
constexpr uint64_t kStrangersPart = 256;

// A file that is not named as a certificate.
struct Candidate {
  bool is_oplog = false;
  Attempt reading;
  std::string digest;
  OplogSize size;
};

// Runs that have the same key make the same claims, whoever made them and on whatever device.
template <class Run>
std::string key_of(Run run) {
  run.oplog_name.clear();
  run.implementations.clear();
  run.conformance.clear();
  if (run.source) run.source = SourceRecord();
  return "run " + to_hex(Sha256().add(to_json(run)).finish());
}

std::string key_of(const ProbeResult& probe) {
  const auto& [routine, seed, cases] = probe.recipe;
  return fmt::format("probe {} {} {} {}", name_of(routine), seed, cases,
                     to_hex(Sha256().add(probe.answers_digest).finish()));
}

void drop_probes(Provenance& run) {
  for (ProbedImplementation& probed : run.implementations) probed.probes = std::vector<ProbeResult>();
}

void drop_bulk(RunStatement& run) {
  run.request = {.seed = run.request.seed, .shots = run.request.shots};
  run.results = {.state_digest = std::move(run.results.state_digest)};
  drop_probes(run);
}

void drop_bulk(BatchStatement& run) {
  run.parts = std::vector<Digest>();
  if (auto* totals = std::get_if<TotalsRecord>(&run.record)) totals->sums = decltype(totals->sums)();
  drop_probes(run);
}

// The engine, if there is one, made to tell the attempt that it was used.
template <class Replay>
Replay noted(const Replay& engine, Attempt& outcome) {
  if (!engine) return {};
  return [&](const auto&... arguments) {
    outcome.on_engine = true;
    return engine(arguments...);
  };
}

Error changed(const ArchiveFile& file) {
  return {ErrorKind::file, fmt::format("{} changed during the audit", file.path)};
}

class Auditor {
 public:
  Auditor(const std::filesystem::path& folder, const AuditOptions& options)
      : options_(options), archive_(list_archive(folder)), whole_(options.allowance) {
    whole_.memory -= whole_.memory / kKeptPart;
    share_ = {std::min(whole_.work, kFirstRoundWork), whole_.memory / whole_.threads, 1, whole_.stop};
  }

  Audit run() {
    index_oplogs();
    examine_certificates();
    check_earlier_audits();
    audit_.problems = archive_.problems;
    apply_requirements(audit_, options_.policy.requirements);
    flag_overlaps(audit_, options_.policy.requirements.allow_overlap);
    remark_on_copies();
    take_stock();
    return std::move(audit_);
  }

 private:
  // What the report keeps of the certificates may take this part of the memory. Signers that are not
  // trusted have the same part of that to themselves, and no more.
  static constexpr uint64_t kKeptPart = 8;

  void index_oplogs() {
    candidates_.resize(archive_.others.size());
    parallel_for(candidates_.size(), whole_.threads, [&](uint64_t k, unsigned) { index(k, share_); });
    for (size_t k = 0; k < candidates_.size(); ++k) {
      if (candidates_[k].reading.answer == Replayed::over_limits) index(k, whole_);
      if (!candidates_[k].digest.empty()) oplogs_.emplace(candidates_[k].digest, k);
    }
  }

  void index(size_t k, const Allowance& allowance) {
    throw_if_stopped(allowance.stop);
    Candidate& candidate = candidates_[k];
    candidate.is_oplog = is_oplog(archive_, archive_.others[k]);
    if (!candidate.is_oplog) return;
    candidate.reading = attempt([&](Attempt&) {
      const AnyOplog log = read_listed_oplog(archive_, archive_.others[k], allowance);
      candidate.digest = any_oplog_digest(log);
      candidate.size = size_of(log);
    });
  }

  void examine_certificates() {
    std::vector<Examined>& all = audit_.certificates;
    all.resize(archive_.certificates.size());
    // An engine takes one run at a time, so the first round leaves it every replay.
    const Allowance first = {options_.engine ? 0 : share_.work, share_.memory, 1, share_.stop};
    parallel_for(all.size(), whole_.threads, [&](uint64_t k, unsigned) { examine(k, first, kStrangerWork); });

    const auto waits = [](const Examined& one) { return one.replayed == Replayed::over_limits; };
    const auto strangers = static_cast<uint64_t>(std::ranges::count_if(
        all, [&](const Examined& one) { return waits(one) && one.trust != Trust::yes; }));
    const uint64_t stranger_work =
        std::max(whole_.work / kStrangersPart / std::max<uint64_t>(strangers, 1), kStrangerWork);
    for (size_t k = 0; k < all.size(); ++k) {
      if (waits(all[k])) examine(k, whole_, stranger_work);
    }
  }

  void examine(size_t k, Allowance allowance, uint64_t stranger_work) {
    const ArchiveFile& file = archive_.certificates[k];
    Examined& examined = audit_.certificates[k];
    examined.path = file.path;
    const Attempt result = attempt([&](Attempt& outcome) {
      const Envelope envelope = read_listed_envelope(archive_, file, allowance);
      allowance.memory -= static_cast<uint64_t>(certificate_memory(file));
      const std::string digest = statement_digest(envelope);
      if (examined.statement && examined.digest != digest) throw changed(file);
      examined.digest = digest;
      const auto [trust, signer] = judge_signature(envelope, options_.policy);
      examined.trust = trust;
      examined.signer = signer;
      if (trust != Trust::yes) allowance.work = std::min(allowance.work, stranger_work);

      const Statement statement = parse_statement(envelope.statement, file.path + " (payload)");
      if (!examined.statement) keep(examined, statement, envelope.statement.size());
      if (const auto* run = std::get_if<RunStatement>(&statement)) {
        outcome = check_run(*run, allowance, examined);
      } else if (const auto* batch = std::get_if<BatchStatement>(&statement)) {
        outcome = check_run(*batch, allowance, examined);
      } else if (const auto* conformance = std::get_if<ConformanceStatement>(&statement)) {
        outcome = attempts_.once(examined.digest, allowance,
                                 [&](Attempt&) { check_conformance(*conformance, allowance); });
      }
    });
    examined.replayed = result.answer;
    examined.reason = result.reason;
    examined.on_engine = result.on_engine;
  }

  void keep(Examined& examined, Statement statement, uint64_t bytes) {
    Histogram histogram;
    if (auto* run = std::get_if<RunStatement>(&statement)) {
      histogram = histogram_of(*run);
      drop_bulk(*run);
      bytes = to_json(*run).size();
      for (const Histogram::Bar& bar : histogram.bars) bytes += bar.key.size();
    } else if (auto* batch = std::get_if<BatchStatement>(&statement)) {
      drop_bulk(*batch);
      bytes = to_json(*batch).size();
    }
    // Only statements of an odd size count, so that they cannot crowd out the others.
    constexpr uint64_t kUsualBytes = 1U << 13;
    if (bytes > kUsualBytes) charge(4 * bytes, examined.trust == Trust::yes);
    examined.statement = std::move(statement);
    examined.histogram = std::move(histogram);
  }

  void charge(uint64_t bytes, bool trusted) {
    const uint64_t room = options_.allowance.memory / kKeptPart, strangers_room = room / kKeptPart;
    std::atomic<uint64_t>& kept = trusted ? kept_bytes_ : strangers_kept_bytes_;
    if ((kept += bytes) <= (trusted ? room - strangers_room : strangers_room)) return;
    kept -= bytes;
    throw Error(ErrorKind::memory, "the limit on memory leaves no room for what this certificate says");
  }

  template <class Run>
  Attempt check_run(const Run& run, const Allowance& allowance, Examined& examined) {
    const auto found = oplogs_.find(run.oplog_digest);
    if (found == oplogs_.end()) return explain_absence(run, examined.path);
    // A copy beside the certificate is the one that people will look at.
    const std::optional<size_t> beside = oplog_beside(run, examined.path);
    const size_t k = beside && candidates_[*beside].digest == run.oplog_digest ? *beside : found->second;
    const ArchiveFile& file = archive_.others[k];
    examined.oplog = file.path;
    examined.size = candidates_[k].size;

    const std::vector<ProbeResult> probes = distinct_probes(run.implementations, needed_routine(run));
    check_recipes(probes, allowance);
    for (const ProbeResult& probe : probes) {
      Attempt answers = attempts_.once(key_of(probe), allowance, [&](Attempt&) { check_answers(probe); });
      if (!answers.ok()) return answers;
    }
    allowance.require_work(static_cast<double>(file.bytes) * kOplogByteWork);
    return attempts_.once(key_of(run), allowance, [&](Attempt& outcome) {
      AnyOplog log = read_listed_oplog(archive_, file, allowance);
      if (any_oplog_digest(log) != run.oplog_digest) throw changed(file);
      replay_run(run, std::move(log), allowance, outcome);
      ++replays_;
    });
  }

  void replay_run(const RunStatement& run, AnyOplog any, const Allowance& allowance, Attempt& outcome) const {
    const Oplog log = take_state_vector(std::move(any));
    check_against_oplog(run, log);
    check_results(run, log, allowance, noted(options_.engine, outcome));
  }

  void replay_run(const BatchStatement& run, const AnyOplog& log, const Allowance& allowance,
                  Attempt& outcome) const {
    check_against_oplog(run, log);
    check_results(run, log, allowance, noted(options_.batch_engine, outcome));
  }

  std::optional<size_t> oplog_beside(const Provenance& run, const std::string& certificate) const {
    return file_beside(certificate, ".oplog", run.oplog_name);
  }

  // The listed file in the certificate's folder that has its name with this ending, or else is called `name`.
  std::optional<size_t> file_beside(const std::string& certificate, const std::string& ending,
                                    const std::string& name) const {
    for (const std::string& path :
         {certificate.substr(0, certificate.size() - kCertificateEnding.size()) + ending,
          certificate.substr(0, certificate.rfind('/') + 1) + name}) {
      const auto file = std::ranges::lower_bound(archive_.others, path, {}, &ArchiveFile::path);
      if (file != archive_.others.end() && file->path == path) return file - archive_.others.begin();
    }
    return std::nullopt;
  }

  Attempt explain_absence(const Provenance& run, const std::string& certificate) const {
    const std::optional<size_t> beside = oplog_beside(run, certificate);
    if (!beside)
      return {Replayed::missing,
              fmt::format("no file has the digest of the op-log {}", quote_briefly(run.oplog_name))};
    const ArchiveFile& file = archive_.others[*beside];
    const Attempt& reading = candidates_[*beside].reading;
    if (!file.oddity.empty())
      return {Replayed::missing,
              fmt::format("{} is {}, and only plain files are read", file.path, file.oddity)};
    if (reading.answer == Replayed::over_limits)
      return {reading.answer, "its op-log was not read: " + reading.reason};
    if (!reading.ok()) return {Replayed::missing, "its op-log is damaged: " + reading.reason};
    return {Replayed::missing, fmt::format("{} is not the op-log that was signed", file.path)};
  }

  // An audit certificate stands while everything that passed in it is still here.
  void check_earlier_audits() {
    std::set<std::string_view> present;
    for (const Examined& examined : audit_.certificates) present.insert(examined.digest);
    for (Examined& examined : audit_.certificates) {
      const auto* earlier = examined.says<AuditStatement>();
      if (earlier == nullptr) continue;
      const auto gone = [&](const Finding& one) { return one.passed() && !present.contains(one.digest); };
      const auto first = std::ranges::find_if(earlier->findings, gone);
      if (first == earlier->findings.end()) continue;
      examined.replayed = Replayed::missing;
      examined.reason =
          fmt::format("{} of the certificates that passed in that audit cannot be found, first {}",
                      std::ranges::count_if(earlier->findings, gone), quote_briefly(first->path));
    }
  }

  // People will take the files beside a certificate that passed for the ones that it vouches for.
  void remark_on_copies() {
    std::map<size_t, std::string> source_digests;
    for (const Examined& examined : audit_.certificates) {
      const Provenance* run = examined.provenance();
      if (run == nullptr || !examined.passed()) continue;
      const auto remark = [&](size_t k, std::string_view what) {
        audit_.remarks.push_back(
            {examined.path, fmt::format("{} is not the {} that was signed", archive_.others[k].path, what)});
      };
      const std::optional<size_t> oplog = oplog_beside(*run, examined.path);
      if (oplog && candidates_[*oplog].digest != run->oplog_digest) remark(*oplog, "op-log");
      if (!run->source) continue;
      const std::optional<size_t> source =
          file_beside(examined.path, std::filesystem::path(run->source->name).extension(), run->source->name);
      if (!source) continue;
      const auto [known, is_new] = source_digests.try_emplace(*source);
      if (is_new) known->second = listed_file_digest(archive_, archive_.others[*source]);
      if (known->second != run->source->digest) remark(*source, "source");
    }
  }

  void take_stock() {
    std::set<std::string_view> covered;
    bool only_audits = true;
    for (const Examined& examined : audit_.certificates) {
      if (const Provenance* run = examined.provenance()) covered.insert(run->oplog_digest);
      only_audits = only_audits && examined.says<AuditStatement>() != nullptr;
    }
    if (only_audits) audit_.problems.emplace_back("the folder holds no run or conformance certificate");

    for (size_t k = 0; k < candidates_.size(); ++k) {
      const ArchiveFile& file = archive_.others[k];
      const Candidate& candidate = candidates_[k];
      if (!file.oddity.empty()) audit_.skipped.push_back({file.path, std::string(file.oddity)});
      if (candidate.is_oplog && (!candidate.reading.ok() || !covered.contains(candidate.digest)))
        audit_.uncovered.push_back({file.path, candidate.reading.reason});
    }
    audit_.replays = replays_;
  }

  const AuditOptions& options_;
  const Archive archive_;
  Allowance whole_;
  Allowance share_;
  std::vector<Candidate> candidates_;     // One for each of archive_.others.
  std::map<std::string, size_t> oplogs_;  // The first candidate with each digest.
  Attempts attempts_;
  std::atomic<uint64_t> kept_bytes_ = 0;
  std::atomic<uint64_t> strangers_kept_bytes_ = 0;
  std::atomic<uint64_t> replays_ = 0;
  Audit audit_;
};

}  // namespace

Audit audit_folder(const std::filesystem::path& folder, const AuditOptions& options) {
  return Auditor(folder, options).run();
}

}  // namespace ketseal::verifier
