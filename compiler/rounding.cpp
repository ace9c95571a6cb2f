#include "compiler/rounding.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "compiler/lowering.h"
#include "compiler/matrix.h"
#include "oplog/short_entries.h"

namespace ketseal {
namespace {

// A shear is a rotation that has not been multiplied by its cosine, so it stretches the state. An earlier
// gate, the payer, shrinks the state by as much in advance: never to less than a quarter, for precision's
// sake.
constexpr double kMostPrepaidGain = 4.000001;

// From this size on, most parts of a spread-out state are small enough for floats, and there the rounding of
// amplitudes outweighs that of short entries.
constexpr uint32_t kShortEntryQubits = 20;

// Just above that size, a state of norm 1 still has many parts that are too large. Halving it leaves the
// error below that of 24 qubits.
double ceiling_for(const Header& header) {
  return header.width == 32 && header.qubits >= kShortEntryQubits && header.qubits < kShortEntryQubits + 3
             ? 0.5
             : 1;
}

bool can_pay(const Piece& piece) {
  return piece.controls.empty() && !is_flip(piece.entries);
}

class Rounder {
 public:
  explicit Rounder(const Header& header)
      : one_(header.one()),
        grain_(header.width == 64                  ? 0
               : header.qubits < kShortEntryQubits ? 1
                                                   : 1 << kShortZeros),
        reach_(header.width == 64 ? 0x1p-51 : value(grain_) / 2) {}

  // At width 32 an entry is whole or an odd number of grains, which lets the CPU multiply by one fused
  // multiply-add.
  int64_t part(double value) const {
    const double size_in_ones = std::abs(value);
    int64_t size = static_cast<int64_t>(size_in_ones * static_cast<double>(one_));
    if (grain_ != 0) size = (size & -grain_) | grain_;
    if (size_in_ones < reach_) size = 0;
    if (std::abs(size_in_ones - 1) < reach_) size = one_;
    return value < 0 ? -size : size;
  }

  double value(int64_t part) const { return static_cast<double>(part) / static_cast<double>(one_); }

  // Makes the gate whose entries are the piece's times `scale`. Its error is measured against the piece times
  // `gain`.
  Gate gate(Piece& piece, double scale, double gain) {
    Gate gate{std::move(piece.targets), std::move(piece.controls), std::move(piece.selectors)};
    gate.entries.reserve(piece.entries.size());
    const size_t cells = gate.side() * gate.side();
    double worst = 0, squares = 0;
    for (const Complex& entry : piece.entries) {
      const Fixed rounded{part(entry.real() * scale), part(entry.imag() * scale)};
      gate.entries.push_back(rounded);
      squares += squared_size(Complex(value(rounded.re), value(rounded.im)) - entry * gain);
      if ((gate.entries.size() & (cells - 1)) == 0) worst = std::max(worst, std::exchange(squares, 0));
    }
    if (worst > 0 || gain != 1) error_ += std::sqrt(worst) / gain + product_error(2);
    return gate;
  }

  double error() const { return error_; }

 private:
  int64_t one_;
  int64_t grain_;
  double reach_;
  double error_ = 0;
};

// The first gate works on the smallest state, so it takes the phase if it can.
void place_phase(Segment& segment) {
  if (segment.phase == 1.0) return;
  if (segment.pieces.empty() || !segment.pieces.front().controls.empty()) {
    segment.pieces.insert(segment.pieces.begin(), Piece{.entries = {1}});
  }
  Piece& first = segment.pieces.front();
  first.kind = Piece::Kind::general;
  for (Complex& entry : first.entries) entry = times(entry, segment.phase);
  segment.error += product_error(2);
}

struct Scaling {
  double scale = 1;  // Of the entries.
  double gain = 1;   // Of the rounded gate. The product over a segment is 1.
};

// Each payer has paid for its own shears, which so end at a norm of 1. This has them end at `ceiling`
// instead, for as long as later shears can make up for it.
void lower_norm(std::span<Scaling* const> payers, double ceiling) {
  std::vector<double> least(payers.size() + 1, 1);  // From which all that follows can reach 1.
  for (size_t k = payers.size(); k-- > 0;) least[k] = least[k + 1] * payers[k]->gain;
  double norm = 1;
  for (size_t k = 0; k < payers.size(); ++k) {
    const double own = payers[k]->gain, paid = std::min(norm, std::max(ceiling * own, least[k]));
    payers[k]->scale = payers[k]->gain = paid / norm;
    norm = paid / own;
  }
}

std::vector<Scaling> plan_shears(const std::vector<Piece>& pieces, const Rounder& rounder, double ceiling) {
  std::vector<Scaling> scalings(pieces.size());
  std::vector<Scaling*> payers;
  Scaling* payer = nullptr;
  for (size_t k = 0; k < pieces.size(); ++k) {
    if (pieces[k].kind == Piece::Kind::rotation && payer != nullptr) {
      const std::vector<Complex>& entries = pieces[k].entries;
      const size_t unit = entries[0] == entries[3] ? 0 : 1;
      const double scale = 1 / entries[unit].real(),
                   t = rounder.value(rounder.part(entries[1 - unit].real() * scale));
      if (const double gain = std::sqrt(1 + t * t); gain <= kMostPrepaidGain * payer->gain) {
        scalings[k] = {scale, gain};
        payer->scale = payer->gain /= gain;
        continue;
      }
    }
    if (can_pay(pieces[k])) payer = payers.emplace_back(&scalings[k]);
  }
  if (ceiling < 1) lower_norm(payers, ceiling);
  return scalings;
}

}  // namespace

double round_segment(Segment segment, const Header& header, std::vector<Op>& ops) {
  place_phase(segment);
  Rounder rounder(header);
  const std::vector<Scaling> scalings = plan_shears(segment.pieces, rounder, ceiling_for(header));
  for (size_t k = 0; k < scalings.size(); ++k) {
    ops.emplace_back(rounder.gate(segment.pieces[k], scalings[k].scale, scalings[k].gain));
    segment.pieces[k] = {};
  }
  return segment.error + rounder.error();
}

}  // namespace ketseal
