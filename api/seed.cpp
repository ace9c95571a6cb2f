#include "api/seed.h"

#include <unistd.h>

#include "support/bits.h"
#include "support/error.h"

namespace ketseal {

uint64_t fresh_seed() {
  uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) throw Error(ErrorKind::device, "the system gives no random seed");
  return seed & low_bits(53);
}

}  // namespace ketseal
