// What every kernel starts with. ARGUMENTS names the type of its arguments.

#extension GL_EXT_control_flow_attributes : require

#include "interface.h"

// A loop that must be unrolled, so that the arrays which it indexes stay in registers.
#define UNROLLED(i, count) [[unroll]] for (uint i = 0; i < (count); ++i)

layout(local_size_x_id = kIdGroupSize) in;

layout(push_constant) uniform Push {
  uint first_group;  // The host cuts a job into dispatches that are short and have few enough groups.
  ARGUMENTS arguments;
};

layout(binding = kBindingReport) buffer ReportBuffer {
  Report report;
  uint results[];
};

uint group_number() {
  return first_group + gl_WorkGroupID.x;
}

uint invocation_number() {
  return group_number() * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
}

// Reports the fault unless the condition holds.
bool require(bool condition, uint fault) {
  if (!condition) atomicOr(report.faults, fault);
  return condition;
}

// Drivers have cut loops short and skipped groups without a word. So each invocation counts the turns of its
// loops, and the host counts the groups.
void sign_off(uint turns, uint expected_turns) {
  require(turns == expected_turns, kFaultUnfinished);
  if (gl_LocalInvocationID.x == 0) atomicAdd(report.groups, 1);
}

// Spreads the low bits of `value` over the set bits of `mask`, a run of them at a time.
uint deposit(uint value, uint mask) {
  uint result = 0;
  while (mask != 0) {
    uint lowest = mask & (0u - mask);
    uint run = mask & ~(mask + lowest);
    result |= (value * lowest) & run;
    value >>= bitCount(run);
    mask ^= run;
  }
  return result;
}

// deposit(a + b, mask), from the deposits of a and b.
uint add_deposited(uint a, uint b, uint mask) {
  return ((a | ~mask) + b) & mask;
}
