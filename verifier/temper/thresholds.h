#pragma once

#include <optional>
#include <string>

#include "oplog/temper/oplog.h"

namespace ketseal::verifier {

// The first way in which the thresholds are not those of the betas and the field, in words, or nothing. It
// shares no code with the compiler.
std::optional<std::string> threshold_fault(const temper::Oplog& log);

}  // namespace ketseal::verifier
