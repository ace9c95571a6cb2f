#include "api/frames/sample.h"

#include <fmt/core.h>

#include <fstream>

#include "api/frames/formatter.h"
#include "api/outputs.h"
#include "api/probing.h"
#include "api/seed.h"
#include "api/signer.h"
#include "certs/batch_statement.h"
#include "oplog/frames/writer.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

struct Stream {
  ShotOutput output;
  ShotPart part = ShotPart::all;
};

std::vector<Stream> streams_of(const SampleOptions& options) {
  if (!options.observables_output) return {{options.output}};
  if (options.request.output != frames::Output::detectors_and_observables) {
    throw Error(ErrorKind::usage, "found an output for observables, but the request asks for none");
  }
  return {{options.output, ShotPart::detectors}, {*options.observables_output, ShotPart::observables}};
}

void check_shots(const SampleOptions& options, std::span<const Stream> streams) {
  check_batch({.first = options.first_shot, .count = options.shots});
  if (options.signing && options.shots == 0) throw Error(ErrorKind::usage, "signing needs at least one shot");
  if (options.signing && options.observables_first && options.output.format != shots::Format::dets) {
    throw Error(ErrorKind::usage,
                "a certificate cannot vouch for a file whose observables come first; append them");
  }
  for (const Stream& stream : streams) {
    if (stream.output.format != shots::Format::ptb64 || options.shots % shots::kGroupShots == 0) continue;
    throw Error(ErrorKind::usage,
                fmt::format("the format ptb64 needs a multiple of 64 shots, not {}", options.shots));
  }
}

// Files of shots are replaced unasked, as in Stim, and a slip of the hand must not cost a key.
void check_not_a_key(const fs::path& path) {
  if (std::error_code missing; !fs::is_regular_file(path, missing)) return;
  std::string start(64, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start.find("PRIVATE KEY-----") == std::string::npos) return;
  throw Error(ErrorKind::usage, fmt::format("cannot write {}: it holds a private key", path.string()));
}

void check_files(const StimProgram& program, const SampleOptions& options, std::span<const Stream> streams,
                 const std::optional<Signer>& signer) {
  std::vector<fs::path> in_use = options.in_use;
  in_use.push_back(program.path);
  if (options.signing && signer) {
    std::ranges::copy(options.signing->inputs(), std::back_inserter(in_use));
    check_outputs(signer->files(), in_use, options.overwrite);
    for (const OutputFile& file : signer->files()) in_use.push_back(file.path);
  }
  std::vector<OutputFile> files;
  for (const Stream& stream : streams) {
    // A device such as /dev/null has no content to lose, and may take both streams.
    const fs::path* path = std::get_if<fs::path>(&stream.output.to);
    if (std::error_code missing; path != nullptr && !fs::is_character_file(*path, missing))
      files.push_back({*path});
  }
  check_outputs(files, in_use, Overwrite::always);
  for (const OutputFile& file : files) check_not_a_key(file.path);
}

Subject subject_of(const StimProgram& program) {
  return {[&program](const Sink& sink) { frames::write_oplog(program.log, sink); }, program.path,
          program.source, ".stim"};
}

// Calls `write` with every stream open. A file is a draft, which is open only during a call of its own.
void with_sinks(std::span<const Stream> unopened, Drafts& drafts, std::vector<Sink>& sinks,
                const std::function<void()>& write) {
  if (unopened.empty()) return write();
  const auto go_on = [&](const Sink& sink) {
    sinks.push_back(sink);
    with_sinks(unopened.subspan(1), drafts, sinks, write);
  };
  const auto& to = unopened.front().output.to;
  if (const fs::path* path = std::get_if<fs::path>(&to)) {
    drafts.write({*path, go_on});
  } else {
    go_on(std::get<Sink>(to));
  }
}

// `tree` is null unless the shots are to be signed.
void stream_shots(ShotSampler& sampler, const Batch& batch, std::deque<ShotFormatter>& formatters,
                  BlockTree* tree, const Monitor& monitor) {
  std::vector<std::vector<Digest>> leaves(sampler.slots());
  const auto prepare = [&](const frames::Piece& piece) {
    for (ShotFormatter& formatter : formatters) formatter.prepare(piece);
    if (tree != nullptr) leaves[piece.slot] = leaves_of(piece.shots, piece.rows, sampler.shape());
  };
  const auto deliver = [&](const frames::Piece& piece) {
    for (ShotFormatter& formatter : formatters) formatter.deliver(piece);
    if (tree == nullptr) return;
    for (const Digest& leaf : leaves[piece.slot]) tree->add(leaf);
  };
  sampler.stream(batch, {prepare, deliver}, monitor);
  for (ShotFormatter& formatter : formatters) formatter.finish();
}

}  // namespace

Sampled sample(const StimProgram& program, const SampleOptions& options, const Monitor& monitor) {
  Stopwatch stopwatch(monitor);
  const std::vector<Stream> streams = streams_of(options);
  check_shots(options, streams);
  std::optional<Signer> signer;
  if (options.signing) signer.emplace(subject_of(program), *options.signing);
  check_files(program, options, streams, signer);
  stopwatch.finished("prepare");

  ShotSampler sampler(program.log, {options.request, options.device, options.shots}, monitor);
  if (signer) signer->add_implementation(probe_for_batch(sampler.device()));
  Sampled done{.batch = {options.seed ? *options.seed : fresh_seed(), options.first_shot, options.shots},
               .shape = sampler.shape(),
               .device = options.describe_device ? sampler.device().info() : DeviceInfo()};
  if (!options.seed) monitor.note(fmt::format("the seed is {}", done.batch.seed));
  stopwatch.finished("set up");

  BlockTree tree(done.batch.blocks(done.shape.block_shots()));
  // Waiting for the disk can take longer than sampling, so only evidence does.
  Drafts drafts(Overwrite::always, signer ? Durability::synced : Durability::cached);
  std::vector<Sink> sinks;
  with_sinks(streams, drafts, sinks, [&] {
    std::deque<ShotFormatter> formatters;
    for (size_t k = 0; k < streams.size(); ++k) {
      const ShotFormatter::Layout layout{streams[k].output.format, streams[k].part,
                                         options.observables_first};
      formatters.emplace_back(sampler, done.batch, layout, sinks[k]);
    }
    stream_shots(sampler, done.batch, formatters, signer ? &tree : nullptr, monitor);
  });
  stopwatch.finished("sample");

  drafts.publish([&] {
    if (!signer) return;
    done.certificate =
        signer->sign_batch(describe_shots(done.batch, options.request, done.shape, tree), options.overwrite);
  });
  if (signer) stopwatch.finished("sign");
  return done;
}

}  // namespace ketseal
