// Moves amplitudes without rounding: an exchange between two shards, or a collapse.
#version 450
#extension GL_GOOGLE_include_directive : require

#define ARGUMENTS PairsArguments
#include "kernel.glsl"
#include "arithmetic.glsl"
#include "amplitude.glsl"

// They may be one buffer, but no amplitude is reached through both.
layout(binding = kBindingShard) buffer Shard { Amplitude shard[]; };
layout(binding = kBindingPartner) buffer Partner { Amplitude partner[]; };

Amplitude shifted(Amplitude a) {
  return Amplitude(shift_left(a.RE, arguments.shift), shift_left(a.IM, arguments.shift));
}

void move_pair(uint index) {
  uint first = index | arguments.shard_bit;
  uint second = index | arguments.partner_bit;
  Amplitude a = arguments.action <= kPairKeepFirst ? shifted(shard[first]) : Amplitude(0);
  Amplitude b = arguments.action != kPairKeepFirst ? shifted(partner[second]) : Amplitude(0);
  bool crosses = arguments.action == kPairSwap || arguments.action == kPairMoveSecondToFirst;
  shard[first] = crosses ? b : a;
  partner[second] = crosses ? a : b;
}

void main() {
  bool known = arguments.action <= kPairMoveSecondToFirst && arguments.shift < WIDTH;
  bool inside = (arguments.indices | arguments.shard_bit) < shard.length() &&
                (arguments.indices | arguments.partner_bit) < partner.length();
  if (!require(known, kFaultRecord) || !require(inside, kFaultIndex)) return;

  uint pair = group_number() * gl_WorkGroupSize.x * kPairsPerInvocation + gl_LocalInvocationID.x;
  uint index = deposit(pair, arguments.indices);
  uint stride = deposit(gl_WorkGroupSize.x, arguments.indices);
  uint turns = 0;
  UNROLLED(k, kPairsPerInvocation) {
    if (pair >> bitCount(arguments.indices) == 0) move_pair(index);
    pair += gl_WorkGroupSize.x;
    index = add_deposited(index, stride, arguments.indices);
    ++turns;
  }
  sign_off(turns, kPairsPerInvocation);
}
