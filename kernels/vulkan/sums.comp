// Exact sums of products over blocks of the state: weights and the terms of observables.
#version 450
#extension GL_GOOGLE_include_directive : require

#define ARGUMENTS SumsArguments
#include "kernel.glsl"
#include "arithmetic.glsl"
#include "amplitude.glsl"

// Two words a part and one more: room for the sum of 2^30 products.
#define Total uint[kTotalWords]

layout(constant_id = kIdCapacity) const uint kSigns = kMaxSigns;

layout(binding = kBindingShard) readonly buffer Shard { Amplitude shard[]; };
layout(binding = kBindingPartner) readonly buffer Partner { Amplitude partner[]; };

shared uint group_totals[kMaxSigns * kTotalWords];

// a + b, or a - b if `negate` is 1.
Total add_signed(Total a, Total b, uint negate) {
  uint carry = negate;
  UNROLLED(word, kTotalWords) a[word] = add_word(a[word], b[word] ^ (0u - negate), carry);
  return a;
}

Total product_at(uint index) {
  Amplitude a = shard[index];
  Amplitude b = partner[index ^ arguments.flips];
  bool imaginary = arguments.imaginary != 0;
  if (imaginary) a = Amplitude(a.IM, a.RE);
  return add_signed(exact_product(b.RE, a.RE), exact_product(b.IM, a.IM), uint(imaginary));
}

// Each invocation passes on the carries that its own additions caused, so their order does not matter.
void add_to_group(uint sign, Total total) {
  uint carry = 0;
  UNROLLED(word, kTotalWords) {
    uint addend = add_word(total[word], 0, carry);
    carry += uint(atomicAdd(group_totals[sign * kTotalWords + word], addend) > ~addend);
  }
}

// How many of so many items fall to this invocation.
uint share_of(uint items) {
  return (items + gl_WorkGroupSize.x - 1 - gl_LocalInvocationID.x) / gl_WorkGroupSize.x;
}

void main() {
  uint words = arguments.count * kTotalWords;
  bool known = arguments.count <= kSigns && arguments.block_qubits <= bitCount(arguments.indices);
  bool inside = arguments.indices < shard.length() &&
                (arguments.indices | arguments.flips) < partner.length() &&
                (group_number() + 1) * words <= results.length();
  if (!require(known, kFaultRecord) || !require(inside, kFaultIndex)) return;

  uint self = gl_LocalInvocationID.x;
  for (uint word = self; word < words; word += gl_WorkGroupSize.x) group_totals[word] = 0;
  barrier();

  uint block = 1u << arguments.block_qubits;
  uint turns = 0;
  if (self < block) {
    Total totals[kMaxSigns];
    UNROLLED(sign, kSigns) UNROLLED(word, kTotalWords) totals[sign][word] = 0;
    uint index = deposit(group_number() * block + self, arguments.indices);
    uint stride = deposit(gl_WorkGroupSize.x, arguments.indices);
    do {
      Total product = product_at(index);
      UNROLLED(sign, kSigns) {
        totals[sign] = add_signed(totals[sign], product, bitCount(index & arguments.signs[sign]) & 1);
      }
      index = add_deposited(index, stride, arguments.indices);
    } while (++turns * gl_WorkGroupSize.x < block);
    UNROLLED(sign, kSigns) {
      if (sign < arguments.count) add_to_group(sign, totals[sign]);
    }
  }
  barrier();

  for (uint word = self; word < words; word += gl_WorkGroupSize.x, ++turns) {
    results[group_number() * words + word] = group_totals[word];
  }
  sign_off(turns, share_of(block) + share_of(words));
}
