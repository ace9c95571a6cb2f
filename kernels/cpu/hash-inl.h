// Hashes one leaf in each lane. With 16 lanes that is three times as fast as the processor's SHA
// instructions, which take one message at a time. Included once for each instruction set.
#if defined(KETSEAL_CPU_HASH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_HASH_INL_H
#undef KETSEAL_CPU_HASH_INL_H
#else
#define KETSEAL_CPU_HASH_INL_H
#endif

#include <hwy/highway.h>

#include <utility>

#include "kernels/cpu/gates-inl.h"
#include "kernels/cpu/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {
#if HWY_MAX_BYTES >= 64

constexpr hn::FixedTag<uint32_t, kHashLanes> kHashWords;
using HashWords = hn::Vec<decltype(kHashWords)>;

// The first 32 fraction bits of the square or cube roots of the first primes, as FIPS 180-4 defines its
// constants.
template <size_t kCount>
consteval std::array<uint32_t, kCount> prime_roots(unsigned degree) {
  std::array<uint32_t, kCount> roots{};
  for (unsigned number = 2, found = 0; found < kCount; ++number) {
    unsigned divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor < number) continue;
    Uint128 root = 0;
    for (Uint128 place = Uint128{1} << 35; place != 0; place >>= 1) {
      const Uint128 trial = root | place;
      if (trial * trial * (degree == 3 ? trial : 1) <= Uint128{number} << (32 * degree)) root = trial;
    }
    roots[found++] = static_cast<uint32_t>(root);
  }
  return roots;
}

template <int kFirst, int kSecond>
HWY_INLINE HashWords turned_twice(HashWords x, HashWords third) {
  return hn::Xor3(hn::RotateRight<kFirst>(x), hn::RotateRight<kSecond>(x), third);
}

HWY_INLINE void compress(HashWords (&hash)[8], HashWords (&w)[16]) {
  static constexpr std::array<uint32_t, 64> kRoundConstants = prime_roots<64>(3);
  HashWords v[8];
  KETSEAL_UNROLL for (size_t k = 0; k < 8; ++k) v[k] = hash[k];
  for (size_t first = 0; first < kRoundConstants.size(); first += 16) {
    KETSEAL_UNROLL for (size_t k = 0; k < 16; ++k) {
      if (first > 0) {
        const HashWords early = w[(k + 1) % 16], late = w[(k + 14) % 16];
        w[k] = w[k] + w[(k + 9) % 16] + turned_twice<7, 18>(early, hn::ShiftRight<3>(early)) +
               turned_twice<17, 19>(late, hn::ShiftRight<10>(late));
      }
      // The working variables a to h stay in place, and their names move.
      const HashWords a = v[(16 - k) % 8], b = v[(17 - k) % 8], c = v[(18 - k) % 8];
      const HashWords e = v[(20 - k) % 8], f = v[(21 - k) % 8], g = v[(22 - k) % 8];
      HashWords &d = v[(19 - k) % 8], &h = v[(23 - k) % 8];
      const HashWords sum = h + w[k] + hn::Set(kHashWords, kRoundConstants[first + k]) +
                            hn::IfVecThenElse(e, f, g) + turned_twice<6, 11>(e, hn::RotateRight<25>(e));
      d = d + sum;
      h = sum + (hn::IfVecThenElse(a ^ b, c, b) + turned_twice<2, 13>(a, hn::RotateRight<22>(a)));
    }
  }
  KETSEAL_UNROLL for (size_t k = 0; k < 8; ++k) hash[k] = hash[k] + v[k];
}

// Four perfect shuffles turn 16 words of each leaf into one word of all leaves, 16 times.
HWY_INLINE void transpose(HashWords (&w)[16]) {
  KETSEAL_UNROLL for (size_t round = 0; round < 4; ++round) {
    HashWords shuffled[16];
    KETSEAL_UNROLL for (size_t k = 0; k < 8; ++k) {
      shuffled[k] = hn::ConcatEven(kHashWords, w[2 * k + 1], w[2 * k]);
      shuffled[8 + k] = hn::ConcatOdd(kHashWords, w[2 * k + 1], w[2 * k]);
    }
    KETSEAL_UNROLL for (size_t k = 0; k < 16; ++k) w[k] = shuffled[k];
  }
}

LeafHashes hash_leaves(const std::array<const std::byte*, kHashLanes>& leaves, std::span<const size_t> pieces,
                       size_t piece_bytes) {
  constexpr std::array<uint32_t, 8> kStart = prime_roots<8>(2);
  HashWords hash[8], w[16];
  for (size_t k = 0; k < 8; ++k) hash[k] = hn::Set(kHashWords, kStart[k]);
  // The message starts with a zero byte, so each of its big-endian words takes a byte from the word before.
  const HashWords top_byte = hn::Set(kHashWords, 0xff000000), third_byte = hn::Set(kHashWords, 0xff00);
  HashWords before = hn::Zero(kHashWords);
  for (const size_t piece : pieces) {
    for (size_t at = piece; at < piece + piece_bytes; at += sizeof(Line)) {
      KETSEAL_UNROLL for (size_t k = 0; k < 16; ++k) {
        w[k] = hn::Load(kHashWords, reinterpret_cast<const uint32_t*>(leaves[k] + at));
        __builtin_prefetch(leaves[k] + at + 3 * sizeof(Line));
      }
      transpose(w);
      KETSEAL_UNROLL for (HashWords& word : w) {
        const HashWords three_bytes = hn::IfVecThenElse(third_byte, word, hn::RotateRight<16>(word));
        word = hn::IfVecThenElse(top_byte, std::exchange(before, word), three_bytes);
      }
      compress(hash, w);
    }
  }
  for (HashWords& word : w) word = hn::Zero(kHashWords);
  w[0] = (before & top_byte) | hn::Set(kHashWords, 0x800000);
  w[15] = hn::Set(kHashWords, static_cast<uint32_t>(8 * (pieces.size() * piece_bytes + 1)));
  compress(hash, w);
  LeafHashes words{};
  for (size_t k = 0; k < 8; ++k) hn::StoreU(hash[k], kHashWords, words[k].data());
  return words;
}

constexpr auto kHashLeaves = hash_leaves;
#else
constexpr auto kHashLeaves = nullptr;
#endif
}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
