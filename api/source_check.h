#pragma once

#include <filesystem>
#include <string>

#include "api/devices.h"
#include "api/verify.h"

namespace ketseal {

struct SourceCheck {
  enum class Outcome {
    same_oplog,        // The source compiles to this very op-log.
    same_state,        // To another one, whose state lies within the sum of the two bounds.
    not_checked,       // To another one, and the two cannot be compared.
    same_exact_oplog,  // A Stim circuit compiles to this very op-log, which has no bound.
    same_couplings,    // A couplings file holds those of the op-log.
  };

  Outcome outcome = Outcome::not_checked;
  double translation_bound = 0;  // For same_oplog: as this release proves it.
  bool understated = false;      // For same_oplog: the certificate claims a bound below that one.
  double distance = 0;           // For same_state: between the states, and the most that was allowed.
  double allowed = 0;
  std::string reason;  // For not_checked.
};

// Compiles the source with the options that the certificate records. If it is from this release of the
// compiler, the op-log and the translation bound must be the same. Otherwise the states are compared, on
// `device`. Throws a check error if the run is shown not to come from this source.
//
// The source of shots is a Stim circuit, and that of samples a couplings file. Other certificates have none.
SourceCheck check_source(const Verified& verified, const std::filesystem::path& source,
                         const DeviceOptions& device = {});

}  // namespace ketseal
