#pragma once

namespace ketseal::temper {

struct Job {};

class Replicas {
 public:
  virtual ~Replicas() = default;
};

}  // namespace ketseal::temper
