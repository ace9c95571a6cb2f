// Updates one colour. An invocation makes one draw, for two positions at one temperature.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "temper.glsl"
#include "../arithmetic.glsl"
#include "../philox.glsl"
#include "bonds.glsl"

layout(binding = kBindingPartner) readonly buffer Tables { uint tables[]; };

uvec2 below(uvec2 drawn, uint row, uint t) {
  return uvec2(0) - uvec2(lessThan(drawn, uvec2(tables[table_index(row, t)])));
}

// Where a spin with this many broken bonds would flip.
uvec2 accepted(uint broken, uvec2 own, uvec2 drawn, uint t) {
  if (ALIKE) return below(drawn, min(broken, kAxes), t);
  uint row = min(broken, 2 * kAxes);
  return pick(own, below(drawn, kThresholdRows + row, t), below(drawn, row, t));
}

uvec2 updated(uint block, uint position, uint t, uvec2 drawn) {
  uvec2 own = spins[spin_index(block, position, t)];
  Planes broken = broken_bonds(block, position, t, own);
  uvec2 of_0_or_1 = pick(broken.ones, accepted(1, own, drawn, t), accepted(0, own, drawn, t));
  uvec2 of_2_or_3 = pick(broken.ones, accepted(3, own, drawn, t), accepted(2, own, drawn, t));
  uvec2 of_4_or_5 = pick(broken.ones, accepted(5, own, drawn, t), accepted(4, own, drawn, t));
  uvec2 of_4_to_6 = pick(broken.twos, accepted(6, own, drawn, t), of_4_or_5);
  return own ^ pick(broken.fours, of_4_to_6, pick(broken.twos, of_2_or_3, of_0_or_1));
}

void main() {
  if (!may_run(lattice_fits() && table_index(kTableRows, 0) <= tables.length())) return;
  Place place = place_among(arguments.sites / 4, arguments.temperatures);
  if (place.block < arguments.blocks) {
    uint t = place.column, position = arguments.colour * (arguments.sites / 2) + 2 * place.item;
    uvec4 counter = uvec4(arguments.first_block + place.block, 2 * place.item + arguments.colour, arguments.time,
                          kPurposeFlips | t << 8);
    uvec4 drawn = philox(counter, uvec2(arguments.seed_low, arguments.seed_high));
    // All loads come before the stores, so that they can overlap.
    uvec2 first = updated(place.block, position, t, drawn.xy);
    uvec2 second = updated(place.block, position + 1, t, drawn.zw);
    spins[spin_index(place.block, position, t)] = first;
    spins[spin_index(place.block, position + 1, t)] = second;
  }
  check_links();
  sign_off(0, 0);
}
