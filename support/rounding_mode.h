#pragma once

#include <cfenv>

namespace ketseal {

// Op-logs and bounds are specified in doubles that round to nearest, but a program that calls us may have
// left its thread rounding another way.
class RoundToNearest {
 public:
  RoundToNearest() { std::fesetround(FE_TONEAREST); }
  RoundToNearest(const RoundToNearest&) = delete;
  RoundToNearest& operator=(const RoundToNearest&) = delete;
  ~RoundToNearest() { std::fesetround(before_); }

 private:
  int before_ = std::fegetround();
};

}  // namespace ketseal
