#include <doctest/doctest.h>

#include <cstdlib>
#include <set>

#include "support/files.h"
#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

TEST_CASE("the vectors are current") {
  const std::initializer_list<std::pair<std::string, void (*)(Vectors&, uint32_t)>> groups = {
      {"arithmetic", add_arithmetic}, {"control", add_control},  {"draws", add_draws},
      {"overflow", add_overflows},    {"reader", add_malformed}, {"shapes", add_shapes}};
  std::string all;
  for (const auto& [group, add] : groups) {
    Vectors made;
    for (const uint32_t width : {32, 64}) add(made, width);
    std::string text;
    for (const conformance::Case& vector : made) text += to_line(vector) + "\n";
    all += text;
    if (std::getenv("KETSEAL_WRITE_VECTORS") == nullptr) continue;
    write_files(
        {{KETSEAL_SOURCE_DIR "/specs/vectors/" + group + ".jsonl", [&](const Sink& sink) { sink(text); }}},
        Overwrite::always);
  }
  std::string embedded;
  for (const conformance::Case& vector : conformance::vectors()) embedded += to_line(vector) + "\n";
  const bool current = embedded == all;
  CHECK_MESSAGE(current, "run this test with KETSEAL_WRITE_VECTORS=1, and build again");
}

TEST_CASE("each vector has a name of its own, and the reader refuses all of its group but one") {
  std::set<std::string> names;
  for (const conformance::Case& vector : conformance::vectors()) {
    INFO(vector.name);
    CHECK(names.insert(vector.name).second);
    CHECK(vector.log.has_value() == (vector.group() != "reader" || vector.name == "reader/as-saved"));
  }
  CHECK(names.size() > 150);
}

}  // namespace
}  // namespace ketseal::testing
