#include "api/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "certs/statement.h"
#include "support/error.h"
#include "verifier/archive.h"
#include "verifier/checks.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;
using verifier::Archive;
using verifier::ArchiveFile;

constexpr std::string_view kJobPrefix = "job-";

uint64_t last_job(const fs::path& archive) {
  uint32_t last = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(archive)) {
    const std::string name = entry.path().filename();
    uint32_t number = 0;
    if (name.starts_with(kJobPrefix)) std::from_chars(&name[kJobPrefix.size()], &name[name.size()], number);
    last = std::max(last, number);
  }
  return last;
}

// The op-log is beside its certificate, under the name that this gives it.
Program program_of(const Archive& archive, const ArchiveFile& certificate, const RunStatement& statement) {
  const std::string path =
      fs::path(certificate.path).replace_filename(fs::path(statement.oplog_name).filename());
  const auto found = std::ranges::lower_bound(archive.others, path, {}, &ArchiveFile::path);
  if (found == archive.others.end() || found->path != path) {
    throw Error(ErrorKind::file, "its op-log is not beside it");
  }
  Program program{.log = verifier::take_state_vector(read_listed_oplog(archive, *found, {})),
                  .error_bound = statement.error_bound};
  if (oplog_digest(program.log) != statement.oplog_digest) {
    throw Error(ErrorKind::check, "the op-log beside it is not the one that was signed");
  }
  verifier::check_against_oplog(statement, program.log);
  return program;
}

RunRecord run_again(const Program& program, const RunStatement& statement, const DeviceOptions& device,
                    const Monitor& monitor) {
  const Request& request = statement.request;
  RunRecord record = record_run(program,
                                {.shots = request.shots,
                                 .seed = request.seed,
                                 .memory = request.memory,
                                 .likely = request.likely,
                                 .amplitudes = request.amplitudes,
                                 .observables = request.observables,
                                 .device = device},
                                monitor);
  // A request for nothing but the state has become one for the default results.
  Results asked = record.run.results;
  if (request.likely == 0) asked.likely.clear();
  if (const auto difference =
          first_difference(statement.results, record_results(program.log, request, asked))) {
    throw Error(ErrorKind::check, *difference);
  }
  return record;
}

}  // namespace

fs::path new_job_folder(const fs::path& archive) {
  fs::create_directories(archive);
  for (uint64_t number = last_job(archive) + 1;; ++number) {
    if (fs::path folder = archive / fmt::format("{}{:06}", kJobPrefix, number);
        fs::create_directory(folder)) {
      return folder;
    }
  }
}

std::vector<RunRecord> load_runs(const fs::path& folder, const LoadOptions& options, const Monitor& monitor) {
  std::vector<PublicKey> trusted;
  for (const fs::path& path : options.public_keys) trusted.push_back(load_public_key(path));
  const Archive archive = verifier::list_archive(folder);
  if (!archive.problems.empty()) throw Error(ErrorKind::file, archive.problems.front());

  std::vector<RunRecord> records;
  for (const ArchiveFile& file : archive.certificates) {
    try {
      const Envelope envelope = read_listed_envelope(archive, file, {});
      const Statement statement = parse_statement(envelope.statement, file.path + " (payload)");
      const auto* signed_run = std::get_if<RunStatement>(&statement);
      if (signed_run == nullptr) continue;
      if (!trusted.empty() && !find_signer(envelope, trusted)) {
        throw Error(ErrorKind::check, "it has no valid signature by a trusted key");
      }
      records.push_back(
          run_again(program_of(archive, file, *signed_run), *signed_run, options.device, monitor));
      records.back().run.certificate = folder / file.path;
    } catch (const Error& error) {
      if (error.position) throw;
      throw Error(error.kind, fmt::format("{}: {}", (folder / file.path).string(), error.what()));
    }
  }
  return records;
}

}  // namespace ketseal
