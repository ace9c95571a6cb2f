// All that differs between the widths. A Sum has one word more than a Part, so it holds any row exactly.

#if WIDTH == 32

#define Part uint
#define Sum uvec2
#define Amplitude uvec2
#define RE x
#define IM y

const uint kSlots = kSlots32;
const uint kTotalWords = kTotalWords32;

Sum rounded_product(Part a, Part b) {
  return fx64(a, b);
}

uint[kTotalWords] exact_product(Part a, Part b) {
  uvec2 product = mul_wide(a, b);
  return uint[](product.x, product.y, sign_of(product.y));
}

Sum widen(Part part) {
  return Sum(part, sign_of(part));
}

// 0 if the sum fits a part.
uint excess(Sum sum) {
  return sum.y + (sum.x >> 31);
}

Part shift_left(Part part, uint shift) {
  return part << shift;
}

#else

#define Part uvec2
#define Sum uvec3
#define Amplitude uvec4
#define RE xy
#define IM zw

const uint kSlots = kSlots64;
const uint kTotalWords = kTotalWords64;

Sum rounded_product(Part a, Part b) {
  return fx128(a, b);
}

uint[kTotalWords] exact_product(Part a, Part b) {
  uvec4 product = mul_wider(a, b);
  return uint[](product.x, product.y, product.z, product.w, sign_of(product.w));
}

Sum widen(Part part) {
  return Sum(part, sign_of(part.y));
}

uint excess(Sum sum) {
  return sum.z + (sum.y >> 31);
}

Part shift_left(Part part, uint shift) {
  if (shift >= 32) return Part(0, part.x << (shift - 32));
  return Part(part.x << shift, (part.y << shift) | (part.x >> 1 >> (31 - shift)));
}

#endif
