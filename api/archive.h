#pragma once

#include <filesystem>
#include <vector>

#include "api/sweep.h"

// A folder of signed runs.
namespace ketseal {

// Makes the folder job-N below `archive`, with an N above all that are there. No two processes get the same.
std::filesystem::path new_job_folder(const std::filesystem::path& archive);

struct LoadOptions {
  std::vector<std::filesystem::path> public_keys;  // If there are any, one of them must have signed.
  DeviceOptions device;
};

// The runs of the certificates below the folder, in the order of their paths. A certificate holds only a
// digest of the order of its shots, so each op-log is run again. Throws a check error unless that gives what
// was signed.
std::vector<RunRecord> load_runs(const std::filesystem::path& folder, const LoadOptions& options = {},
                                 const Monitor& monitor = {});

}  // namespace ketseal
