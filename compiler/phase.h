#pragma once

#include "compiler/circuit.h"
#include "compiler/real.h"

namespace ketseal {

// A complex number and a bound on its distance from the ideal one.
struct Approximation {
  Complex value;
  double error = 0;
};

// exp(i * angle). Within 2^-53 turns of a right angle, as pi/2 printed from a double is, the value is
// exactly 1, i, -1 or -i and the difference goes into the error.
Approximation phase_of(const Real& angle);

}  // namespace ketseal
