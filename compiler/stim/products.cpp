#include "compiler/stim/products.h"

#include <algorithm>

namespace ketseal::stim {
namespace {

// The power of i in a * b, such as 1 for X * Y = iZ.
unsigned phase_of_product(Pauli a, Pauli b) {
  if (a == Pauli::i || b == Pauli::i || a == b) return 0;
  const Pauli next = a == Pauli::x ? Pauli::y : a == Pauli::y ? Pauli::z : Pauli::x;
  return b == next ? 1 : 3;
}

}  // namespace

void Products::lower(const Instruction& instruction) {
  const Gate& gate = *instruction.gate;
  const Syntax syntax = syntax_of(gate);
  const Pauli basis =
      syntax.targets == kQubit ? pauli_named(gate.recipe.empty() ? 'I' : gate.recipe[0]) : Pauli::i;
  for (std::span<const Target> rest = instruction.targets; !rest.empty();) {
    size_t size = syntax.pairs ? 2 : 1;
    while (size < rest.size() && rest[size].joined) ++size;
    const std::span<const Target> product = rest.first(size);
    rest = rest.subspan(size);

    factors_.clear();
    const bool negative = gate.kind == Kind::pad ? product[0].value == 1 : multiply(product, basis);
    const auto in_run = [this](const Factor& factor) { return run_.holds(factor.qubit); };
    if (factors_.empty() || std::ranges::any_of(factors_, in_run)) flush(instruction);
    if (!factors_.empty()) {
      gather(negative);
    } else if (gate.kind != Kind::phase_product) {
      builder_.add(frames::Kind::pad, {}, 1);
      if (negative) negative_.push_back(0);
      finish_records(instruction, 1);
    }
  }
  flush(instruction);
}

bool Products::multiply(std::span<const Target> targets, Pauli basis) {
  unsigned phase = 0;
  for (const Target& target : targets) {
    factors_.push_back({builder_.qubit(target), target.kind == kPauli ? target.pauli : basis});
    phase += target.inverted ? 2 : 0;
  }
  if (factors_.size() > 1) std::ranges::stable_sort(factors_, {}, &Factor::qubit);
  size_t kept = 0;
  for (const Factor factor : factors_) {
    if (kept == 0 || factors_[kept - 1].qubit != factor.qubit) {
      factors_[kept++] = factor;
      continue;
    }
    Pauli& pauli = factors_[kept - 1].pauli;
    phase += phase_of_product(pauli, factor.pauli);
    pauli = static_cast<Pauli>(static_cast<unsigned>(pauli) ^ static_cast<unsigned>(factor.pauli));
    if (pauli == Pauli::i) --kept;
  }
  factors_.resize(kept);
  if (phase % 2 != 0) {
    throw parser_.error(targets[0].offset,
                        "this product is not Hermitian: its factors multiply to i times a Pauli string");
  }
  return phase % 4 == 2;
}

void Products::gather(bool negative) {
  const uint32_t pivot = factors_[0].qubit;
  if (negative) negative_.push_back(static_cast<uint32_t>(pivots_.size()));
  pivots_.push_back(pivot);
  for (const Factor& factor : factors_) {
    run_.add(factor.qubit);
    if (factor.pauli == Pauli::x) xs_.push_back(factor.qubit);
    if (factor.pauli == Pauli::y) ys_.push_back(factor.qubit);
    if (factor.qubit != pivot) pairs_.insert(pairs_.end(), {factor.qubit, pivot});
  }
}

void Products::flush(const Instruction& instruction) {
  if (pivots_.empty()) return;
  const Kind kind = instruction.gate->kind;
  if (kind != Kind::reset) {
    builder_.apply("Z0 S0 H0", ys_);
    builder_.apply("H0", xs_);
    builder_.apply("CX", pairs_, 2);
  }
  if (kind == Kind::phase_product) {
    // The phase gate of -P is that of P, times P.
    for (uint32_t& place : negative_) place = pivots_[place];
    builder_.apply(instruction.gate->recipe, pivots_);
    builder_.apply("Z0", negative_);
  } else if (kind != Kind::reset) {
    builder_.extend(frames::Kind::measure, pivots_);
    finish_records(instruction, pivots_.size());
  }
  if (kind == Kind::reset || kind == Kind::measure_reset) builder_.extend(frames::Kind::reset, pivots_);
  builder_.apply("CX", pairs_, 2);
  builder_.apply("H0", xs_);
  builder_.apply("H0 S0", ys_);

  for (Targets* list : {&xs_, &ys_, &pairs_, &pivots_, &negative_}) list->clear();
  run_.clear();
}

// Gives the latest records their signs and their noise.
void Products::finish_records(const Instruction& instruction, size_t count) {
  const auto latest = static_cast<uint32_t>(count);
  for (uint32_t& place : negative_) place = latest - place;
  builder_.extend(frames::Kind::invert, negative_);
  negative_.clear();

  if (instruction.arguments.empty() || instruction.arguments[0] == 0) return;
  Targets lookbacks(count);
  for (uint32_t place = 0; place < latest; ++place) lookbacks[place] = latest - place;
  builder_.extend(frames::Kind::noise, lookbacks,
                  builder_.channel(frames::chance_channel(instruction.arguments[0])));
}

}  // namespace ketseal::stim
