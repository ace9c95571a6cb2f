// The broken bonds of a site. Follows temper.glsl.

layout(binding = kBindingInput) readonly buffer Links { uvec4 links[]; };
layout(binding = kBindingShard) buffer Spins { uvec2 spins[]; };

bool lattice_fits() {
  return link_index(arguments.blocks, 0) <= links.length() && spin_index(arguments.blocks, 0, 0) <= spins.length();
}

uvec2 pick(uvec2 condition, uvec2 yes, uvec2 no) {
  return no ^ (condition & (yes ^ no));
}

// A number for each bit.
struct Planes {
  uvec2 ones;
  uvec2 twos;
  uvec2 fours;
};

Planes add_bits(uvec2 a, uvec2 b, uvec2 c) {
  return Planes(a ^ b ^ c, pick(a ^ b, c, a), uvec2(0));
}

// The highest position that a link has named. It is checked once, since a branch would hold up the loads.
uint furthest = 0;

void check_links() {
  require(furthest < arguments.sites, kFaultIndex);
}

// Where the bonds to the next site and to the previous one are broken.
uvec4 broken_along(uint axis, uint block, uint position, uint t, uvec2 own) {
  uvec4 pair = links[link_index(block, position) + axis];
  furthest = max(furthest, max(pair.x, pair.z));
  uvec2 ends = min(pair.xz, arguments.sites);
  return own.xyxy ^ pair.yyww ^ uvec4(spins[spin_index(block, ends.x, t)], spins[spin_index(block, ends.y, t)]);
}

Planes broken_bonds(uint block, uint position, uint t, uvec2 own) {
  uvec4 x = broken_along(0, block, position, t, own), y = broken_along(1, block, position, t, own);
  uvec4 z = kAxes == 3 ? broken_along(2, block, position, t, own) : uvec4(0);
  Planes next = add_bits(x.xy, y.xy, z.xy), previous = add_bits(x.zw, y.zw, z.zw);
  Planes upper = add_bits(next.twos, previous.twos, next.ones & previous.ones);
  return Planes(next.ones ^ previous.ones, upper.ones, upper.twos);
}
