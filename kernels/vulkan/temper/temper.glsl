// What the tempering kernels start with. A uvec2 of spins holds both replicas of 32 samples.

#include "interface.h"
#define ARGUMENTS TemperArguments
#include "../kernel.glsl"

layout(constant_id = kIdCapacity) const uint kAxes = 3;

// What an invocation works on.
struct Place {
  uint block;
  uint item;
  uint column;
};

// Each block has `items` rows of `columns` invocations. Those past the last block do nothing.
Place place_among(uint items, uint columns) {
  uint number = invocation_number(), row = number / columns, block = row / items;
  return Place(block, row - block * items, number - row * columns);
}

uint spin_index(uint block, uint position, uint t) {
  return (block * (arguments.sites + kMarkPositions) + position) * arguments.temperatures + t;
}

// In pairs of links: one pair for each axis.
uint link_index(uint block, uint position) {
  return (block * arguments.sites + position) * kAxes;
}

uint table_index(uint row, uint t) {
  return row * arguments.temperatures + t;
}

uint scratch_index(uint block, uint row, uint t) {
  return (block * kScratchRows + row) * arguments.temperatures + t;
}

// Where the lowest spins start in a block's records.
uint first_lowest_spin() {
  return kFirstSum + arguments.temperatures * kSamples * kSumWords;
}

uint records_start(uint block) {
  return block * (first_lowest_spin() + arguments.sites);
}

// Reports a fault unless the arguments make sense and the kernel's buffers are large enough for them.
bool may_run(bool buffers_fit) {
  bool sound = arguments.sites >= 16 && arguments.sites % 4 == 0 && arguments.temperatures > 0 &&
               arguments.colour < 2 && (kAxes == 2 || kAxes == 3);
  return require(sound, kFaultRecord) && require(buffers_fit, kFaultIndex);
}
