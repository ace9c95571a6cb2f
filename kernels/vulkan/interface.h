// What the host and the kernels agree on, in the common ground of C++ and GLSL.
#ifndef KETSEAL_KERNELS_VULKAN_INTERFACE_H
#define KETSEAL_KERNELS_VULKAN_INTERFACE_H

#ifdef __cplusplus
#include <cstdint>
namespace ketseal::vulkan {
using uint = uint32_t;
#endif

// Specialization constants.
const uint kIdNativeMultiply = 0;
const uint kIdGroupSize = 1;
const uint kIdCapacity = 2;  // The amplitudes of a tile, or the signs of a sum.

// Storage buffers: no more than the four that every device binds.
const uint kBindingReport = 0;
const uint kBindingInput = 1;
const uint kBindingShard = 2;
const uint kBindingPartner = 3;
const uint kBindings = 4;

// Starts as zeros, and is followed by the kernel's results.
struct Report {
  uint faults;
  uint overflow;  // The complement of the lowest op that overflowed.
  uint groups;    // How many workgroups came to their end.
  uint padding;
};

const uint kFaultRecord = 1;
const uint kFaultIndex = 2;
const uint kFaultUnfinished = 4;

// gates.comp. Its records are rows of four words. A pass is a series of trips from shared memory through
// registers. A trip is one row (the tile qubit in each of its slots, then its number of steps) and then two
// rows for each step. An invocation holds 2^slots amplitudes, and slot s is bit s of a register's number.
const uint kSlots32 = 3;
const uint kSlots64 = 2;
const uint kMaxTerms = 4;
const uint kMaxSelectors = 10;
const uint kSelectorsPerWord = 5;
const uint kPlaceBits = 6;
const uint kFlipBits = 4;

// Every step first flips some slots. Then it does nothing more, or applies the shear [[1, t], [u, 1]] to some
// slots in rising order, or sums terms. A term is a table entry times each register, and a flip leads to the
// next term, so that a matrix M is applied as the sum over d of M[row][row ^ d] * a[row ^ d].
const uint kStepFlip = 1;
const uint kStepShears = 2;
const uint kStepRealTerms = 3;
const uint kStepTerms = 4;

// A qubit's place is its bit in a 64-bit index: the tile's qubits, the shard's others, and from bit 32 on
// those of the shard's number.
struct StepRecord {
  uint
      shape;  // A byte each: the kind, the terms, the selectors, and the slots that shear or index the table.
  uint op;    // Of the first shear, if there are several.
  uint controls_low;  // The places of the controls that are not in a slot.
  uint controls_high;
  uint table;          // In entries. Term by term, the slots are the low bits of an entry's number, then the
                       // selectors.
  uint moves;          // The slots that each term flips; from bit 16, the registers whose controls are all 1.
  uint selectors_low;  // The places of the selectors that are not in a slot.
  uint selectors_high;
};

struct GatesArguments {
  uint first_row;    // Where the trips start in the input.
  uint first_entry;  // Where the tables start, in entries.
  uint trips;
  uint turns;  // What an invocation counts on one way through the trips: trips, steps, selectors and terms.
  uint tile;   // The shard's qubits that vary inside a tile.
  uint tiles;  // The bits of a tile's number that vary from group to group.
  uint shard;
};

// pairs.comp: works on shard[i | shard_bit] and partner[i | partner_bit], for each subset i of `indices`.
const uint kPairsPerInvocation = 4;
const uint kPairSwap = 0;
const uint kPairKeepFirst = 1;
const uint kPairKeepSecond = 2;
const uint kPairMoveSecondToFirst = 3;

struct PairsArguments {
  uint action;
  uint indices;
  uint shard_bit;
  uint partner_bit;
  uint shift;
};

// sums.comp: each group takes 2^block_qubits subsets i of `indices`. For each sign, its result is the sum of
// (-1)^|i & sign| times the real or imaginary part of conj(partner[i ^ flips]) * shard[i].
const uint kMaxSigns = 16;
const uint kTotalWords32 = 3;
const uint kTotalWords64 = 5;

struct SumsArguments {
  uint indices;
  uint block_qubits;
  uint flips;
  uint imaginary;
  uint count;
  uint signs[kMaxSigns];
};

// hash.comp: each invocation hashes one whole leaf, into eight words.
const uint kLeafBytes = 65536;

struct HashArguments {
  uint leaves;
};

// probe.comp: a case is two 64-bit operands, and its answer has 128 bits.
const uint kProbeMulWide = 0;
const uint kProbeFx64 = 1;
const uint kProbeFx128 = 2;

struct ProbeArguments {
  uint routine;
  uint cases;
};

#ifdef __cplusplus
}  // namespace ketseal::vulkan
#endif
#endif
