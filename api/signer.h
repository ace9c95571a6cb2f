#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/program.h"
#include "api/run.h"
#include "certs/batch_statement.h"
#include "certs/conformance_statement.h"
#include "certs/keys.h"
#include "certs/run_statement.h"

namespace ketseal {

// A frames or temper op-log, and where it came from. What these refer to must outlive the Signer.
struct Subject {
  std::function<void(const Sink&)> write_oplog;  // Its canonical bytes.
  std::filesystem::path path;                    // Of the source or the op-log that was read; empty if none.
  std::optional<std::string_view> source;        // The text that it was compiled from.
  std::string_view source_ending;                // Of that text's copy, such as ".stim".
};

// The steps that turn a run into evidence. The program must outlive it.
class Signer {
 public:
  // These load the key, and the conformance certificate to cite.
  Signer(const Program& program, const Signing& signing);
  Signer(const Subject& subject, const Signing& signing);

  // What signing will write, in order. The last is the certificate, whose content is not known yet.
  const std::vector<OutputFile>& files() const { return files_; }
  // Adds one that has passed its probe (api/probing.h). Throws a check error if the cited
  // certificate is about another build, device or driver.
  void add_implementation(ProbedImplementation probed);
  // These return the certificate's name. The first needs a Program, and the second a Subject, from which it
  // fills in the statement's Provenance.
  std::filesystem::path sign_run(const Request& request, const Results& results, Overwrite overwrite) const;
  std::filesystem::path sign_batch(BatchStatement statement, Overwrite overwrite) const;

 private:
  struct Citation {
    std::filesystem::path path;
    std::string digest;
    ConformanceStatement statement;
  };

  void cite(const std::filesystem::path& path);
  Provenance provenance(std::string oplog_digest) const;
  std::filesystem::path publish(const std::string& statement, Overwrite overwrite) const;

  Subject subject_;
  const Program* program_ = nullptr;
  PrivateKey key_;
  std::filesystem::path oplog_path_;
  std::filesystem::path source_path_;
  std::optional<Citation> citation_;
  std::vector<OutputFile> files_;
  std::vector<ProbedImplementation> implementations_;
};

}  // namespace ketseal
