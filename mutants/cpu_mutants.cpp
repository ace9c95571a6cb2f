#include "mutants/mutants.h"

namespace ketseal {

std::vector<Mutant<CpuOptions>> cpu_mutants(const CpuOptions& /*options*/) {
  return {};
}

}  // namespace ketseal
