// The products of specs/arithmetic.md. Integers are two's complement, in 32-bit words with the lowest first.

layout(constant_id = kIdNativeMultiply) const bool kNativeMultiply = true;

// All ones if the word is negative.
uint sign_of(uint word) {
  return 0u - (word >> 31);
}

uvec2 mul_wide_native(uint a, uint b) {
  int high, low;
  imulExtended(int(a), int(b), high, low);
  return uvec2(low, high);
}

uvec2 mul_wide_portable(uint a, uint b) {
  uint low_low = (a & 0xffffu) * (b & 0xffffu);
  uint low_high = (a & 0xffffu) * (b >> 16);
  uint high_low = (a >> 16) * (b & 0xffffu);
  uint high_high = (a >> 16) * (b >> 16);
  uint middle = (low_low >> 16) + (low_high & 0xffffu) + (high_low & 0xffffu);
  uint high = high_high + (low_high >> 16) + (high_low >> 16) + (middle >> 16);
  // Read as unsigned, a negative factor is 2^32 too large.
  return uvec2((middle << 16) | (low_low & 0xffffu), high - (sign_of(a) & b) - (sign_of(b) & a));
}

// a * b. The choice is no branch: SwiftShader would keep one for every product, and never finish compiling.
uvec2 mul_wide(uint a, uint b) {
  return mix(mul_wide_portable(a, b), mul_wide_native(a, b), bvec2(kNativeMultiply));
}

// floor((a * b + 2^29) / 2^30).
uvec2 fx64(uint a, uint b) {
  uvec2 product = mul_wide(a, b);
  uint carry;
  uint low = uaddCarry(product.x, 1u << 29, carry);
  uint high = product.y + carry;
  return uvec2((low >> 30) | (high << 2), int(high) >> 30);
}

// One word of a longer sum. The carry is 0 or 1.
uint add_word(uint a, uint b, inout uint carry) {
  uint first, second;
  uint sum = uaddCarry(uaddCarry(a, b, first), carry, second);
  carry = first + second;
  return sum;
}

uvec2 add(uvec2 a, uvec2 b) {
  uint carry;
  uint low = uaddCarry(a.x, b.x, carry);
  return uvec2(low, a.y + b.y + carry);
}

uvec2 subtract(uvec2 a, uvec2 b) {
  uint borrow;
  uint low = usubBorrow(a.x, b.x, borrow);
  return uvec2(low, a.y - b.y - borrow);
}

uvec3 add(uvec3 a, uvec3 b) {
  uint carry;
  uint low = uaddCarry(a.x, b.x, carry);
  uint middle = add_word(a.y, b.y, carry);
  return uvec3(low, middle, a.z + b.z + carry);
}

uvec3 subtract(uvec3 a, uvec3 b) {
  return ~add(~a, b);
}

// a * b, for 64-bit a and b. mul_wide reads their unsigned low words as 2^32 too small if bit 31 is set.
uvec4 mul_wider(uvec2 a, uvec2 b) {
  uvec2 low = mul_wide(a.x, b.x) + uvec2(0, (sign_of(a.x) & b.x) + (sign_of(b.x) & a.x));
  uvec2 left = mul_wide(a.x, b.y) + uvec2(0, sign_of(a.x) & b.y);
  uvec2 right = mul_wide(a.y, b.x) + uvec2(0, sign_of(b.x) & a.y);
  uvec3 upper = uvec3(low.y, mul_wide(a.y, b.y));
  return uvec4(low.x, add(add(upper, uvec3(left, sign_of(left.y))), uvec3(right, sign_of(right.y))));
}

// floor((a * b + 2^61) / 2^62).
uvec3 fx128(uvec2 a, uvec2 b) {
  uvec3 upper = add(mul_wider(a, b).yzw, uvec3(1u << 29, 0, 0));
  return uvec3((upper.xy >> 30) | (upper.yz << 2), int(upper.z) >> 30);
}
