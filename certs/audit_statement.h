#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "certs/implementation.h"

// What an audit certificate says: specs/certificate.md in C++.
namespace ketseal {

constexpr std::string_view kAuditPredicateType = "urn:ketseal:audit:1";

// The answers to an audit's two questions: do the results replay, and is the signer trusted?
enum class Replayed { yes, differs, missing, unreadable, over_limits };
enum class Trust { yes, unknown, revoked, bad_signature };
constexpr std::array<std::string_view, 5> kReplayedNames = {"yes", "differs", "missing", "unreadable",
                                                            "over_limits"};
constexpr std::array<std::string_view, 4> kTrustNames = {"yes", "unknown", "revoked", "bad_signature"};

std::string_view name_of(Replayed answer);
std::string_view name_of(Trust answer);

// What an audit asks beyond the two answers.
struct Requirements {
  std::vector<std::string> withdrawn_implementations;  // Implementation ids.
  std::vector<std::string> withdrawn_releases;  // Of the compiler. A bare version names all of its own.
  bool conformance = false;                     // Each run must cite a conformance certificate.
  std::vector<std::string> devices;             // All must have passed conformance on one build.
  bool allow_overlap = false;                   // Two certificates may hold the same shots or samples.
};

struct Finding {
  std::string path;    // Below the audited folder.
  std::string digest;  // Of the certificate's statement; empty if the file has none.
  Replayed replayed = Replayed::unreadable;
  bool on_engine = false;  // The audit's engine replayed it, and not the reference.
  Trust trust = Trust::unknown;
  std::vector<std::string> objections;  // From the requirements.

  bool passed() const { return replayed == Replayed::yes && trust == Trust::yes && objections.empty(); }
};

struct AuditStatement {
  std::string folder;                // Its name, with no path.
  std::string release;               // Of the program that audited.
  std::vector<std::string> trusted;  // Fingerprints.
  std::vector<std::string> revoked;
  Requirements requirements;
  std::optional<Implementation> engine;
  std::vector<Finding> findings;
  std::vector<std::string> uncovered_oplogs;
  std::vector<std::string> problems;  // Of the archive as a whole. Any one fails the audit.

  uint64_t passed() const;
  uint64_t failed() const { return findings.size() - passed(); }
  bool passes() const { return !findings.empty() && failed() == 0 && problems.empty(); }
  // The subject: a digest of the set of statements, whatever their files are called.
  std::string archive_digest() const;
};

// The in-toto Statement, which seal() signs.
std::string to_json(const AuditStatement& statement);

}  // namespace ketseal
