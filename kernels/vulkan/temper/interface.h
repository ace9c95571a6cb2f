// What the host and the tempering kernels agree on, in the common ground of C++ and GLSL. A round is
// sweep.comp for each sweep and colour, then count.comp, settle.comp and trade.comp. The specialization
// constant kIdCapacity is the number of axes.
#ifndef KETSEAL_KERNELS_VULKAN_TEMPER_INTERFACE_H
#define KETSEAL_KERNELS_VULKAN_TEMPER_INTERFACE_H

#ifdef __cplusplus
#include "kernels/vulkan/interface.h"
namespace ketseal::vulkan::tempering {
#endif

const uint kSamples = 32;
const uint kMarkPositions = 2;
const uint kPurposeFlips = 7;
const uint kPurposeExchanges = 8;

// Links and spins lie block by block, as oplog/temper/ladder.h has them. Temperatures run fastest, in memory
// and among invocations, so that neighbouring invocations read neighbouring words and the same links.

// The tables are rows of a word for each temperature: the thresholds of an up spin, those of a down spin, and
// the factors of an exchange with zeros after them.
const uint kThresholdRows = 7;
const uint kFirstFactorRow = 2 * kThresholdRows;
const uint kFactorRows = 32;
const uint kTableRows = kFirstFactorRow + kFactorRows;

// A block's records are words: the members of temper::Records, in order.
const uint kLowestEnergies = 0;
const uint kRoundTrips = kSamples;
const uint kFirstSum = 2 * kSamples;
const uint kSumWords = 32;  // Of one sample at one temperature.

// A block's scratch is cleared for each round, and is rows of a word for each temperature. Each count has a
// row for each sample, and each choice a row for each replica, with a bit for each sample.
const uint kBrokenRow = 0;  // Of replica 0, and then of replica 1.
const uint kDownRow = 2 * kSamples;
const uint kUnlikeRow = 4 * kSamples;
const uint kLowestRow = 5 * kSamples;
const uint kSwappedRow = kLowestRow + 2;
const uint kScratchRows = kSwappedRow + 2;

// The positions of each colour that one invocation counts. Their broken bonds must fit a byte.
const uint kCountRun = 40;

struct TemperArguments {
  uint sites;
  uint temperatures;
  uint blocks;
  uint first_block;  // Its number.
  uint seed_low;
  uint seed_high;
  uint numerator;  // Of the field.
  uint denominator;
  uint time;  // The sweep or the round.
  uint colour;
  uint measured;
};

#ifdef __cplusplus
}  // namespace ketseal::vulkan::tempering
#endif
#endif
