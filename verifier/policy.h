#pragma once

#include <string>

#include "certs/envelope.h"
#include "verifier/audit.h"

namespace ketseal::verifier {

struct Signature {
  Trust trust = Trust::unknown;
  std::string signer;
};

// The key ids in the file can only tell a bad signature from an unknown signer, and neither passes.
Signature judge_signature(const Envelope& envelope, const Policy& policy);

// Adds the objections and problems that follow from the requirements, once every certificate has its answers.
void apply_requirements(Audit& audit, const Requirements& requirements);

}  // namespace ketseal::verifier
