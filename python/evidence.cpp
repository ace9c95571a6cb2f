#include <chrono>
#include <future>
#include <stop_token>

#include "api/audit.h"
#include "api/certify.h"
#include "api/keygen.h"
#include "api/run.h"
#include "api/source_check.h"
#include "api/verify.h"
#include "python/bindings.h"
#include "support/error.h"

namespace ketseal::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;

// Calls check(options) until Ctrl-C. Any of the verifier's threads may be the last at work, and only the
// caller's can handle signals, so the caller just watches. The check has ended by the time that this returns.
template <class Options, class Check>
auto until_interrupted(Options options, const Check& check) {
  return without_gil([&](const Monitor& monitor) {
    std::stop_source stop;
    options.stop = stop.get_token();
    auto answer = std::async(std::launch::async, [&] { return check(options); });
    while (answer.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      if (monitor.progress(0)) continue;
      stop.request_stop();
      answer.wait();
      throw Error(ErrorKind::stopped, "stopped");
    }
    return answer.get();
  });
}

// The kind, the signer, a run's state digest, op-log digest and shots digest, and whether the check is
// partial.
using Digested = std::optional<std::string>;
using Verification = std::tuple<std::string_view, std::string, Digested, Digested, Digested, bool>;

Verification summary_of(const VerifiedRun& run) {
  return {"run", fingerprint(run.signer), run.statement.results.state_digest, run.statement.oplog_digest, {},
          false};
}

Verification summary_of(const VerifiedBatch& run) {
  const BatchStatement& statement = run.statement;
  Digested state, shots;
  (statement.is_frames() ? shots : state) = statement.root;
  return {statement.kind(), fingerprint(run.signer), state, statement.oplog_digest, shots, !run.complete()};
}

Verification summary_of(const auto& other) {
  return {kind_of(other.statement), fingerprint(other.signer), {}, {}, {}, false};
}

Verification verify_file(const Path& certificate, const VerifyOptions& options,
                         const std::optional<Path>& source) {
  const Verified verified = verify_any(certificate, options);
  if (source) {
    const SourceCheck check = check_source(verified, *source, {.threads = options.threads});
    if (check.outcome == SourceCheck::Outcome::not_checked) {
      throw Error(ErrorKind::check, "the source could not be checked: " + check.reason);
    }
  }
  return std::visit([](const auto& one) { return summary_of(one); }, verified);
}

ShotFile shot_file(const Path& path, const std::optional<std::string>& format) {
  if (!format) return {path};
  return {path, shot_format(*format)};
}

Certification certify_device(const Signing& signing, const RunOptions& run, bool require_hardware) {
  return without_gil([&](const Monitor& monitor) {
    const auto part_ended = [&](const PartReport&) {
      if (!monitor.progress(0)) throw Error(ErrorKind::stopped, "stopped");
    };
    Certification done = certify({.key = signing.key,
                                  .passphrase = signing.passphrase,
                                  .base = signing.base,
                                  .seed = run.seed,
                                  .require_hardware = require_hardware,
                                  .overwrite = run.overwrite,
                                  .device = run.device,
                                  .part_ended = part_ended});
    if (const auto& failure = done.report.failure)
      throw Error(ErrorKind::check, "nothing is signed: " + failure->message);
    return done;
  });
}

void bind_audit(nb::module_& module) {
  nb::class_<Requirements>(module, "Requirements")
      .def(nb::init<>())
      .def_rw("withdrawn_implementations", &Requirements::withdrawn_implementations)
      .def_rw("withdrawn_releases", &Requirements::withdrawn_releases)
      .def_rw("conformance", &Requirements::conformance)
      .def_rw("devices", &Requirements::devices)
      .def_rw("allow_overlap", &Requirements::allow_overlap);
  with_threads<AuditOptions>({module, "AuditOptions"})
      .def_rw("public_keys", &AuditOptions::public_keys)
      .def_rw("revoked_keys", &AuditOptions::revoked_keys)
      .def_rw("requirements", &AuditOptions::requirements)
      .def_rw("max_work", &AuditOptions::max_work);
  nb::class_<Examined>(module, "Examined")
      .def_prop_ro("path", [](const Examined& one) { return Path(one.path); })
      .def_prop_ro("passed", [](const Examined& one) { return one.passed(); })
      .def_prop_ro("replayed", [](const Examined& one) { return name_of(one.replayed); })
      .def_prop_ro("trust", [](const Examined& one) { return name_of(one.trust); })
      .def_prop_ro("reason", [](const Examined& one) { return text_of(one.reason); })
      .def_prop_ro("objections", [](const Examined& one) { return one.objections; });
  nb::class_<AuditReport>(module, "AuditReport")
      .def_prop_ro("passes", [](const AuditReport& report) { return report.statement.passes(); })
      .def_prop_ro("findings", [](const AuditReport& report) { return report.details.certificates; })
      .def_prop_ro("problems", [](const AuditReport& report) { return report.statement.problems; });
  module.def("audit", [](const Path& folder, const AuditOptions& options) {
    return until_interrupted(options,
                             [&](const AuditOptions& stoppable) { return audit(folder, stoppable); });
  });
}

}  // namespace

void bind_evidence(nb::module_& module) {
  module.def("keygen", [](const Path& base, std::string_view passphrase) {
    const KeyFiles files = keygen(base, passphrase);
    return std::tuple(files.private_key, files.public_key, files.fingerprint);
  });
  nb::class_<ShotFile>(module, "ShotFile");
  module.def("shot_file", shot_file, "path"_a, "format"_a.none());
  with_threads<VerifyOptions>({module, "VerifyOptions"})
      .def_rw("public_keys", &VerifyOptions::public_keys)
      .def_rw("oplog", &VerifyOptions::oplog)
      .def_rw("max_work", &VerifyOptions::max_work)
      .def_rw("require_conformance", &VerifyOptions::require_conformance)
      .def_rw("spot", &VerifyOptions::spot)
      .def(
          "set_data",
          [](VerifyOptions& options, const ShotFile& shots, const std::optional<ShotFile>& observables) {
            options.data = {shots, observables};
          },
          "shots"_a, "observables"_a.none());
  module.def(
      "verify",
      [](const Path& certificate, const VerifyOptions& options, const std::optional<Path>& source) {
        return until_interrupted(options, [&](const VerifyOptions& stoppable) {
          return verify_file(certificate, stoppable, source);
        });
      },
      "certificate"_a, "options"_a, "source"_a.none());
  nb::class_<Certification>(module, "Certification")
      .def_ro("device", &Certification::device)
      .def_prop_ro("certificate", [](const Certification& done) { return done.certificate.value_or(Path()); })
      .def_prop_ro("mutants_caught",
                   [](const Certification& done) { return done.report.statement.mutants.caught; })
      .def_prop_ro("mutants", [](const Certification& done) { return done.report.statement.mutants.total; });
  module.def("certify", certify_device);
  bind_audit(module);
}

}  // namespace ketseal::python
