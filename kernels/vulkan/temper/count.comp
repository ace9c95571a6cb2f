// Counts broken bonds and spins for every sample. An invocation takes a run of positions at one temperature.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "temper.glsl"
#include "bonds.glsl"

layout(binding = kBindingPartner) buffer Scratch { uint scratch[]; };

// Byte j of entry k counts for sample 8j + k.
uvec2 broken[8];
uvec2 down[8];
uint unlike[8];

uvec2 byte_bits(uvec2 bits, uint k) {
  return (bits >> k) & 0x01010101u;
}

// Every bond has one end of colour 0.
void count(uint block, uint position, uint t) {
  uvec2 own = spins[spin_index(block, position, t)];
  uvec2 other = spins[spin_index(block, arguments.sites / 2 + position, t)];
  Planes bonds = broken_bonds(block, position, t, own);
  uvec2 differences = uvec2(own.x ^ own.y, other.x ^ other.y);
  UNROLLED(k, 8) {
    broken[k] += byte_bits(bonds.ones, k) + 2 * byte_bits(bonds.twos, k) + 4 * byte_bits(bonds.fours, k);
    down[k] += byte_bits(own, k) + byte_bits(other, k);
    unlike[k] += byte_bits(differences, k).x + byte_bits(differences, k).y;
  }
}

void hand_in(uint block, uint row, uint t, uint bytes) {
  UNROLLED(j, 4) atomicAdd(scratch[scratch_index(block, row + 8 * j, t)], (bytes >> (8 * j)) & 0xffu);
}

void main() {
  if (!may_run(lattice_fits() && scratch_index(arguments.blocks, 0, 0) <= scratch.length())) return;
  uint half_sites = arguments.sites / 2, turns = 0, due = 0;
  Place place = place_among((half_sites + kCountRun - 1) / kCountRun, arguments.temperatures);
  if (place.block < arguments.blocks) {
    uint t = place.column, first = place.item * kCountRun;
    due = min(kCountRun, half_sites - first) + 8;
    UNROLLED(k, 8) {
      broken[k] = down[k] = uvec2(0);
      unlike[k] = 0;
    }
    for (uint position = first; position < min(first + kCountRun, half_sites); ++position, ++turns) {
      count(place.block, position, t);
    }
    UNROLLED(k, 8) {
      hand_in(place.block, kBrokenRow + k, t, broken[k].x);
      hand_in(place.block, kBrokenRow + kSamples + k, t, broken[k].y);
      hand_in(place.block, kDownRow + k, t, down[k].x);
      hand_in(place.block, kDownRow + kSamples + k, t, down[k].y);
      hand_in(place.block, kUnlikeRow + k, t, unlike[k]);
      ++turns;
    }
  }
  check_links();
  sign_off(turns, due);
}
