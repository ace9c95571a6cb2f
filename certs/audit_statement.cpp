#include "certs/audit_statement.h"

#include <algorithm>
#include <set>

#include "certs/sha256.h"

namespace ketseal {

std::string_view name_of(Replayed answer) {
  return kReplayedNames.at(static_cast<size_t>(answer));
}

std::string_view name_of(Trust answer) {
  return kTrustNames.at(static_cast<size_t>(answer));
}

uint64_t AuditStatement::passed() const {
  return static_cast<uint64_t>(std::ranges::count_if(findings, &Finding::passed));
}

std::string AuditStatement::archive_digest() const {
  std::set<std::string_view> digests;
  for (const Finding& finding : findings) {
    if (!finding.digest.empty()) digests.insert(finding.digest);
  }
  Sha256 hash;
  for (const std::string_view digest : digests) hash.add(digest).add("\n");
  return to_hex(hash.finish());
}

}  // namespace ketseal
