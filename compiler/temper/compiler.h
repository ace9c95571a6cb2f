#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/source.h"
#include "oplog/temper/oplog.h"

namespace ketseal::temper {

constexpr uint32_t kDefaultPeriod = 5;

// An Edwards-Anderson model, and how to temper it.
struct Model {
  Lattice lattice;
  std::optional<Source> couplings;        // With none, each sample draws its own.
  std::optional<uint64_t> disorder_seed;  // For those draws; by default the run's seed.
  Field field;
  std::vector<double> betas;  // Rising. Each stands for its shortest decimal.
  uint32_t sweeps = 0;
  std::optional<uint32_t> warmup;  // By default half of the sweeps.
  uint32_t period = kDefaultPeriod;
};

// One model gives one op-log on every machine. Throws a usage error, or an input error in the couplings.
Oplog compile(const Model& model);

// These throw a usage error.
Lattice parse_lattice(std::string_view text);  // Such as "4x4x6".
Field parse_field(std::string_view text);      // Such as "0.25" or "-1/3".
// Such as "0.1,0.5", or "0.5:1.2:8" for eight even steps with both ends, rounded to six digits.
std::vector<double> parse_betas(std::string_view text);

}  // namespace ketseal::temper
