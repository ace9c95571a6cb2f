// Copies the new records and swaps the chosen replicas. An invocation takes one position, or both marks, at a
// pair of temperatures that meet in this round. One of a pair may lie past an end of the ladder.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "temper.glsl"

layout(binding = kBindingInput) readonly buffer Scratch { uint scratch[]; };
layout(binding = kBindingShard) buffer Spins { uvec2 spins[]; };
layout(binding = kBindingPartner) buffer Records { uint records[]; };

uvec2 chosen(uint block, uint row, uint t) {
  if (t >= arguments.temperatures) return uvec2(0);
  return uvec2(scratch[scratch_index(block, row, t)], scratch[scratch_index(block, row + 1, t)]);
}

// Other invocations may write other samples' bits of the same word.
void copy_record(uint block, uint position, uint t) {
  uvec2 bits = chosen(block, kLowestRow, t);
  if (bits == uvec2(0)) return;
  uvec2 down = spins[spin_index(block, position, t)] & bits;
  uint index = records_start(block) + first_lowest_spin() + position;
  atomicAnd(records[index], ~(bits.x | bits.y));
  atomicOr(records[index], down.x | down.y);
}

void swap_replicas(uint block, uint position, uint t) {
  uvec2 bits = chosen(block, kSwappedRow, t);
  if (bits == uvec2(0) || !require(t + 1 < arguments.temperatures, kFaultIndex)) return;
  uint hotter = spin_index(block, position, t);
  uvec2 changes = (spins[hotter] ^ spins[hotter + 1]) & bits;
  spins[hotter] ^= changes;
  spins[hotter + 1] ^= changes;
}

void count_round_trips(uint block, uint t) {
  uint was_hottest = arguments.sites, returning = was_hottest + 1, coldest = arguments.temperatures - 1;
  swap_replicas(block, was_hottest, t);
  swap_replicas(block, returning, t);
  if (t == 0 || t + 1 == 0) {
    uvec2 back = spins[spin_index(block, returning, 0)];
    uint k = 0;
    for (; k < kSamples; ++k) {
      records[records_start(block) + kRoundTrips + k] += (back.x >> k & 1) + (back.y >> k & 1);
    }
    require(k == kSamples, kFaultUnfinished);
    spins[spin_index(block, returning, 0)] = uvec2(0);
    spins[spin_index(block, was_hottest, 0)] = ~uvec2(0);
  }
  if (t == coldest || t + 1 == coldest) {
    spins[spin_index(block, returning, coldest)] = spins[spin_index(block, was_hottest, coldest)];
  }
}

void main() {
  bool fit = scratch_index(arguments.blocks, 0, 0) <= scratch.length() &&
             spin_index(arguments.blocks, 0, 0) <= spins.length() && records_start(arguments.blocks) <= records.length();
  if (!may_run(fit)) return;
  Place place = place_among(arguments.sites + 1, arguments.temperatures / 2 + 1);
  uint t = 2 * place.column - arguments.time % 2;  // The hotter of the pair, or -1.
  if (place.block < arguments.blocks && place.item < arguments.sites) {
    copy_record(place.block, place.item, t);
    copy_record(place.block, place.item, t + 1);
    swap_replicas(place.block, place.item, t);
  } else if (place.block < arguments.blocks && arguments.temperatures > 1) {
    count_round_trips(place.block, t);
  }
  sign_off(0, 0);
}
