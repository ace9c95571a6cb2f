#include "verifier/policy.h"

#include <fmt/core.h>

#include <strings.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "support/error.h"
#include "support/json.h"

namespace ketseal::verifier {
namespace {

bool holds(const auto& list, const auto& item) {
  return std::ranges::find(list, item) != list.end();
}

void object_to_withdrawn(Examined& certificate, const Requirements& requirements) {
  const auto* run = certificate.provenance();
  std::set<std::string> ids;
  if (const auto* conformance = certificate.says<ConformanceStatement>())
    ids.insert(conformance->probed.implementation.implementation_id);
  if (run != nullptr) {
    for (const ProbedImplementation& probed : run->implementations)
      ids.insert(probed.implementation.implementation_id);
  }
  for (const std::string& id : ids) {
    if (holds(requirements.withdrawn_implementations, id))
      certificate.objections.push_back(fmt::format("the implementation {} is withdrawn", id));
  }

  if (run == nullptr || !run->source) return;
  const std::string& release = run->source->release;
  const std::string version = release.substr(0, release.find('+'));
  if (holds(requirements.withdrawn_releases, release) || holds(requirements.withdrawn_releases, version))
    certificate.objections.push_back(
        fmt::format("the compiler release {} is withdrawn", quote_briefly(release)));
}

void require_citations(Audit& audit) {
  // Of several copies, one that passed will do.
  std::map<std::string, const Examined*> by_digest;
  for (const Examined& certificate : audit.certificates) {
    if (certificate.says<ConformanceStatement>() == nullptr) continue;
    const Examined*& known = by_digest[certificate.digest];
    if (known == nullptr || !known->passed()) known = &certificate;
  }
  const auto find = [&](const std::string& digest) {
    const auto found = by_digest.find(digest);
    if (found == by_digest.end())
      throw Error(ErrorKind::check,
                  fmt::format("the conformance certificate that it cites, {}, is missing", digest));
    const Examined& cited = *found->second;
    if (!cited.passed())
      throw Error(ErrorKind::check,
                  fmt::format("the conformance certificate that it cites, {}, failed", cited.path));
    return *cited.says<ConformanceStatement>();
  };
  for (Examined& certificate : audit.certificates) {
    try {
      if (const auto* run = certificate.provenance()) check_citations(*run, find);
    } catch (const Error& error) {
      certificate.objections.emplace_back(error.what());
    }
  }
}

// A run with no source names no compiler, so a withdrawn one may have made it.
void remark_on_unknown_releases(Audit& audit) {
  for (const Examined& certificate : audit.certificates) {
    const auto* run = certificate.provenance();
    if (run != nullptr && !run->source)
      audit.remarks.push_back(
          {certificate.path,
           "it names no source, as with a bare op-log, so its release may be a withdrawn one"});
  }
}

// A back end's name, "gpu", or else a part of a Vulkan device's or driver's name. Processors share their
// makers' names with GPUs, so no part of a processor's name counts.
bool is_named(const Implementation& implementation, const std::string& name) {
  const auto is = [&](const char* word) { return strcasecmp(name.c_str(), word) == 0; };
  if (is("cpu")) return implementation.backend == "cpu";
  if (implementation.backend != "vulkan") return false;
  if (is("vulkan")) return true;
  if (is("gpu")) return implementation.device_type.ends_with("_gpu");
  return strcasestr(implementation.device.c_str(), name.c_str()) != nullptr ||
         strcasestr(implementation.driver.c_str(), name.c_str()) != nullptr;
}

void require_devices(Audit& audit, const std::vector<std::string>& names) {
  std::map<std::string, std::map<std::string, DeviceMet>> passed_by_build;
  for (const Examined& certificate : audit.certificates) {
    const auto* conformance = certificate.says<ConformanceStatement>();
    if (conformance == nullptr || !certificate.passed()) continue;
    const Implementation& implementation = conformance->probed.implementation;
    for (const std::string& name : names) {
      if (is_named(implementation, name))
        passed_by_build[implementation.build_id].emplace(
            name, DeviceMet{name, implementation.device, certificate.path});
    }
  }
  if (passed_by_build.empty()) {
    audit.problems.emplace_back("none of the required devices has a conformance certificate that passed");
    return;
  }
  const auto& [build, passed] =
      *std::ranges::max_element(passed_by_build, {}, [](const auto& entry) { return entry.second.size(); });
  std::string lacking;
  for (const std::string& name : names) {
    if (!passed.contains(name)) lacking += (lacking.empty() ? "" : ", ") + quote_briefly(name);
  }
  if (lacking.empty()) {
    audit.common_build = build;
    for (const std::string& name : names) audit.devices_met.push_back(passed.at(name));
  } else {
    audit.problems.push_back(fmt::format(
        "no one build passed on all required devices; the closest, {}, lacks {}", build, lacking));
  }
}

}  // namespace

Signature judge_signature(const Envelope& envelope, const Policy& policy) {
  std::vector<PublicKey> trusted = policy.trusted;
  std::erase_if(trusted, [&](const PublicKey& key) { return holds(policy.revoked, key); });
  if (const auto key = find_signer(envelope, trusted)) return {Trust::yes, fingerprint(*key)};
  if (const auto key = find_signer(envelope, policy.revoked)) return {Trust::revoked, fingerprint(*key)};

  if (envelope.signatures.empty()) return {Trust::bad_signature};
  for (const auto* keys : {&policy.trusted, &policy.revoked}) {
    for (const PublicKey& key : *keys) {
      if (holds(envelope.key_ids, fingerprint(key))) return {Trust::bad_signature, fingerprint(key)};
    }
  }
  return {Trust::unknown, envelope.key_ids.empty() ? "" : envelope.key_ids.front()};
}

void apply_requirements(Audit& audit, const Requirements& requirements) {
  for (Examined& certificate : audit.certificates) object_to_withdrawn(certificate, requirements);
  if (!requirements.withdrawn_releases.empty()) remark_on_unknown_releases(audit);
  if (requirements.conformance) require_citations(audit);
  if (!requirements.devices.empty()) require_devices(audit, requirements.devices);
}

}  // namespace ketseal::verifier
