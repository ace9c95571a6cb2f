#include "oplog/bound.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/bits.h"
#include "support/rounding_mode.h"

namespace ketseal {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::max();

// Bounds on how much an op stretches a vector, and on the norm of what its rounding adds.
struct Effect {
  double most = 1;
  double least = 1;
  double rounding = 0;
};

double round_down(double value) {
  return std::nextafter(value, 0.0);
}

// Gershgorin's bounds on the eigenvalues of M†M, over all of the gate's matrices.
Effect gains(const Gate& gate, uint32_t fraction_bits) {
  double most = 0, least = kNoBound;
  for (size_t matrix = 0; matrix < gate.matrices(); ++matrix) {
    for (size_t i = 0; i < gate.side(); ++i) {
      double centre = 0, radius = 0;
      for (size_t j = 0; j < gate.side(); ++j) {
        double re = 0, im = 0;
        for (size_t k = 0; k < gate.side(); ++k) {
          const Fixed &a = gate.at(matrix, k, i), &b = gate.at(matrix, k, j);
          const auto a_re = static_cast<double>(a.re), a_im = static_cast<double>(a.im);
          const auto b_re = static_cast<double>(b.re), b_im = static_cast<double>(b.im);
          re += a_re * b_re + a_im * b_im;
          im += a_re * b_im - a_im * b_re;
        }
        if (i == j) {
          centre = re;
        } else {
          radius += std::sqrt(re * re + im * im);
        }
      }
      most = std::max(most, centre + radius);
      least = std::min(least, centre - radius);
    }
  }
  const double slack = most * 0x1p-46;  // Covers the floating-point error above.
  const double unit = 1.0 / static_cast<double>(bit(fraction_bits));
  Effect effect{round_up(std::sqrt(most + slack)) * unit,
                round_down(std::sqrt(std::max(least - slack, 0.0))) * unit};
  if (!gate.controls.empty()) effect = {std::max(effect.most, 1.0), std::min(effect.least, 1.0)};
  return effect;
}

// The most products that round, in one part of one output. A product with a whole number is exact.
unsigned rounded_products(const Gate& gate, int64_t one) {
  unsigned most = 0;
  for (size_t row = 0; row < gate.entries.size(); row += gate.side()) {
    unsigned products = 0;
    for (size_t k = row; k < row + gate.side(); ++k) {
      for (const int64_t part : {gate.entries[k].re, gate.entries[k].im}) products += (part & (one - 1)) != 0;
    }
    most = std::max(most, products);
  }
  return most;
}

// Amplitudes are 0, and so cannot round, unless their index lies within `live`.
Effect effect_of(const Gate& gate, const Header& header, uint64_t live) {
  Effect effect = gains(gate, header.fraction_bits());
  const auto amplitudes = static_cast<double>(bit(count_bits(live & ~mask_of(gate.controls))));
  effect.rounding = round_up(rounded_products(gate, header.one()) * round_up(std::sqrt(amplitudes / 2))) /
                    static_cast<double>(header.one());
  return effect;
}

Effect followed_by(const Effect& first, const Effect& second) {
  return {round_up(first.most * second.most), round_down(first.least * second.least),
          round_up(round_up(first.rounding * second.most) + second.rounding)};
}

double static_bound(const Oplog& log) {
  Effect total;
  uint64_t live = 0;
  for (const Op& op : log.ops) {
    if (const auto* gate = std::get_if<Gate>(&op)) {
      live |= mask_of(gate->targets);
      total = followed_by(total, effect_of(*gate, log.header, live));
      if (total.rounding >= kNoBound) return kNoBound;
    }
  }
  return total.rounding;
}

// How far a row of gates is from a unitary, relative to a state whose norm is at least 1/4.
double relative_error(const Effect& row) {
  const double defect = round_up(std::max({row.most - 1, 1 - row.least, 0.0}));
  return std::min(round_up(4 * row.rounding + defect), 1.0);
}

double dynamic_bound(const Oplog& log) {
  PathCost path;
  Effect row;
  for (const Op& op : log.ops) {
    if (const auto* gate = std::get_if<Gate>(&op)) {
      row = followed_by(row, effect_of(*gate, log.header, low_bits(log.header.qubits)));
      if (row.most >= kNoBound || row.rounding >= kNoBound) return 1;
    } else {
      path.add(relative_error(row));
      path.pass(op);
      row = {};
    }
  }
  path.add(relative_error(row));
  path.add(0x1p-90);  // Draws have 128 bits, and a shot makes at most 2^32.
  return path.total() <= 0.5 ? path.total() : 1;
}

}  // namespace

double round_up(double value) {
  return value == 0 ? 0 : std::nextafter(value, std::numeric_limits<double>::infinity());
}

void PathCost::add(double cost) {
  if (cost != 0) blocks_.back().cost = round_up(blocks_.back().cost + cost);
}

void PathCost::pass(const Op& op) {
  if (std::holds_alternative<If>(op)) {
    blocks_.emplace_back();
  } else if (const auto* loop = std::get_if<Loop>(&op)) {
    blocks_.push_back({.repeats = static_cast<double>(loop->limit)});
  } else if (std::holds_alternative<Else>(op)) {
    std::swap(blocks_.back().cost, blocks_.back().other_branch);
  } else if (std::holds_alternative<End>(op)) {
    const Block block = blocks_.back();
    blocks_.pop_back();
    add(round_up(std::max(block.cost, block.other_branch) * block.repeats));
  }
}

double rounding_bound(const Oplog& log) {
  const RoundToNearest nearest;
  return is_dynamic(log) ? dynamic_bound(log) : static_bound(log);
}

double total_bound(double rounding, double translation) {
  const RoundToNearest nearest;
  return translation == 0 ? rounding : std::min(round_up(rounding + translation), kNoBound);
}

}  // namespace ketseal
