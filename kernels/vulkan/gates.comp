// One pass: each group copies a tile to shared memory, applies a run of ops to it, and copies it back.
#version 450
#extension GL_GOOGLE_include_directive : require

#define ARGUMENTS GatesArguments
#include "kernel.glsl"
#include "arithmetic.glsl"
#include "amplitude.glsl"
#include "steps.glsl"

layout(constant_id = kIdCapacity) const uint kTileCapacity = 1024;

layout(binding = kBindingShard) buffer Shard { Amplitude shard[]; };

shared Amplitude tile[kTileCapacity];

// A tile falls into bundles of kRegisters amplitudes. Each of `lanes` invocations takes one bundle a round.
uint bundles;
uint lanes;

// Where an amplitude lies in shared memory. Mixing in higher bits keeps neighbouring invocations on different
// banks when the slots hold low qubits. It is linear over XOR.
uint banked(uint position) {
  return position ^ (position >> 4 & 15u);
}

// Neighbouring invocations take neighbouring amplitudes. `offset` and `stride` are deposited in the tile.
void copy_tile(bool inward, uint base, uint offset, uint stride) {
  uint position = gl_LocalInvocationID.x;
  do {
    UNROLLED(r, kRegisters) {
      if (inward) {
        tile[banked(position)] = shard[base | offset];
      } else {
        shard[base | offset] = tile[banked(position)];
      }
      position += lanes;
      offset = add_deposited(offset, stride, arguments.tile);
    }
    ++turns;
  } while (position < bundles * kRegisters);
}

uint slot_mask(uvec4 trip) {
  uint mask = 0;
  UNROLLED(slot, kSlots) mask |= 1u << (trip[slot] & 31u);
  return mask;
}

bool well_formed(uvec4 trip, uint row) {
  uint mask = slot_mask(trip);
  bool distinct = all(bvec2((trip.x | trip.y | trip.z) < 32, bitCount(mask) == kSlots));
  uint steps_left = (rows.length() - row - 1) / 2;
  return all(bvec4(distinct, mask < bundles * kRegisters, trip.w >= 1, trip.w <= steps_left));
}

void run_trip(uvec4 trip, uint first_row, uint tile_index) {
  uint offsets[kRegisters];
  UNROLLED(r, kRegisters) {
    offsets[r] = 0;
    UNROLLED(slot, kSlots) offsets[r] ^= (r >> slot & 1) * banked(1u << trip[slot]);
  }
  uint bundle = gl_LocalInvocationID.x;
  do {
    uint position = bundle;
    uint slots = slot_mask(trip);
    UNROLLED(slot, kSlots) {
      position = with_zero_at(position, findLSB(slots));
      slots &= slots - 1;
    }
    UNROLLED(r, kRegisters) held[r] = tile[banked(position) ^ offsets[r]];
    uint step = 0;
    do {
      apply_step(first_row + 2 * step, uvec2(tile_index | position, arguments.shard));
    } while (++step < trip.w);
    UNROLLED(r, kRegisters) tile[banked(position) ^ offsets[r]] = held[r];
    ++turns;
    bundle += lanes;
  } while (bundle < bundles);
}

void main() {
  uint tile_qubits = bitCount(arguments.tile);
  uint tile_number = deposit(group_number(), arguments.tiles);
  uint base = deposit(tile_number, ~arguments.tile & 0x7fffffffu);
  // Every branch round a barrier goes the same way for the whole group.
  bool fits = tile_qubits >= kSlots && tile_qubits <= findMSB(kTileCapacity);
  if (!require(fits, kFaultRecord) || !require((base | arguments.tile) < shard.length(), kFaultIndex)) return;

  bundles = 1u << (tile_qubits - kSlots);
  lanes = min(bundles, gl_WorkGroupSize.x);
  bool busy = gl_LocalInvocationID.x < lanes;
  uint offset = deposit(gl_LocalInvocationID.x, arguments.tile);
  uint stride = deposit(lanes, arguments.tile);

  if (busy) copy_tile(true, base, offset, stride);
  barrier();
  uint row = arguments.first_row;
  uint trips = 0;
  do {
    uvec4 trip = row < rows.length() ? rows[row] : uvec4(0);
    bool runs = well_formed(trip, row);
    faults |= uint(!runs) * kFaultRecord;
    if (all(bvec2(runs, busy))) run_trip(trip, row + 1, tile_number << tile_qubits);
    row += uint(runs) * (1 + 2 * trip.w);
    barrier();
  } while (++trips < arguments.trips);
  if (busy) copy_tile(false, base, offset, stride);

  require(faults == 0, faults);
  if (first_overflow != ~0u) atomicMax(report.overflow, ~first_overflow);
  sign_off(turns, busy ? (bundles / lanes) * (arguments.turns + 2) : 0);
}
