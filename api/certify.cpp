#include "api/certify.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/outputs.h"
#include "api/seed.h"
#include "api/version.h"
#include "certs/envelope.h"
#include "conformance/cases.h"
#include "support/error.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

bool is_gpu(const DeviceInfo& info) {
  return info.implementation.device_type.ends_with("_gpu");
}

void write_text(const fs::path& path, const std::string& text, Overwrite overwrite) {
  write_files({{path, [&](const Sink& sink) { sink(text); }}}, overwrite);
}

// Its name holds its digest, so that it never replaces another failure.
fs::path leave_oplog(const fs::path& base, const std::string& text) {
  fs::path path = with_suffix(base, fmt::format(".failure-{:.8}.oplog", to_hex(Sha256().add(text).finish())));
  write_text(path, text, Overwrite::never);
  return path;
}

}  // namespace

conformance::Target target_for(const DeviceOptions& options) {
  DeviceOptions named = options;
  if (named.device == "auto")
    named.device =
        named.instruction_set.empty() && std::ranges::any_of(vulkan_devices(), is_gpu) ? "vulkan" : "cpu";
  const DeviceInfo info = open_device(named, {})->info();
  if (info.id == "cpu")
    return conformance::cpu_target(
        {.threads = host_threads(options), .instruction_set = options.instruction_set});
  return conformance::vulkan_target(
      {.device = info.id.substr(info.id.find(':') + 1),
       .multiply = info.implementation.variant == "native" ? Multiply::native : Multiply::portable,
       .ops_per_dispatch = options.ops_per_dispatch});
}

Certification certify(const CertifyOptions& options) {
  return certify(target_for(options.device), options);
}

Certification certify(const conformance::Target& target, const CertifyOptions& options) {
  const fs::path certificate = with_suffix(options.base, ".cert.json");
  check_outputs({{certificate}}, {options.key}, options.overwrite);
  if (options.junit) check_outputs({{*options.junit}}, {options.key, certificate}, options.overwrite);
  const DeviceInfo info = target.settings.front().open()->info();
  if (options.require_hardware && !is_gpu(info)) {
    throw Error(ErrorKind::device,
                fmt::format("found {} ({}), which runs on the CPU; expected a hardware GPU", info.id,
                            info.implementation.device));
  }
  const PrivateKey key = load_private_key(options.key, options.passphrase);

  Certification done{conformance::run_suite(target, {.seed = options.seed ? *options.seed : fresh_seed(),
                                                     .threads = host_threads(options.device),
                                                     .part_ended = options.part_ended}),
                     info.id};
  conformance::SuiteReport& report = done.report;
  report.statement.release = version();
  if (options.junit)
    write_text(*options.junit, junit_xml("ketseal certify " + info.id, report.checks), options.overwrite);
  if (report.failure) {
    if (const auto& smallest = report.failure->smallest)
      done.failing_oplog = leave_oplog(options.base, conformance::text_of(smallest->log));
    if (const auto& batch = report.failure->batch)
      done.failing_oplog = leave_oplog(options.base, conformance::text_of(batch->work));
    return done;
  }
  write_text(certificate, seal(to_json(report.statement), key), options.overwrite);
  done.certificate = certificate;
  return done;
}

}  // namespace ketseal
