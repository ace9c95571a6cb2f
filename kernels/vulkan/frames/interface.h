// What the host and the kernels of frames agree on, in the common ground of C++ and GLSL.
#ifndef KETSEAL_KERNELS_VULKAN_FRAMES_INTERFACE_H
#define KETSEAL_KERNELS_VULKAN_FRAMES_INTERFACE_H

#ifdef __cplusplus
#include <cstdint>
namespace ketseal::vulkan {
using uint = uint32_t;
#endif

// frames.comp. An invocation owns one group of 64 shots, and a number of 64-bit words that start as zeros.
// Its input is 64-bit entries: the clocks, the channels, and then the steps of this dispatch, two entries
// each.

// A clock's entries are its chances of no candidate. Its words hold the positions before its next candidate,
// the number of those that it has drawn, and the next one's choice.
const uint kClockEntries = 26;
const uint kClockWords = 3;
// A channel's entries are its thresholds, its outcomes' flips (four bits each), and then its clock and its
// number of outcomes.
const uint kThresholds = 16;
const uint kChannelEntries = 18;

// What a step does to words a and b.
const uint kFrameXor = 1;     // a ^= b
const uint kFrameCopy = 2;    // a = b
const uint kFrameAndNot = 3;  // a &= ~b
const uint kFrameNot = 4;     // a = ~b
const uint kFrameSwap = 5;
const uint kFrameGauge = 6;  // a = gauge word number b + 2^32 c
const uint kFrameNoise = 7;  // The next site of channel c flips a, a + 1, b and b + 1.
const uint kFrameHit = 8;    // Any outcome at the next site of channel c flips a.

struct FrameStep {
  uint kind;
  uint a;
  uint b;
  uint c;
};

struct FramesArguments {
  uint seed_low;
  uint seed_high;
  uint first_low;  // The first group's number.
  uint first_high;
  uint groups;
  uint words;  // Word w of group g lies at w * groups + g.
  uint clocks;
  uint channels;
  uint steps;
};

// rows.comp: an invocation turns 32 bits of 32 shots into a 32-bit word of each of their rows.
struct FrameRowsArguments {
  uint groups;
  uint first_word;  // Bit k of the rows is in the groups' word first_word + k.
  uint row_words;
};

#ifdef __cplusplus
}  // namespace ketseal::vulkan
#endif
#endif
