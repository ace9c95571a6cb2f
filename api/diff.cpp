#include "api/diff.h"

#include <fmt/core.h>

#include "api/certify.h"
#include "api/seed.h"
#include "conformance/parting.h"
#include "conformance/subjects.h"
#include "support/error.h"
#include "support/json.h"

namespace ketseal {
namespace {

using conformance::Runner;

conformance::OpenDevice in_setting(const DeviceOptions& options, const std::string& name, const Oplog& log) {
  std::string known;
  for (const conformance::Setting& setting : target_for(options).settings) {
    known += (known.empty() ? "" : ", ") + setting.name;
    if (setting.name != name) continue;
    if (log.header.qubits <= setting.most_qubits) return setting.open;
    throw Error(ErrorKind::limit, fmt::format("{} qubits are past the limit of {} in the setting {}",
                                              log.header.qubits, setting.most_qubits, name));
  }
  throw Error(ErrorKind::usage,
              fmt::format("found the setting {}, expected one of {}", quote_briefly(name), known));
}

}  // namespace

Diff diff(const Program& program, const Request& request, const conformance::Subject& first,
          const std::string& first_name, const conformance::Subject& second, const std::string& second_name) {
  Diff found;
  const auto noting_faults = [&](const Oplog& log, const Request& asked, conformance::Detail detail) {
    conformance::Answer answer = first(log, asked, detail);
    if (!answer.fault.empty()) found.message = "both give " + outcome_of(answer);
    return answer;
  };
  found.difference = conformance::find_parting(noting_faults, second, program.log, request);
  if (seed_matters(program.log, request)) found.seed = request.seed;
  if (!found.difference) return found;
  found.message = describe(*found.difference, first_name, second_name);
  if (const auto& op = found.difference->op; op && *op < program.lines.size() && program.lines[*op] != 0) {
    found.line = program.lines[*op];
    found.message = fmt::format("{}:{}: {}", program.path.string(), *found.line, found.message);
  }
  return found;
}

Diff diff(const Program& program, const DiffOptions& options, const Monitor& monitor) {
  if (options.shots > kDiffShots)
    throw Error(ErrorKind::limit,
                fmt::format("{} shots are past the limit of {}", options.shots, kDiffShots));
  const Oplog& log = program.log;
  const unsigned threads = host_threads(options.device);
  const auto opener = [&](const DeviceOptions& device) -> conformance::OpenDevice {
    return [&, device] { return open_device(device, log, monitor); };
  };
  Runner first(options.setting ? in_setting(options.device, *options.setting, log) : opener(options.device),
               threads);
  Runner other(opener({.device = options.against.value_or(""), .threads = threads}), threads);
  const DeviceInfo info = first.device().info();
  const auto against = options.against ? std::optional(other.device().info()) : std::nullopt;

  const Request request =
      conformance::suite_request(log, options.seed ? *options.seed : fresh_seed(), options.shots);
  Diff found = diff(program, request, std::ref(first), info.id,
                    against ? conformance::Subject(std::ref(other)) : conformance::reference(threads),
                    against ? against->id : "the reference");
  found.device = info;
  found.against = against;
  return found;
}

}  // namespace ketseal
