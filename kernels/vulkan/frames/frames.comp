// Carries the frames of one group of shots through some steps, and draws its noise as specs/frames.md says.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "interface.h"
#define ARGUMENTS FramesArguments
#include "../kernel.glsl"
#include "../arithmetic.glsl"
#include "../philox.glsl"

layout(binding = kBindingInput) readonly buffer Entries { uvec2 entries[]; };
layout(binding = kBindingShard) buffer Words { uvec2 words[]; };

#define WORD(number) words[(number) * arguments.groups + invocation_number()]

const uint kPurposeNoise = 3;
const uint kPurposeGauge = 4;

uvec4 draw(uint clock, uvec2 number, uint purpose) {
  uvec2 group = add(uvec2(arguments.first_low, arguments.first_high), uvec2(invocation_number(), 0));
  uvec4 counter = uvec4(group.x, group.y | clock << 25, number.x, purpose | number.y << 8);
  return philox(counter, uvec2(arguments.seed_low, arguments.seed_high));
}

bool less(uvec2 a, uvec2 b) {
  return mix(a.y < b.y, a.x < b.x, a.y == b.y);
}

// floor(a * b / 2^64).
uvec2 high_product(uvec2 a, uvec2 b) {
  uvec3 sum = uvec3(mul_unsigned(a.x, b.x).y, mul_unsigned(a.y, b.y));
  return add(add(sum, uvec3(mul_unsigned(a.x, b.y), 0)), uvec3(mul_unsigned(a.y, b.x), 0)).yz;
}

uint gap_of(uint clock, uvec2 uniform_value) {
  uint gap = 0;
  uvec2 quiet = uvec2(~0u);
  UNROLLED(k, kClockEntries) {
    uvec2 longer = high_product(quiet, entries[(clock + 1) * kClockEntries - 1 - k]);
    bool passes = less(uniform_value, longer);
    quiet = mix(quiet, longer, bvec2(passes));
    gap = 2 * gap + uint(passes);
  }
  return gap;
}

void happen(FrameStep step, uint channel, uint shot, uvec2 choice) {
  uint outcome = 0;
  UNROLLED(k, kThresholds) outcome += uint(!less(choice, entries[channel + k]));
  if (outcome >= entries[channel + kThresholds + 1].y) return;

  uvec2 all_flips = entries[channel + kThresholds];
  uint flips = step.kind == kFrameHit ? 1 : (outcome < 8 ? all_flips.x : all_flips.y) >> (outcome % 8 * 4);
  uvec2 bit = uvec2(shot < 32, shot >= 32) << (shot % 32);
  if ((flips & 1) != 0) WORD(step.a) ^= bit;
  if ((flips & 2) != 0) WORD(step.a + 1) ^= bit;
  if ((flips & 4) != 0) WORD(step.b) ^= bit;
  if ((flips & 8) != 0) WORD(step.b + 1) ^= bit;
}

// Gives whether the clock came to the end of the site.
bool pass_site(FrameStep step) {
  uint channel = arguments.clocks * kClockEntries + step.c * kChannelEntries;
  uint clock = entries[channel + kThresholds + 1].x;
  if (!require(clock < arguments.clocks, kFaultRecord)) return false;
  uint own = clock * kClockWords;
  uint ahead = WORD(own).x;
  while (ahead < 64) {
    uvec2 drawn = WORD(own + 1);
    if (drawn != uvec2(0)) happen(step, channel, ahead++, WORD(own + 2));
    uvec4 block = draw(clock, drawn, kPurposeNoise);
    ahead += gap_of(clock, block.xy);
    WORD(own + 1) = add(drawn, uvec2(1, 0));
    WORD(own + 2) = uvec2(block.z >> 1 | block.w << 31, block.w >> 1);
  }
  WORD(own).x = ahead - 64;
  return ahead >= 64;
}

bool apply(FrameStep step) {
  bool noise = step.kind >= kFrameNoise;
  bool known = step.kind >= kFrameXor && step.kind <= kFrameHit && (!noise || step.c < arguments.channels);
  // A word to spare follows the last, for the steps that reach a + 1.
  bool inside = step.a < arguments.words - 1 && (step.kind == kFrameGauge || step.b < arguments.words - 1);
  if (!require(known, kFaultRecord) || !require(inside, kFaultIndex)) return false;
  if (noise) return pass_site(step);

  if (step.kind == kFrameGauge) {
    uvec4 block = draw(0, uvec2(step.b >> 1 | step.c << 31, step.c >> 1), kPurposeGauge);
    WORD(step.a) = step.b % 2 == 0 ? block.xy : block.zw;
    return true;
  }
  uvec2 a = WORD(step.a), b = WORD(step.b);
  if (step.kind == kFrameSwap) WORD(step.b) = a;
  if (step.kind == kFrameXor) b ^= a;
  if (step.kind == kFrameAndNot) b = a & ~b;
  WORD(step.a) = step.kind == kFrameNot ? ~b : b;
  return true;
}

void main() {
  uint first_step = arguments.clocks * kClockEntries + arguments.channels * kChannelEntries;
  bool inside = first_step + 2 * arguments.steps <= entries.length() &&
                arguments.words > arguments.clocks * kClockWords &&
                arguments.groups <= uint(words.length()) / arguments.words;
  if (!require(inside, kFaultIndex)) return;

  uint steps = invocation_number() < arguments.groups ? arguments.steps : 0;
  uint done = 0;
  for (uint k = 0; k < steps; ++k) {
    uvec4 record = uvec4(entries[first_step + 2 * k], entries[first_step + 2 * k + 1]);
    done += uint(apply(FrameStep(record.x, record.y, record.z, record.w)));
  }
  sign_off(done, steps);
}
