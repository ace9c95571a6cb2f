#include "oplog/job.h"

#include <fmt/core.h>

#include "oplog/limits.h"
#include "support/error.h"

namespace ketseal {

void validate(const Request& request, const Oplog& log) {
  if (request.shots > limits::kShots) {
    throw Error(ErrorKind::limit,
                fmt::format("{} shots are past the limit of {}", request.shots, limits::kShots));
  }
  if (request.likely > limits::kLikelyOutcomes) {
    throw Error(ErrorKind::limit, fmt::format("{} likely outcomes are past the limit of {}", request.likely,
                                              limits::kLikelyOutcomes));
  }
  if (request.memory && request.shots == 0) throw Error(ErrorKind::usage, "listing each shot needs shots");
  if (is_dynamic(log)) {
    if (request.likely > 0)
      throw Error(
          ErrorKind::usage,
          "only a static circuit has exact likely outcomes; sample this dynamic one with shots instead");
    if (!request.observables.empty() && request.shots == 0) {
      throw Error(ErrorKind::usage,
                  "an observable on a dynamic circuit is a mean over shots, and needs some");
    }
  }
  for (const std::string& index : request.amplitudes) oplog_index(log.header, index);
  for (const Observable& observable : request.observables) {
    for (const PauliTerm& term : observable.terms) place(term, log.header);
  }
}

Error no_weight_error() {
  return {ErrorKind::input, "every amplitude is 0, so the state cannot be measured"};
}

}  // namespace ketseal
