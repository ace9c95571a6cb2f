#include "api/signer.h"

#include <fmt/core.h>

#include "api/outputs.h"
#include "certs/envelope.h"
#include "certs/sha256.h"
#include "oplog/writer.h"
#include "support/error.h"

namespace ketseal {
namespace {

Subject subject_of(const Program& program) {
  return {[&program](const Sink& sink) { write_oplog(program.log, sink); }, program.path, program.source,
          ".qasm"};
}

void record_options(SourceRecord& record, const CompileOptions& options) {
  record.width = options.width;
  record.tolerance = options.tolerance;
  record.max_trips = options.max_trips;
  record.parameters = options.parameters;
  record.fuse = options.fuse;
}

bool holds_statement(const std::filesystem::path& path, const std::string& digest) {
  try {
    return std::filesystem::is_regular_file(path) && statement_digest(load_envelope(path)) == digest;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Signer::Signer(const Program& program, const Signing& signing) : Signer(subject_of(program), signing) {
  program_ = &program;
}

Signer::Signer(const Subject& subject, const Signing& signing)
    : subject_(subject),
      key_(load_private_key(signing.key, signing.passphrase)),
      oplog_path_(with_suffix(signing.base, ".oplog")),
      source_path_(with_suffix(signing.base, subject.source_ending)) {
  // An input that already has the name of its copy stays as it is.
  if (subject.source || !same_file(subject.path, oplog_path_))
    files_.push_back({oplog_path_, subject.write_oplog});
  if (subject.source && !same_file(subject.path, source_path_)) {
    files_.push_back({source_path_, [text = *subject.source](const Sink& sink) { sink(text); }});
  }
  if (signing.conformance) cite(*signing.conformance);
  files_.push_back({with_suffix(signing.base, kCertificateEnding)});
}

// Whom to trust for it is the verifier's choice, so its signature is not checked here.
void Signer::cite(const std::filesystem::path& path) {
  std::string text = read_file(path, kCertificateBytes);
  const Envelope envelope = parse_envelope(text, path.string());
  citation_ = {path, statement_digest(envelope),
               parse_conformance_statement(envelope.statement, path.string() + " (payload)")};

  // A verifier looks for it in the run's folder.
  const std::filesystem::path folder = oplog_path_.parent_path();
  const std::filesystem::path copy = folder / conformance_copy_name(citation_->digest);
  const bool beside = path.string().ends_with(kCertificateEnding) &&
                      same_file(path, folder / path.filename()) &&
                      !std::filesystem::is_symlink(folder / path.filename());
  if (!beside && !holds_statement(copy, citation_->digest))
    files_.push_back({copy, [text = std::move(text)](const Sink& sink) { sink(text); }});
}

void Signer::add_implementation(ProbedImplementation probed) {
  if (citation_) {
    if (const auto mismatch = first_mismatch(citation_->statement, probed.implementation)) {
      throw Error(ErrorKind::check,
                  fmt::format("{} does not cover this run: {}; `ketseal certify` earns one that does",
                              citation_->path.string(), *mismatch));
    }
  }
  implementations_.push_back(std::move(probed));
}

std::filesystem::path Signer::sign_run(const Request& request, const Results& results,
                                       Overwrite overwrite) const {
  RunStatement statement = describe_run(program_->log, request, results, program_->error_bound.translation);
  static_cast<Provenance&>(statement) = provenance(statement.oplog_digest);
  if (statement.source) record_options(*statement.source, program_->options);
  return publish(to_json(statement), overwrite);
}

std::filesystem::path Signer::sign_batch(BatchStatement statement, Overwrite overwrite) const {
  static_cast<Provenance&>(statement) = provenance(digest_of(subject_.write_oplog));
  return publish(to_json(statement), overwrite);
}

Provenance Signer::provenance(std::string oplog_digest) const {
  Provenance provenance = {oplog_path_.filename(), std::move(oplog_digest), implementations_};
  if (citation_) provenance.conformance = {citation_->digest};
  if (subject_.source) {
    provenance.source = {source_path_.filename(), to_hex(Sha256().add(*subject_.source).finish()),
                         std::string(kCompilerRelease)};
  }
  return provenance;
}

std::filesystem::path Signer::publish(const std::string& statement, Overwrite overwrite) const {
  const std::string certificate = seal(statement, key_);
  std::vector<OutputFile> files = files_;
  files.back().write = [&](const Sink& sink) { sink(certificate); };
  write_files(files, overwrite);
  return std::move(files.back().path);  // A copy could fail, after the run is signed.
}

}  // namespace ketseal
