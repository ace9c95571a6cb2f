#include "verifier/overlap.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace ketseal::verifier {
namespace {

struct Range {
  const Examined* certificate = nullptr;
  const BatchStatement* statement = nullptr;
  std::string setting;

  const Batch& batch() const { return statement->batch; }
  auto order() const { return std::tie(batch().first, batch().count, setting, certificate->digest); }
};

// What tells a deliberate second run of a range from a machine that was given the wrong one.
std::string setting_of(const BatchStatement& statement) {
  BatchStatement bare = {{.implementations = statement.implementations}};
  for (ProbedImplementation& probed : bare.implementations) probed.probes.clear();
  if (statement.is_frames()) bare.record = statement.record;
  return to_json(bare);
}

class Flagger {
 public:
  Flagger(Audit& audit, bool allowed) : audit_(audit), allowed_(allowed) {}

  // Each range is named with one earlier range at most, so the report grows no faster than the archive.
  void sweep(std::vector<Range>& ranges) {
    std::ranges::stable_sort(ranges, {}, &Range::order);
    const Range* furthest = &ranges.front();
    for (size_t k = 1; k < ranges.size(); ++k) {
      const Range &range = ranges[k], &previous = ranges[k - 1];
      if (range.batch() == previous.batch()) {
        flag_repeat(previous, range);
      } else if (range.batch().first < furthest->batch().end()) {
        flag_overlap(*furthest, range);
      }
      if (range.batch().end() > furthest->batch().end()) furthest = &range;
    }
  }

 private:
  void flag_repeat(const Range& earlier, const Range& later) {
    const bool copy = earlier.certificate->digest == later.certificate->digest;
    if (!copy && earlier.setting == later.setting) return flag_overlap(earlier, later);
    audit_.remarks.push_back({later.certificate->path,
                              fmt::format("it overlaps {}, {}: count {} once", earlier.certificate->path,
                                          copy ? "of which it is a copy"
                                               : "which it repeats on another device or with another request",
                                          later.statement->name_items(later.batch()))});
  }

  void flag_overlap(const Range& earlier, const Range& later) {
    Batch shared = later.batch();
    shared.count = std::min(earlier.batch().end(), shared.end()) - shared.first;
    std::string text =
        fmt::format("{} overlaps {}: both hold {} of one op-log with the seed {}", later.certificate->path,
                    earlier.certificate->path, later.statement->name_items(shared), shared.seed);
    if (allowed_) {
      audit_.remarks.push_back({later.certificate->path, std::move(text)});
    } else {
      audit_.problems.push_back(std::move(text));
    }
  }

  Audit& audit_;
  bool allowed_;
};

}  // namespace

void flag_overlaps(Audit& audit, bool allowed) {
  std::map<std::pair<std::string_view, uint64_t>, std::vector<Range>> studies;
  for (const Examined& certificate : audit.certificates) {
    const auto* statement = certificate.says<BatchStatement>();
    if (statement == nullptr || !certificate.passed()) continue;
    studies[{statement->oplog_digest, statement->batch.seed}].push_back(
        {&certificate, statement, setting_of(*statement)});
  }
  for (auto& [study, ranges] : studies) Flagger(audit, allowed).sweep(ranges);
}

}  // namespace ketseal::verifier
