#include "oplog/frames/draws.h"

#include <algorithm>
#include <bit>

#include "oplog/draws.h"

namespace ketseal::frames {
namespace {

uint64_t high_product(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(Uint128{a} * b >> 64);
}

uint64_t least_rate(const Channel& channel) {
  uint64_t weight = 0;
  for (const Outcome& outcome : channel.outcomes) weight += outcome.weight;
  return std::max((weight + INT32_MAX) >> 31, kLeastRate);
}

Clock clock_of(uint64_t rate) {
  Clock clock{rate};
  clock.quiet[0] = -(rate << 32);
  for (unsigned k = 1; k < kGapBits; ++k)
    clock.quiet[k] = high_product(clock.quiet[k - 1], clock.quiet[k - 1]);
  return clock;
}

Uint128 block(uint64_t seed, uint64_t stream, uint64_t number, Purpose purpose) {
  const auto word = static_cast<uint32_t>(purpose) | static_cast<uint32_t>(number >> 32) << 8;
  return draw(seed, stream, static_cast<uint32_t>(number), static_cast<Purpose>(word));
}

}  // namespace

Clocks clocks_of(const Oplog& log) {
  // Channels whose least rates have as many bits share a clock, so none wastes more than half its candidates.
  std::array<uint64_t, 34> rates = {};
  for (const Channel& channel : log.channels) {
    const uint64_t rate = least_rate(channel);
    rates[std::bit_width(rate)] = std::max(rates[std::bit_width(rate)], rate);
  }
  Clocks result;
  std::array<uint32_t, rates.size()> numbers = {};
  for (size_t bits = 0; bits < rates.size(); ++bits) {
    numbers[bits] = static_cast<uint32_t>(result.clocks.size());
    if (rates[bits] != 0) result.clocks.push_back(clock_of(rates[bits]));
  }
  for (const Channel& channel : log.channels) {
    const size_t bits = std::bit_width(least_rate(channel));
    Thinning& thinning = result.channels.emplace_back(Thinning{numbers[bits]});
    thinning.thresholds.fill(kCertain);
    Uint128 weight = 0;
    for (size_t k = 0; k < channel.outcomes.size(); ++k) {
      weight += channel.outcomes[k].weight;
      thinning.thresholds.at(k) = static_cast<uint64_t>((weight << 32) / rates[bits]);
    }
  }
  return result;
}

uint64_t gap_of(const Clock& clock, uint64_t uniform) {
  uint64_t gap = 0, quiet = UINT64_MAX;
  for (unsigned k = kGapBits; k-- > 0;) {
    const uint64_t longer = high_product(quiet, clock.quiet[k]);
    const bool passes = uniform < longer;
    quiet = passes ? longer : quiet;
    gap |= uint64_t{passes} << k;
  }
  return gap;
}

Uint128 noise_block(uint64_t seed, uint64_t group, uint32_t clock, uint64_t number) {
  return block(seed, group | uint64_t{clock} << kClockShift, number, Purpose::noise);
}

uint64_t gauge_word(uint64_t seed, uint64_t group, uint64_t number) {
  return static_cast<uint64_t>(block(seed, group, number / 2, Purpose::gauge) >> (number % 2 * 64));
}

}  // namespace ketseal::frames
