#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "certs/sha256.h"
#include "oplog/probe.h"
#include "support/wide.h"

namespace ketseal {

struct ProbeResult {
  ProbeRecipe recipe;
  std::string answers_digest;
};

// Gives the routine's value for each case.
using ProbeAnswers = std::function<std::vector<Int128>(Routine, std::span<const Operands>)>;

// Asks for every case of the recipe, in batches, and hashes the answers as 16 little-endian bytes each.
ProbeResult run_probe(const ProbeRecipe& recipe, const ProbeAnswers& answers);
// The part of that from case number `first` on.
void hash_answers(Sha256& hash, const ProbeRecipe& recipe, uint64_t first, const ProbeAnswers& answers);

// What computed a result. Only the signature vouches for it.
struct Implementation {
  std::string implementation_id;
  std::string build_id;
  std::string backend;      // "cpu" or "vulkan".
  std::string device;       // The processor's or the GPU's name.
  std::string device_type;  // "cpu", "discrete_gpu", "integrated_gpu", "virtual_gpu" or "other".
  std::string driver;       // Its name and version; empty for the CPU back end.
  std::string variant;      // The instruction set, or the form of multiply: "native" or "portable".
};

}  // namespace ketseal
