#pragma once

#include <string>
#include <string_view>

#include "conformance/batches.h"

// Makes the vectors of frames and temper op-logs. The verifier gives their answers.
namespace ketseal::testing {

// Each gives the text of its group's file.
std::string frames_vectors();
std::string temper_vectors();

// With its line feed. `request` is empty for temper. `details` are the answer's fields after its digest.
std::string batch_line(const conformance::BatchCase& vector, std::string_view request,
                       std::string_view details);

}  // namespace ketseal::testing
