// The leaf hashes of the state digest: SHA-256 (FIPS 180-4) of a zero byte and then the leaf.
#version 450
#extension GL_GOOGLE_include_directive : require

#define ARGUMENTS HashArguments
#include "kernel.glsl"

layout(binding = kBindingShard) readonly buffer Shard { uvec4 shard[]; };

const uint kLeafBlocks = kLeafBytes / 64;

const uint kInitialHash[8] = uint[](
    0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au, 0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u);

const uint kRoundConstants[64] = uint[](
    0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
    0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
    0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu, 0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
    0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u, 0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u,
    0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
    0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
    0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
    0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u);

uint hash[8];
uint schedule[16];

uint rotate(uint word, uint bits) {
  return (word >> bits) | (word << (32 - bits));
}

uvec4 swap_bytes(uvec4 words) {
  return (words << 24) | ((words & 0xff00u) << 8) | ((words >> 8) & 0xff00u) | (words >> 24);
}

void extend_schedule(uint round) {
  uint early = schedule[(round + 1) % 16];
  uint late = schedule[(round + 14) % 16];
  schedule[round % 16] += (rotate(early, 7) ^ rotate(early, 18) ^ (early >> 3)) + schedule[(round + 9) % 16] +
                          (rotate(late, 17) ^ rotate(late, 19) ^ (late >> 10));
}

void compress() {
  uint v[8] = hash;
  UNROLLED(quarter, 4) UNROLLED(k, 16) {
    uint round = 16 * quarter + k;
    if (quarter != 0) extend_schedule(k);
    uint choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
    uint majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
    uint first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) + choice +
                 kRoundConstants[round] + schedule[k];
    uint second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) + majority;
    v = uint[](first + second, v[0], v[1], v[2], v[3] + first, v[4], v[5], v[6]);
  }
  UNROLLED(k, 8) hash[k] += v[k];
}

// Returns how many blocks it hashed. The leading zero moves every byte on by one, so that the leaf's last
// byte opens a block of its own, with the padding and the length.
uint hash_leaf(uint leaf) {
  hash = kInitialHash;
  uint previous = 0;
  uint block = 0;
  do {
    UNROLLED(row, 4) {
      uvec4 words = uvec4(row == 0 ? 0x80000000u : 0, 0, 0, 0);
      if (block < kLeafBlocks) words = swap_bytes(shard[(leaf * kLeafBlocks + block) * 4 + row]);
      UNROLLED(k, 4) {
        schedule[4 * row + k] = (previous << 24) | (words[k] >> 8);
        previous = words[k];
      }
    }
    if (block == kLeafBlocks) schedule[15] = 8 * (kLeafBytes + 1);
    compress();
  } while (++block <= kLeafBlocks);
  UNROLLED(k, 8) results[8 * leaf + k] = swap_bytes(uvec4(hash[k])).x;
  return block;
}

void main() {
  bool inside = arguments.leaves <= min(shard.length() / (kLeafBytes / 16), results.length() / 8);
  if (!require(inside, kFaultIndex)) return;
  bool busy = invocation_number() < arguments.leaves;
  sign_off(busy ? hash_leaf(invocation_number()) : 0, busy ? kLeafBlocks + 1 : 0);
}
