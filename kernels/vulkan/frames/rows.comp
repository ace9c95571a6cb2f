// From one bit of many shots to the rows of those shots.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "interface.h"
#define ARGUMENTS FrameRowsArguments
#include "../kernel.glsl"

layout(binding = kBindingShard) readonly buffer Words { uint half_words[]; };
layout(binding = kBindingPartner) writeonly buffer Rows { uint rows[]; };

void main() {
  uint halves = 2 * arguments.groups;
  bool inside = (arguments.first_word + 32 * arguments.row_words) * halves <= half_words.length() &&
                32 * halves * arguments.row_words <= rows.length();
  if (!require(inside, kFaultIndex)) return;

  uint own_half = invocation_number() % halves, column = invocation_number() / halves;
  if (column < arguments.row_words) {
    uint bits[32];
    UNROLLED(k, 32) bits[k] = half_words[(arguments.first_word + 32 * column + k) * halves + own_half];
    // Each level exchanges the blocks that lie off the diagonal.
    UNROLLED(level, 5) {
      uint size = 1u << level;
      UNROLLED(pair, 16) {
        uint low = pair + (pair & ~(size - 1));
        uint change = (bits[low] >> size ^ bits[low + size]) & (~0u / ((1u << size) + 1));
        bits[low + size] ^= change;
        bits[low] ^= change << size;
      }
    }
    UNROLLED(k, 32) rows[(32 * own_half + k) * arguments.row_words + column] = bits[k];
  }
  sign_off(0, 0);
}
