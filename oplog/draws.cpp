#include "oplog/draws.h"

#include <Random123/philox.h>

namespace ketseal {

Uint128 draw(uint64_t seed, uint64_t shot, uint32_t number, Purpose purpose) {
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  const philox4x32_ctr_t counter = {{low(shot), low(shot >> 32), number, static_cast<uint32_t>(purpose)}};
  const philox4x32_key_t key = {{low(seed), low(seed >> 32)}};
  const philox4x32_ctr_t words = philox4x32_R(10, counter, key);
  return Uint128{words.v[0]} | Uint128{words.v[1]} << 32 | Uint128{words.v[2]} << 64 |
         Uint128{words.v[3]} << 96;
}

Wide threshold(Uint128 block, const Wide& weight) {
  const Wide from_low(0, static_cast<Uint128>(multiply(block, weight.low).high));
  return weight.high == 0 ? from_low : from_low + multiply(block, static_cast<Uint128>(weight.high));
}

unsigned collapse_shift(const Wide& weight, uint32_t width) {
  const Wide full = Int128{1} << (2 * width - 4);
  unsigned shift = 0;
  while ((weight << (2 * shift + 2)) <= full) ++shift;
  return shift;
}

}  // namespace ketseal
