#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// The cases of specs/probe.md. A device answers them through the code that its gates call.
namespace ketseal {

enum class Routine {
  mul_wide,     // a * b, for 32-bit a and b.
  fx64,         // floor((a * b + 2^29) / 2^30), for 32-bit a and b.
  fx64_fused,   // fx64 by one fused multiply-add, for |a| < 2^29 and a 32-bit b that is odd or a multiple of
                // 2^30.
  fx128,        // floor((a * b + 2^61) / 2^62), for 64-bit a and b.
  fx64_single,  // fx64 in floats, for |a| < 2^22 and a short b (oplog/short_entries.h).
};

std::string_view name_of(Routine routine);
// Throws an input error for an unknown name.
Routine routine_named(std::string_view name);

struct Operands {
  int64_t a = 0;  // Stands where an amplitude's part does.
  int64_t b = 0;  // Stands where a matrix entry's part does.
};

// All pairs of the routine's edge values, then `seeded_cases` over its whole domain.
struct ProbeRecipe {
  Routine routine = Routine::mul_wide;
  uint64_t seed = 0;
  uint64_t seeded_cases = 0;
};

uint64_t case_count(const ProbeRecipe& recipe);
std::vector<Operands> probe_cases(const ProbeRecipe& recipe, uint64_t first, uint64_t count);

}  // namespace ketseal
