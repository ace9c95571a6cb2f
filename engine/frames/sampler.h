#pragma once

namespace ketseal::frames {

struct Job {};

class Sampler {
 public:
  virtual ~Sampler() = default;
};

}  // namespace ketseal::frames
