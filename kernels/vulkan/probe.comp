// Answers the probe's cases with the functions that the gates call.
#version 450
#extension GL_GOOGLE_include_directive : require

#define ARGUMENTS ProbeArguments
#include "kernel.glsl"
#include "arithmetic.glsl"

layout(binding = kBindingInput) readonly buffer Cases { uvec4 cases[]; };

uvec4 answer(uvec2 a, uvec2 b) {
  if (arguments.routine == kProbeFx128) {
    uvec3 value = fx128(a, b);
    return uvec4(value, sign_of(value.z));
  }
  uvec2 value = arguments.routine == kProbeFx64 ? fx64(a.x, b.x) : mul_wide(a.x, b.x);
  return uvec4(value, uvec2(sign_of(value.y)));
}

void main() {
  bool inside = arguments.cases <= cases.length() && arguments.cases <= results.length() / 4;
  if (!require(arguments.routine <= kProbeFx128, kFaultRecord) || !require(inside, kFaultIndex)) return;
  uint number = invocation_number();
  if (number < arguments.cases) {
    uvec4 value = answer(cases[number].xy, cases[number].zw);
    UNROLLED(word, 4) results[4 * number + word] = value[word];
  }
  sign_off(0, 0);
}
