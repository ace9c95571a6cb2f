#include "tests/conformance/batch_vectors.h"

#include <fmt/core.h>

#include "support/json.h"

namespace ketseal::testing {

std::string batch_line(const conformance::BatchCase& vector, std::string_view request,
                       std::string_view details) {
  const auto [seed, first, count] = vector.batch;
  return fmt::format(R"({{"name":"{}/{}","catches":{},"oplog":{},{})"
                     R"("batch":{{"seed":"{}","first":"{}","count":"{}"}},"answer":{{"{}":"{}",{}}}}})"
                     "\n",
                     vector.kind(), vector.name, json_quote(vector.catches),
                     json_quote(conformance::text_of(vector.work)),
                     request.empty() ? "" : fmt::format(R"("request":{},)", request), seed, first, count,
                     request.empty() ? "state_digest" : "shots_digest",
                     conformance::replayed_root(vector.work, vector.batch), details);
}

}  // namespace ketseal::testing
