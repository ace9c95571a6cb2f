#include "api/signer.h"

#include <fmt/core.h>

#include "api/outputs.h"
#include "api/seed.h"
#include "certs/envelope.h"
#include "certs/sha256.h"
#include "engine/engine.h"
#include "oplog/writer.h"
#include "support/error.h"
#include "verifier/replay.h"

namespace ketseal {
namespace {

constexpr uint64_t kSeededProbeCases = uint64_t{1} << 14;
static_assert(kSeededProbeCases >= kRunProbeCases);

SourceRecord record_source(std::string_view text, const CompileOptions& options, std::string name) {
  return {.name = std::move(name),
          .digest = to_hex(Sha256().add(text).finish()),
          .release = std::string(kCompilerRelease),
          .width = options.width,
          .tolerance = options.tolerance,
          .max_trips = options.max_trips,
          .parameters = options.parameters,
          .fuse = options.fuse};
}

}  // namespace

Signer::Signer(const Program& program, const Signing& signing)
    : program_(program),
      key_(load_private_key(signing.key)),
      oplog_path_(with_suffix(signing.base, ".oplog")),
      source_path_(with_suffix(signing.base, ".qasm")) {
  // An input that already has the name of its copy stays as it is.
  if (program.source || !same_file(program.path, oplog_path_)) {
    files_.push_back({oplog_path_, [&program](const Sink& sink) { write_oplog(program.log, sink); }});
  }
  if (program.source && !same_file(program.path, source_path_)) {
    files_.push_back({source_path_, [&text = *program.source](const Sink& sink) { sink(text); }});
  }
  files_.push_back({with_suffix(signing.base, ".cert.json")});
}

void Signer::probe_device(Device& device) {
  ProbedImplementation probed{device.info().implementation,
                              probe(device, program_.log.header.width, fresh_seed(), kSeededProbeCases)};
  for (const auto& [recipe, answers_digest] : probed.probes) {
    if (run_probe(recipe, verifier::answer).answers_digest == answers_digest) continue;
    throw Error(ErrorKind::device,
                fmt::format("{} gives wrong answers in the probe of {} with seed {}, so nothing is signed",
                            probed.implementation.device, name_of(recipe.routine), recipe.seed));
  }
  implementations_.push_back(std::move(probed));
}

std::filesystem::path Signer::sign_run(const Request& request, const Results& results,
                                       Overwrite overwrite) const {
  RunStatement statement = describe_run(program_.log, request, results, program_.error_bound.translation);
  statement.oplog_name = oplog_path_.filename();
  statement.implementations = implementations_;
  if (program_.source) {
    statement.source = record_source(*program_.source, program_.options, source_path_.filename());
  }
  const std::string certificate = seal(to_json(statement), key_);
  std::vector<OutputFile> files = files_;
  files.back().write = [&](const Sink& sink) { sink(certificate); };
  write_files(files, overwrite);
  return files.back().path;
}

}  // namespace ketseal
