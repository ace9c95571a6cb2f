#pragma once

#include <string_view>

namespace ketseal {

// The SHA-256 of the SMT-LIB queries that prove the shipped SPIR-V's mul_wide and fx64.
extern const std::string_view kProofDigest;

}  // namespace ketseal
