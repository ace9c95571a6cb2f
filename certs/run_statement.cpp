#include "certs/run_statement.h"

#include "certs/envelope.h"
#include "certs/sha256.h"
#include "oplog/bound.h"
#include "oplog/writer.h"

namespace ketseal {
namespace {

void record_shots(ResultRecord& record, const Readout& readout, const Results& results) {
  const Counts& counts = results.counts;
  std::string line;
  Sha256 counts_hash;
  for (size_t k = 0; k < counts.shots.size(); ++k) {
    line.clear();
    readout.append_key(line, counts.outcomes[k]);
    if (counts.shots.size() <= kListedCounts) record.counts.emplace_back(line, counts.shots[k]);
    counts_hash.add(line.append(":").append(std::to_string(counts.shots[k])).append("\n"));
  }
  record.counts_digest = to_hex(counts_hash.finish());

  if (results.memory.size() == 0) return;
  Sha256 memory_hash;
  for (size_t shot = 0; shot < results.memory.size(); ++shot) {
    line.clear();
    readout.append_key(line, results.memory[shot]);
    memory_hash.add(line.append("\n"));
  }
  record.memory_digest = to_hex(memory_hash.finish());
}

}  // namespace

std::string oplog_digest(const Oplog& log) {
  return digest_of([&](const Sink& sink) { write_oplog(log, sink); });
}

bool seed_matters(const Oplog& log, const Request& request) {
  return request.shots > 0 || is_dynamic(log);
}

ResultRecord record_results(const Oplog& log, const Request& request, const Results& results) {
  ResultRecord record = {results.state_digest, to_decimal(results.weight), results.amplitudes};
  for (const LikelyOutcome& outcome : results.likely)
    record.likely.push_back({outcome.key, to_decimal(outcome.weight)});
  if (request.shots > 0) record_shots(record, Readout(log.header), results);
  const bool dynamic = is_dynamic(log);
  for (const Expectation& expectation : results.expectations) {
    ResultRecord::Sums& sums = record.expectations.emplace_back();
    for (const Wide& sum : expectation.term_sums) sums.term_sums.push_back(to_decimal(sum));
    if (!dynamic) continue;
    sums.sum = to_decimal(expectation.sum);
    sums.sum_of_squares = to_decimal(expectation.sum_of_squares);
  }
  return record;
}

std::string conformance_copy_name(std::string_view digest) {
  return std::string("conformance-").append(digest.substr(0, 12)).append(kCertificateEnding);
}

RunStatement describe_run(const Oplog& log, const Request& request, const Results& results,
                          double translation_bound) {
  const double rounding = rounding_bound(log);
  return {{.oplog_digest = oplog_digest(log)},
          log.header.width,
          {rounding, translation_bound, total_bound(rounding, translation_bound)},
          request,
          seed_matters(log, request),
          record_results(log, request, results)};
}

}  // namespace ketseal
