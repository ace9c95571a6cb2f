#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/program.h"
#include "api/run.h"
#include "certs/conformance_statement.h"
#include "certs/keys.h"
#include "certs/run_statement.h"
#include "engine/device.h"

namespace ketseal {

// The steps that turn a run into evidence. The program must outlive it.
class Signer {
 public:
  // Loads the key, and the conformance certificate to cite.
  Signer(const Program& program, const Signing& signing);

  // What sign_run() will write, in order. The last is the certificate, whose content is not known yet.
  const std::vector<OutputFile>& files() const { return files_; }
  // Adds the device. Throws a device error unless its products are the verifier's.
  void probe_device(Device& device);
  // Adds one that is probed already, such as one from a checkpoint. Throws a check error if the cited
  // certificate is about another build, device or driver.
  void add_implementation(ProbedImplementation probed);
  // Returns the certificate's name.
  std::filesystem::path sign_run(const Request& request, const Results& results, Overwrite overwrite) const;

 private:
  struct Citation {
    std::filesystem::path path;
    std::string digest;
    ConformanceStatement statement;
  };

  void cite(const std::filesystem::path& path);

  const Program& program_;
  PrivateKey key_;
  std::filesystem::path oplog_path_;
  std::filesystem::path source_path_;
  std::optional<Citation> citation_;
  std::vector<OutputFile> files_;
  std::vector<ProbedImplementation> implementations_;
};

}  // namespace ketseal
