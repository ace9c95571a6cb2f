#include "compiler/gates.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "compiler/phase.h"

namespace ketseal {
namespace {

using Entry = Approximation;
using Angles = std::span<const Real>;

constexpr Entry k0{0}, k1{1}, kI{Complex(0, 1)};
constexpr Entry kRootHalf{std::numbers::sqrt2 / 2, 0x1p-54};
constexpr Entry kHalfUp{Complex(0.5, 0.5)}, kHalfDown{Complex(0.5, -0.5)};
constexpr Entry kEighth{Complex(kRootHalf.value.real(), kRootHalf.value.real()), 1.5 * 0x1p-54};

Entry operator-(const Entry& a) {
  return {-a.value, a.error};
}

Entry conj(const Entry& a) {
  return {std::conj(a.value), a.error};
}

bool is_zero_or_unit(const Entry& a) {
  const auto is_whole = [](double part) { return part == 0 || part == 1 || part == -1; };
  return is_whole(a.value.real()) && is_whole(a.value.imag());
}

// One factor is real or imaginary, so each part is rounded once.
Entry operator*(const Entry& a, const Entry& b) {
  const auto is_zero = [](const Entry& entry) { return entry.value == 0.0 && entry.error == 0; };
  if (is_zero(a) || is_zero(b)) return k0;
  const double rounding = is_zero_or_unit(a) || is_zero_or_unit(b) ? 0 : 1.5 * 0x1p-54;
  return {a.value * b.value, a.error + b.error + a.error * b.error + rounding};
}

// A spectral norm is at most the largest absolute sum of any row or column.
GateMatrix matrix(std::initializer_list<Entry> entries) {
  const size_t side = entries.size() == 16 ? 4 : entries.size() == 4 ? 2 : 1;
  std::array<double, 8> sums{};
  GateMatrix result;
  result.entries.reserve(entries.size());
  for (const Entry& entry : entries) {
    sums[result.entries.size() / side] += entry.error;
    sums[4 + result.entries.size() % side] += entry.error;
    result.entries.push_back(entry.value + Complex(0, 0));  // The sum leaves no negative zero.
  }
  result.error = std::ranges::max(sums) * (1 + 0x1p-48);
  return result;
}

GateMatrix diagonal(const Entry& a, const Entry& b) {
  return matrix({a, k0, k0, b});
}

// A two-qubit gate that keeps parity: `even` acts on 00 and 11, and `odd` on 01 and 10.
using Square = std::array<Entry, 4>;
constexpr Square kIdentity = {k1, k0, k0, k1};

GateMatrix by_parity(const Square& even, const Square& odd) {
  return matrix({even[0], k0, k0, even[1],  //
                 k0, odd[0], odd[1], k0,    //
                 k0, odd[2], odd[3], k0,    //
                 even[2], k0, k0, even[3]});
}

// A two-qubit gate whose first target chooses what happens to its second.
GateMatrix by_first(const Square& zero, const Square& one) {
  return matrix({zero[0], k0, zero[1], k0,  //
                 k0, one[0], k0, one[1],    //
                 zero[2], k0, zero[3], k0,  //
                 k0, one[2], k0, one[3]});
}

struct HalfAngle {
  Entry cos, sin;
};

HalfAngle half_angle(const Real& angle) {
  const Entry phase = phase_of(half(angle));
  return {{phase.value.real(), phase.error}, {phase.value.imag(), phase.error}};
}

// A rotation about the axis at `azimuth` from X in the XY plane.
Square equatorial(const Real& angle, const Entry& azimuth = k1) {
  const auto [cos, sin] = half_angle(angle);
  return {cos, -kI * sin * conj(azimuth), -kI * sin * azimuth, cos};
}

GateMatrix single(const Square& m) {
  return matrix({m[0], m[1], m[2], m[3]});
}

GateMatrix euler(const Real& theta, const Real& phi, const Real& lambda, const Real& gamma = {}) {
  const auto [cos, sin] = half_angle(theta);
  return matrix({cos * phase_of(gamma), -sin * phase_of(gamma + lambda),  //
                 sin * phase_of(gamma + phi), cos * phase_of(gamma + phi + lambda)});
}

Real right_angle() {
  return half(real_pi());
}

// clang-format off
GateMatrix gphase(Angles a) { return matrix({phase_of(a[0])}); }
GateMatrix id(Angles) { return diagonal(k1, k1); }
GateMatrix x(Angles) { return matrix({k0, k1, k1, k0}); }
GateMatrix y(Angles) { return matrix({k0, -kI, kI, k0}); }
GateMatrix z(Angles) { return diagonal(k1, -k1); }
GateMatrix h(Angles) { return matrix({kRootHalf, kRootHalf, kRootHalf, -kRootHalf}); }
GateMatrix s(Angles) { return diagonal(k1, kI); }
GateMatrix sdg(Angles) { return diagonal(k1, -kI); }
GateMatrix t(Angles) { return diagonal(k1, kEighth); }
GateMatrix tdg(Angles) { return diagonal(k1, conj(kEighth)); }
GateMatrix sx(Angles) { return matrix({kHalfUp, kHalfDown, kHalfDown, kHalfUp}); }
GateMatrix sxdg(Angles) { return matrix({kHalfDown, kHalfUp, kHalfUp, kHalfDown}); }
GateMatrix p(Angles a) { return diagonal(k1, phase_of(a[0])); }
GateMatrix p_of_zero(Angles a) { return diagonal(phase_of(a[0]), k1); }
GateMatrix rx(Angles a) { return single(equatorial(a[0])); }
GateMatrix ry(Angles a) { return single(equatorial(a[0], kI)); }
GateMatrix r(Angles a) { return single(equatorial(a[0], phase_of(a[1]))); }
GateMatrix gpi2(Angles a) { return single(equatorial(right_angle(), phase_of(a[0]))); }
GateMatrix gpi(Angles a) { return matrix({k0, phase_of(-a[0]), phase_of(a[0]), k0}); }
GateMatrix u2(Angles a) { return euler(right_angle(), a[0], a[1]); }
GateMatrix u3(Angles a) { return euler(a[0], a[1], a[2]); }
GateMatrix u4(Angles a) { return euler(a[0], a[1], a[2], a[3]); }
GateMatrix swap(Angles) { return by_parity(kIdentity, {k0, k1, k1, k0}); }
GateMatrix iswap(Angles) { return by_parity(kIdentity, {k0, kI, kI, k0}); }
GateMatrix pswap(Angles a) { return by_parity(kIdentity, {k0, phase_of(a[0]), phase_of(a[0]), k0}); }
GateMatrix xy(Angles a) { return by_parity(kIdentity, equatorial(-a[0])); }
GateMatrix rxx(Angles a) { return by_parity(equatorial(a[0]), equatorial(a[0])); }
GateMatrix ryy(Angles a) { return by_parity(equatorial(-a[0]), equatorial(a[0])); }
GateMatrix rzx(Angles a) { return by_first(equatorial(a[0]), equatorial(-a[0])); }
GateMatrix p00(Angles a) { return by_first({phase_of(a[0]), k0, k0, k1}, kIdentity); }
GateMatrix p01(Angles a) { return by_first({k1, k0, k0, phase_of(a[0])}, kIdentity); }
GateMatrix rccx(Angles) { return by_first({k1, k0, k0, -k1}, {k0, -kI, kI, k0}); }
GateMatrix rc3x(Angles) { return by_first({kI, k0, k0, -kI}, {k0, k1, -k1, k0}); }
// clang-format on

GateMatrix rz(Angles a) {
  const Entry phase = phase_of(half(a[0]));
  return diagonal(conj(phase), phase);
}

GateMatrix rzz(Angles a) {
  const Entry phase = phase_of(half(a[0]));
  return by_parity({conj(phase), k0, k0, conj(phase)}, {phase, k0, k0, phase});
}

GateMatrix ms(Angles a) {
  return by_parity(equatorial(a[2], phase_of(a[0] + a[1])), equatorial(a[2], phase_of(a[1] - a[0])));
}

GateMatrix ecr(Angles) {
  const Entry re = kRootHalf, im = kI * kRootHalf;
  return matrix({k0, re, k0, im,   //
                 re, k0, -im, k0,  //
                 k0, im, k0, re,   //
                 -im, k0, re, k0});
}

constexpr bool kRotation = true;

// Names, parameters, controls, targets, matrix.
constexpr auto kGates = std::to_array<StandardGate>({
    {"gphase", 1, 0, 0, gphase, kRotation},
    {"id i", 0, 0, 1, id},
    {"u0", 1, 0, 1, id},
    {"x", 0, 0, 1, x},
    {"y", 0, 0, 1, y},
    {"z", 0, 0, 1, z},
    {"h", 0, 0, 1, h},
    {"s", 0, 0, 1, s},
    {"sdg si", 0, 0, 1, sdg},
    {"t", 0, 0, 1, t},
    {"tdg ti", 0, 0, 1, tdg},
    {"sx v", 0, 0, 1, sx},
    {"sxdg vi", 0, 0, 1, sxdg},
    {"p u1 phase phaseshift", 1, 0, 1, p, kRotation},
    {"rx", 1, 0, 1, rx, kRotation},
    {"ry", 1, 0, 1, ry, kRotation},
    {"rz", 1, 0, 1, rz, kRotation},
    {"r prx", 2, 0, 1, r},
    {"u2", 2, 0, 1, u2},
    {"u u3 U", 3, 0, 1, u3},
    {"gpi", 1, 0, 1, gpi},
    {"gpi2", 1, 0, 1, gpi2},
    {"cx CX cnot", 0, 1, 1, x},
    {"cy", 0, 1, 1, y},
    {"cz", 0, 1, 1, z},
    {"ch", 0, 1, 1, h},
    {"cs", 0, 1, 1, s},
    {"csdg", 0, 1, 1, sdg},
    {"csx cv", 0, 1, 1, sx},
    {"cp cu1 cphase cphaseshift", 1, 1, 1, p, kRotation},
    {"cphaseshift00", 1, 0, 2, p00, kRotation},
    {"cphaseshift01", 1, 0, 2, p01, kRotation},
    {"cphaseshift10", 1, 1, 1, p_of_zero, kRotation},
    {"crx", 1, 1, 1, rx, kRotation},
    {"cry", 1, 1, 1, ry, kRotation},
    {"crz", 1, 1, 1, rz, kRotation},
    {"cu3", 3, 1, 1, u3},
    {"cu", 4, 1, 1, u4},
    {"swap", 0, 0, 2, swap},
    {"iswap", 0, 0, 2, iswap},
    {"pswap", 1, 0, 2, pswap},
    {"ecr", 0, 0, 2, ecr},
    {"rxx xx", 1, 0, 2, rxx, kRotation},
    {"ryy yy", 1, 0, 2, ryy, kRotation},
    {"rzz zz", 1, 0, 2, rzz, kRotation},
    {"rzx", 1, 0, 2, rzx, kRotation},
    {"xy", 1, 0, 2, xy, kRotation},
    {"ms", 3, 0, 2, ms},
    {"ccx ccnot", 0, 2, 1, x},
    {"ccz", 0, 2, 1, z},
    {"cswap", 0, 1, 2, swap},
    {"rccx", 0, 1, 2, rccx},
    {"c3x", 0, 3, 1, x},
    {"c3sqrtx", 0, 3, 1, sx},
    {"rc3x", 0, 2, 2, rc3x},
    {"c4x", 0, 4, 1, x},
});

}  // namespace

std::span<const StandardGate> standard_gates() {
  return kGates;
}

std::vector<std::string_view> names_of(const StandardGate& gate) {
  std::vector<std::string_view> names;
  for (size_t start = 0; start < gate.names.size(); start += names.back().size() + 1) {
    names.push_back(gate.names.substr(start, gate.names.find(' ', start) - start));
  }
  return names;
}

const StandardGate* find_standard_gate(std::string_view name) {
  for (const StandardGate& gate : kGates) {
    if (gate.names.find(name) == std::string_view::npos) continue;
    if (std::ranges::count(names_of(gate), name) != 0) return &gate;
  }
  return nullptr;
}

}  // namespace ketseal
