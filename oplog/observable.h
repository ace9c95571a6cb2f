#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oplog/oplog.h"
#include "support/wide.h"

namespace ketseal {

struct PauliFactor {
  char axis = 'Z';     // X, Y or Z.
  uint32_t qubit = 0;  // A source qubit.
};

struct PauliTerm {
  double coefficient = 1;
  std::vector<PauliFactor> factors;  // No qubit stands twice; none at all is the identity.
};

struct Observable {
  std::vector<PauliTerm> terms;
};

// Reads a sum such as "0.5*Z0*Z1 - X2". Errors have their position in `name`.
Observable parse_observable(std::string_view text, const std::string& name);
// One line that parses back to the same terms and bits.
std::string to_text(const Observable& observable);

// The operator i^|flips & signs| X^flips Z^signs on op-log qubits. Its term sum over a state a is the integer
// sum over i of Re(conj(a[i ^ flips]) * i^|flips & signs| * (-1)^|i & signs| * a[i]).
struct PauliString {
  uint64_t flips = 0;
  uint64_t signs = 0;
};

// Nothing if the term flips an idle qubit, so that its sum is 0. Throws if it names no source qubit.
std::optional<PauliString> place(const PauliTerm& term, const Header& header);

// What a run knows of an observable, as exact integers.
struct Expectation {
  // Of a static op-log: each term's sum.
  std::vector<Wide> term_sums;
  // Of a dynamic one: the sum over shots of the value in fixed point, and of its square.
  Wide sum;
  Wide sum_of_squares;
};

// Adds `shots` shots that all ended in a state with these term sums and this weight. Order does not matter.
void add_shots(Expectation& expectation, const Observable& observable, std::span<const Wide> term_sums,
               const Wide& weight, uint64_t shots);

struct Estimate {
  double value = 0;
  double bound = 0;                      // On the distance from the ideal value, sampling error aside.
  std::optional<double> standard_error;  // Of a mean over shots.
};

Estimate static_estimate(const Observable& observable, const Expectation& expectation, const Wide& weight,
                         uint32_t width, double error_bound);
Estimate dynamic_estimate(const Observable& observable, const Expectation& expectation, uint64_t shots,
                          double error_bound);

}  // namespace ketseal
