// Philox4x32-10, through the product that each device is checked and probed for. Follows arithmetic.glsl.

// mul_wide reads a word as 2^32 too small if bit 31 is set.
uvec2 mul_unsigned(uint a, uint b) {
  return mul_wide(a, b) + uvec2(0, (sign_of(a) & b) + (sign_of(b) & a));
}

uvec4 philox_round(uvec4 words, uvec2 key) {
  uvec2 first = mul_unsigned(words.x, 0xd2511f53u), second = mul_unsigned(words.z, 0xcd9e8d57u);
  return uvec4(second.y ^ words.y ^ key.x, second.x, first.y ^ words.w ^ key.y, first.x);
}

// It has no loop, since some drivers count every trip against a limit.
uvec4 philox_five(uvec4 words, uvec2 key, uvec2 step) {
  words = philox_round(philox_round(words, key), key + step);
  words = philox_round(philox_round(words, key + 2u * step), key + 3u * step);
  return philox_round(words, key + 4u * step);
}

uvec4 philox(uvec4 counter, uvec2 seed) {
  const uvec2 step = uvec2(0x9e3779b9u, 0xbb67ae85u);
  return philox_five(philox_five(counter, seed, step), seed + 5u * step, step);
}
