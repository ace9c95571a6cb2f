#include "api/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "api/outputs.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kFormat = "ketseal/checkpoint/1\n";
constexpr size_t kLeavesAtOnce = 256;

// The fields of each record, in the file's order, for writing and for reading alike.
auto fields_of(CheckpointRecord& one) {
  return std::tie(one.oplog_digest, one.request_digest, one.seed, one.implementations, one.snapshot,
                  one.leaf_digests);
}
auto fields_of(ProbedImplementation& one) {
  return std::tie(one.implementation, one.probes);
}
auto fields_of(Implementation& one) {
  return std::tie(one.implementation_id, one.build_id, one.backend, one.device, one.device_type, one.driver,
                  one.variant);
}
auto fields_of(ProbeResult& one) {
  return std::tie(one.recipe.routine, one.recipe.seed, one.recipe.seeded_cases, one.answers_digest);
}
auto fields_of(Snapshot& one) {
  return std::tie(one.cursor.op, one.cursor.draws, one.cursor.steps, one.cursor.bits, one.cursor.trips,
                  one.shots, one.outcomes, one.expectations);
}
auto fields_of(Expectation& one) {
  return std::tie(one.sum.low, one.sum.high, one.sum_of_squares.low, one.sum_of_squares.high);
}

template <class Value>
constexpr bool kPlain = std::is_trivially_copyable_v<Value>;

// Passes a value through an archive: a number as its bytes, a list after its length, a record field by field.
template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
  if constexpr (kPlain<Value>) {
    archive.bytes(&value, sizeof value);
  } else if constexpr (requires { value.resize(0); }) {
    uint64_t length = value.size();
    transfer(archive, length);
    if constexpr (kPlain<typename Value::value_type>) {
      value.resize(archive.room_for(length, sizeof value[0]));
      archive.bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      value.resize(archive.room_for(length, sizeof(uint64_t)));
      for (auto& item : value) transfer(archive, item);
    }
  } else {
    std::apply([&](auto&... fields) { (transfer(archive, fields), ...); }, fields_of(value));
  }
}

struct Packer {
  std::string text;

  static uint64_t room_for(uint64_t items, size_t /*item_bytes*/) { return items; }
  void bytes(const void* from, size_t count) { text.append(static_cast<const char*>(from), count); }
};

struct Unpacker {
  std::string_view rest;
  bool whole = true;

  uint64_t room_for(uint64_t items, size_t item_bytes) {
    whole = whole && items <= rest.size() / item_bytes;
    return whole ? items : 0;
  }
  void bytes(void* to, size_t count) {
    rest.remove_prefix(rest.copy(static_cast<char*>(to), room_for(count, 1)));
  }
};

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string checksum_of(std::string_view record) {
  const Digest digest = Sha256().add(record).finish();
  return {digest.begin(), digest.end()};
}

std::string digest_of(const Request& request) {
  Sha256 hash;
  hash.add(fmt::format("shots {}\nmemory {:d}\nlikely {}\n", request.shots, request.memory, request.likely));
  for (const std::string& index : request.amplitudes) hash.add(fmt::format("amplitude {}\n", index));
  for (const Observable& sum : request.observables) hash.add(fmt::format("observable {}\n", to_text(sum)));
  return to_hex(hash.finish());
}

bool is_known(const ProbedImplementation& probed) {
  return std::ranges::all_of(probed.probes, [](const ProbeResult& probe) {
    return probe.recipe.routine >= Routine::mul_wide && probe.recipe.routine <= Routine::fx128;
  });
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& folder, const Oplog& log)
    : log_(log), path_(file_in(folder)), lock_(folder), next_{.oplog_digest = oplog_digest(log)} {
  check_outputs({{path_}}, {}, Overwrite::always);
  remove_drafts_of(path_);
  if (!std::filesystem::exists(path_)) return;
  found_ = read_record();
  if (found_->oplog_digest != next_.oplog_digest) {
    refuse("is from another op-log: the circuit, the compiler's options or the release differ");
  }
  if (found_->leaf_digests.size() != log.header.leaves() ||
      unread_bytes_ != stored_leaves(*found_).size() * leaf_bytes()) {
    refuse("is damaged: it has the wrong size");
  }
  next_.implementations = found_->implementations;
}

CheckpointRecord Checkpoint::read_record() {
  unread_bytes_ = std::filesystem::file_size(path_);
  file_.open(path_, std::ios::binary);
  if (read_bytes(kFormat.size()) != kFormat) refuse("is no checkpoint of this format");
  uint64_t length = 0;
  std::memcpy(&length, read_bytes(sizeof length).data(), sizeof length);
  const std::string bytes = read_bytes(length);
  if (read_bytes(sizeof(Digest)) != checksum_of(bytes)) refuse("is damaged: its record fails its checksum");
  CheckpointRecord record;
  Unpacker unpacker{bytes};
  transfer(unpacker, record);
  if (!unpacker.whole || !unpacker.rest.empty() || !std::ranges::all_of(record.implementations, is_known)) {
    refuse("is damaged: its record is malformed");
  }
  return record;
}

std::string Checkpoint::read_bytes(uint64_t count) {
  if (count > unread_bytes_) refuse("is damaged: it is cut short");
  unread_bytes_ -= count;
  require_memory(static_cast<double>(count), "reading the checkpoint");
  std::string bytes(count, '\0');
  if (!file_.read(bytes.data(), static_cast<std::streamsize>(count))) throw file_error("read", path_);
  return bytes;
}

bool Checkpoint::found_for(const Request& request) const {
  return found_ && found_->request_digest == digest_of(request);
}

void Checkpoint::set_request(const Request& request) {
  next_.request_digest = digest_of(request);
  next_.seed = request.seed;
  if (!found_) return;
  if (found_->request_digest != next_.request_digest) refuse("is from a run that asked for other results");
  if (found_->seed != request.seed) refuse(fmt::format("is from a run with the seed {}", found_->seed));
  if (!fits(found_->snapshot, log_, request)) refuse("is damaged: it does not fit this run");
}

void Checkpoint::add_implementation(ProbedImplementation probed) {
  std::erase_if(next_.implementations, [&](ProbedImplementation& earlier) {
    return fields_of(earlier.implementation) == fields_of(probed.implementation);
  });
  next_.implementations.push_back(std::move(probed));
}

std::vector<uint64_t> Checkpoint::stored_leaves(const CheckpointRecord& record) const {
  const Digest of_zeros = leaf_digest(std::vector<std::byte>(leaf_bytes()));
  std::vector<uint64_t> leaves;
  for (uint64_t leaf = 0; leaf < record.leaf_digests.size(); ++leaf) {
    if (leaf == 0 || record.leaf_digests[leaf] != of_zeros) leaves.push_back(leaf);
  }
  return leaves;
}

void Checkpoint::load(State& state, unsigned threads) {
  if (!found_) return;
  const std::vector<uint64_t> leaves = stored_leaves(*found_);
  for (size_t first = 0; first < leaves.size(); first += kLeavesAtOnce) {
    const size_t count = std::min(kLeavesAtOnce, leaves.size() - first);
    const std::string batch = read_bytes(count * leaf_bytes());
    const auto leaf = [&](size_t k) {
      return std::as_bytes(std::span(batch)).subspan(k * leaf_bytes(), leaf_bytes());
    };
    parallel_for(count, threads, [&](uint64_t k, unsigned) {
      if (leaf_digest(leaf(k)) != found_->leaf_digests[leaves[first + k]])
        refuse("is damaged: its amplitudes fail their checksum");
    });
    for (size_t k = 0; k < count; ++k) state.write_leaf(leaves[first + k], leaf(k));
  }
  file_.close();  // Or its space would stay taken once it is replaced.
}

void Checkpoint::save(Snapshot snapshot, State& state, unsigned threads) const {
  CheckpointRecord record = next_;
  record.snapshot = std::move(snapshot);
  record.leaf_digests = state.leaf_digests(log_.header, threads);
  Packer packer;
  transfer(packer, record);
  const uint64_t length = packer.text.size();
  const auto write = [&](const Sink& sink) {
    sink(kFormat);
    sink(text_of(std::as_bytes(std::span(&length, 1))));
    sink(packer.text);
    sink(checksum_of(packer.text));
    std::vector<std::byte> buffer;
    for (const uint64_t leaf : stored_leaves(record)) sink(text_of(state.read_leaf(leaf, buffer)));
  };
  write_files({{path_, write}}, Overwrite::always);
}

void Checkpoint::refuse(std::string_view reason) const {
  throw Error(ErrorKind::input, fmt::format("{} {}; to start afresh, remove it or name another folder",
                                            path_.string(), reason));
}

}  // namespace ketseal
