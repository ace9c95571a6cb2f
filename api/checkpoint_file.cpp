#include "api/checkpoint_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/outputs.h"
#include "certs/sha256.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {

static auto fields_of(CheckpointHead& one) {
  return std::tie(one.oplog_digest, one.request_digest, one.seed, one.implementations);
}
static auto fields_of(ProbedImplementation& one) {
  return std::tie(one.implementation, one.probes);
}
static auto fields_of(Implementation& one) {
  return std::tie(one.implementation_id, one.build_id, one.backend, one.device, one.device_type, one.driver,
                  one.variant);
}
static auto fields_of(ProbeResult& one) {
  return std::tie(one.recipe.routine, one.recipe.seed, one.recipe.seeded_cases, one.answers_digest);
}

namespace {

constexpr std::string_view kFormat = "ketseal/checkpoint/1\n";

std::string checksum_of(std::string_view record) {
  const Digest digest = Sha256().add(record).finish();
  return {digest.begin(), digest.end()};
}

bool is_known(const ProbedImplementation& probed) {
  return std::ranges::all_of(probed.probes, [](const ProbeResult& probe) {
    return probe.recipe.routine >= Routine::mul_wide && probe.recipe.routine <= Routine::fx64_single;
  });
}

}  // namespace

CheckpointFile::CheckpointFile(const std::filesystem::path& folder, std::string oplog_digest)
    : path_(file_in(folder)), lock_(folder), next_{.oplog_digest = std::move(oplog_digest)} {
  check_outputs({{path_}}, {}, Overwrite::always);
  remove_drafts_of(path_);
  if (!std::filesystem::exists(path_)) return;
  head_ = read_head();
  if (head_->oplog_digest != next_.oplog_digest) {
    refuse("is from another op-log: the circuit or model, the compiler's options or the release differ");
  }
  next_.implementations = head_->implementations;
}

CheckpointHead CheckpointFile::read_head() {
  unread_bytes_ = std::filesystem::file_size(path_);
  file_.open(path_, std::ios::binary);
  if (read_bytes(kFormat.size()) != kFormat) refuse("is no checkpoint of this format");
  uint64_t length = 0;
  std::memcpy(&length, read_bytes(sizeof length).data(), sizeof length);
  body_ = read_bytes(length);
  if (read_bytes(sizeof(Digest)) != checksum_of(body_)) refuse("is damaged: its record fails its checksum");
  CheckpointHead head;
  Unpacker unpacker{body_};
  transfer(unpacker, head);
  if (!unpacker.whole || !std::ranges::all_of(head.implementations, is_known)) {
    refuse("is damaged: its record is malformed");
  }
  body_.erase(0, body_.size() - unpacker.rest.size());
  return head;
}

std::string CheckpointFile::read_bytes(uint64_t count) {
  if (count > unread_bytes_) refuse("is damaged: it is cut short");
  unread_bytes_ -= count;
  require_memory(static_cast<double>(count), "reading the checkpoint");
  std::string bytes(count, '\0');
  if (!file_.read(bytes.data(), static_cast<std::streamsize>(count))) throw file_error("read", path_);
  return bytes;
}

void CheckpointFile::set_request_digest(std::string digest, uint64_t seed) {
  next_.request_digest = std::move(digest);
  next_.seed = seed;
  if (!head_) return;
  if (head_->request_digest != next_.request_digest) refuse("is from a run that asked for other results");
  if (head_->seed != seed) refuse(fmt::format("is from a run with the seed {}", head_->seed));
}

void CheckpointFile::add_implementations(std::vector<ProbedImplementation> ranks) {
  std::erase_if(next_.implementations, [&](ProbedImplementation& earlier) {
    return std::ranges::any_of(ranks, [&](ProbedImplementation& probed) {
      return fields_of(earlier.implementation) == fields_of(probed.implementation);
    });
  });
  std::ranges::move(ranks, std::back_inserter(next_.implementations));
}

Packer CheckpointFile::packed_head() const {
  CheckpointHead head = next_;
  Packer packer;
  transfer(packer, head);
  return packer;
}

void CheckpointFile::write_record(std::string_view record,
                                  const std::function<void(const Sink&)>& further_bytes) const {
  const uint64_t length = record.size();
  const auto write_all = [&](const Sink& sink) {
    sink(kFormat);
    sink({reinterpret_cast<const char*>(&length), sizeof length});
    sink(record);
    sink(checksum_of(record));
    further_bytes(sink);
  };
  write_files({{path_, write_all}}, Overwrite::always);
}

void CheckpointFile::refuse(std::string_view reason) const {
  throw Error(ErrorKind::input, fmt::format("{} {}; to start afresh, remove it or name another folder",
                                            path_.string(), reason));
}

}  // namespace ketseal
