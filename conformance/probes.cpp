#include "conformance/probes.h"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/subjects.h"
#include "support/error.h"
#include "verifier/replay.h"

namespace ketseal::conformance {

std::vector<Routine> routines_of(const Device& device) {
  std::vector<Routine> routines = device.routines(32);
  for (const Routine routine : device.routines(64)) {
    if (std::ranges::count(routines, routine) == 0) routines.push_back(routine);
  }
  return routines;
}

CheckedProbe check_probe(Device& device, const ProbeRecipe& recipe) {
  CheckedProbe checked;
  const auto answer = [&](Routine routine, std::span<const Operands> cases) {
    std::vector<Int128> answers = device.answer(routine, cases);
    const std::vector<Int128> truths = verifier::answer(routine, cases);
    const auto [given, truth] = std::ranges::mismatch(answers, truths);
    if (given == answers.end()) return answers;
    const auto [a, b] = cases[static_cast<size_t>(given - answers.begin())];
    checked.suspect = Oplog{plain_header(0, routine == Routine::fx128 ? 64 : 32),
                            {Gate{.entries = {{a, 0}}}, Gate{.entries = {{b, 0}}}}};
    throw Error(ErrorKind::check,
                fmt::format("{}({}, {}) is {} on the device, but {} on the reference", name_of(routine), a, b,
                            to_decimal(*given), to_decimal(*truth)));
  };
  try {
    checked.result = run_probe(recipe, answer);
  } catch (const Error& error) {
    if (error.kind != ErrorKind::check && !is_guard(error)) throw;
    checked.wrong = error.what();
  }
  return checked;
}

}  // namespace ketseal::conformance
