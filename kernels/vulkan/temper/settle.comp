// Adds to the sums, and chooses the records and the exchanges. An invocation is one sample at one temperature.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "temper.glsl"
#include "../arithmetic.glsl"
#include "../philox.glsl"

layout(binding = kBindingInput) readonly buffer Tables { uint tables[]; };
layout(binding = kBindingShard) buffer Records { uint records[]; };
layout(binding = kBindingPartner) buffer Scratch { uint scratch[]; };

Place place;
uint turns = 0;

// The sum of `terms` signs, from the count of those that are negative.
int signs(uint terms, uint row, uint t) {
  return int(terms - 2 * scratch[scratch_index(place.block, row + place.item, t)]);
}

ivec2 magnetisations(uint t) {
  return ivec2(signs(arguments.sites, kDownRow, t), signs(arguments.sites, kDownRow + kSamples, t));
}

ivec2 energies(uint t) {
  uint bonds = kAxes * arguments.sites;
  ivec2 sums = ivec2(signs(bonds, kBrokenRow, t), signs(bonds, kBrokenRow + kSamples, t));
  return -sums * int(arguments.denominator) - magnetisations(t) * int(arguments.numerator);
}

void choose(uint row, uint t) {
  atomicOr(scratch[scratch_index(place.block, row, t)], 1u << place.item);
}

// Whether the colder replica takes on the hotter one's energy.
bool swaps(int hotter, int colder, uint drawn, uint t) {
  if (hotter <= colder) return true;
  uint rise = uint(hotter) - uint(colder), chance = tables[table_index(kFirstFactorRow + findLSB(rise), t)];
  for (rise &= rise - 1; rise != 0; rise &= rise - 1) {
    chance = mul_unsigned(chance, tables[table_index(kFirstFactorRow + findLSB(rise), t)]).y;
  }
  require(rise == 0, kFaultUnfinished);
  return drawn < chance;
}

// Gives the number of swaps.
int exchange(uint t, ivec2 hotter) {
  if (t % 2 != arguments.time % 2 || t + 1 == arguments.temperatures) return 0;
  uvec4 counter = uvec4(arguments.first_block + place.block, 0, arguments.time, kPurposeExchanges | t << 8);
  uvec4 drawn = philox(counter, uvec2(arguments.seed_low, arguments.seed_high));
  ivec2 colder = energies(t + 1);
  bvec2 swapped = bvec2(swaps(hotter.x, colder.x, drawn.x, t), swaps(hotter.y, colder.y, drawn.y, t));
  if (swapped.x) choose(kSwappedRow, t);
  if (swapped.y) choose(kSwappedRow + 1, t);
  return int(swapped.x) + int(swapped.y);
}

// The sums stand in the order of temper::Sum.
void add_to(uint sum, uvec4 value) {
  uint first = records_start(place.block) + kFirstSum + (place.column * kSamples + place.item) * kSumWords + 4 * sum;
  uint carry = 0;
  records[first] = add_word(records[first], value.x, carry);
  records[first + 1] = add_word(records[first + 1], value.y, carry);
  records[first + 2] = add_word(records[first + 2], value.z, carry);
  records[first + 3] = add_word(records[first + 3], value.w, carry);
}

uvec2 extended(int value) {
  return uvec2(value, sign_of(value));
}

uvec4 extended(uvec2 value) {
  return uvec4(value, uvec2(sign_of(value.y)));
}

void add_up(uint t, ivec2 e, int swapped) {
  ivec2 m = magnetisations(t);
  int overlap = signs(arguments.sites, kUnlikeRow, t);
  uvec2 square = mul_wide(overlap, overlap);
  add_to(0, extended(add(extended(e.x), extended(e.y))));
  add_to(1, extended(add(mul_wide(e.x, e.x), mul_wide(e.y, e.y))));
  add_to(2, extended(extended(m.x + m.y)));
  add_to(3, extended(extended(abs(m.x) + abs(m.y))));
  add_to(4, extended(extended(overlap)));
  add_to(5, extended(square));
  add_to(6, mul_wider(square, square));
  add_to(7, extended(extended(swapped)));
}

void note_record() {
  uint index = records_start(place.block) + kLowestEnergies + place.item, row = 0, found = 0;
  int lowest = int(records[index]);
  for (uint t = 0; t < arguments.temperatures; ++t, ++turns) {
    ivec2 e = energies(t);
    if (min(e.x, e.y) >= lowest) continue;
    lowest = min(e.x, e.y);
    row = kLowestRow + uint(e.y < e.x);
    found = t;
  }
  records[index] = lowest;
  if (row != 0) choose(row, found);
}

void main() {
  bool fit = table_index(kTableRows, 0) <= tables.length() && records_start(arguments.blocks) <= records.length() &&
             scratch_index(arguments.blocks, 0, 0) <= scratch.length();
  if (!may_run(fit)) return;
  place = place_among(kSamples, arguments.temperatures);
  bool working = place.block < arguments.blocks, hottest = working && place.column == 0;
  if (working) {
    ivec2 e = energies(place.column);
    int swapped = exchange(place.column, e);
    if (arguments.measured != 0) add_up(place.column, e, swapped);
  }
  if (hottest) note_record();
  sign_off(turns, hottest ? arguments.temperatures : 0);
}
