#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "certs/run_statement.h"

// What a run claims, in forms for people to look at. Nothing here trusts the claims, or checks them.
namespace ketseal::verifier {

constexpr size_t kHistogramBars = 16;

// The commonest outcomes.
struct Histogram {
  struct Bar {
    std::string key;
    double share = 0;    // From 0 to 1, whatever the certificate says.
    uint64_t shots = 0;  // 0 if the share is a probability.
  };

  std::vector<Bar> bars;  // By rising key.
  uint64_t omitted = 0;   // Listed outcomes that have no bar.
};

// From the counts if the certificate lists them, and otherwise from the likely outcomes.
Histogram histogram_of(const RunStatement& statement);

// The value of observable number `k`; NaN if the sums do not fit it.
double expectation_of(const RunStatement& statement, size_t k);

}  // namespace ketseal::verifier
