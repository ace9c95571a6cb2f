#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "certs/implementation.h"
#include "support/files.h"

namespace ketseal {

// The SHA-256, in hex, of the bytes that `write` gives its sink.
std::string digest_of(const std::function<void(const Sink&)>& write);

struct ProbedImplementation {
  Implementation implementation;
  std::vector<ProbeResult> probes;
};

// What the op-log was compiled from. The options are CompileOptions, which only OpenQASM has.
struct SourceRecord {
  std::string name;     // Of its copy beside the certificate.
  std::string digest;   // SHA-256, in hex.
  std::string release;  // Of the compiler.
  uint32_t width = 0;
  double tolerance = 0;
  uint32_t max_trips = 0;
  std::map<std::string, std::string> parameters;
  bool fuse = true;
};

// What the certificate of a run says besides its results, whatever the kind of its op-log.
struct Provenance {
  std::string oplog_name;  // A file name, with no folder.
  std::string oplog_digest;
  std::vector<ProbedImplementation> implementations;
  std::optional<SourceRecord> source;
  std::vector<std::string> conformance;  // The digests of the conformance certificates that it cites.
};

}  // namespace ketseal
