#include <doctest/doctest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "support/files.h"
#include "tests/conformance/batch_vectors.h"
#include "tests/conformance/generator.h"

namespace ketseal::testing {
namespace {

std::string circuit_vectors(void (*add)(Vectors&, uint32_t)) {
  Vectors made;
  for (const uint32_t width : {32, 64}) add(made, width);
  std::string text;
  for (const conformance::Case& vector : made) text += to_line(vector) + "\n";
  return text;
}

TEST_CASE("the vectors are current") {
  const std::map<std::string, std::string> groups = {
      {"arithmetic", circuit_vectors(add_arithmetic)}, {"control", circuit_vectors(add_control)},
      {"draws", circuit_vectors(add_draws)},           {"frames", frames_vectors()},
      {"overflow", circuit_vectors(add_overflows)},    {"reader", circuit_vectors(add_malformed)},
      {"shapes", circuit_vectors(add_shapes)},         {"temper", temper_vectors()}};
  std::string all;
  for (const auto& group : groups) {
    all += group.second;
    if (std::getenv("KETSEAL_WRITE_VECTORS") == nullptr) continue;
    write_files({{KETSEAL_SOURCE_DIR "/specs/vectors/" + group.first + ".jsonl",
                  [&](const Sink& sink) { sink(group.second); }}},
                Overwrite::always);
  }
  std::string embedded;
  for (const std::string_view line : conformance::kVectorLines) {
    if (!line.empty()) embedded.append(line).append("\n");
  }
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
  for (const conformance::BatchCase& vector : conformance::batch_vectors())
    CHECK(names.insert(vector.name).second);
  CHECK(names.size() > 150);
}

}  // namespace
}  // namespace ketseal::testing
