#pragma once

#include <filesystem>
#include <optional>

#include "certs/batch_statement.h"
#include "oplog/shots/format.h"
#include "verifier/cost.h"

namespace ketseal::verifier {

struct ShotFile {
  std::filesystem::path path;
  std::optional<shots::Format> format;  // By default the one that its extension names, or else 01.
};

// The files that a run wrote. Observables that have no file of their own follow the detectors.
struct ShotFiles {
  ShotFile shots;
  std::optional<ShotFile> observables;
};

// Hashes the files, in constant memory. Throws a check error unless they hold exactly the shots that a
// frames certificate signs, and an input error if one is not in its format.
void check_shot_files(const BatchStatement& statement, const ShotFiles& files, const Allowance& allowance);

}  // namespace ketseal::verifier
