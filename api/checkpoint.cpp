#include "api/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {

static auto fields_of(Snapshot& one) {
  return std::tie(one.cursor.op, one.cursor.draws, one.cursor.steps, one.cursor.bits, one.cursor.trips,
                  one.shots, one.outcomes, one.expectations);
}
static auto fields_of(Expectation& one) {
  return std::tie(one.sum.low, one.sum.high, one.sum_of_squares.low, one.sum_of_squares.high);
}

namespace {

constexpr size_t kLeavesAtOnce = 256;

std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string digest_of(const Request& request) {
  Sha256 hash;
  hash.add(fmt::format("shots {}\nmemory {:d}\nlikely {}\n", request.shots, request.memory, request.likely));
  for (const std::string& index : request.amplitudes) hash.add(fmt::format("amplitude {}\n", index));
  for (const Observable& sum : request.observables) hash.add(fmt::format("observable {}\n", to_text(sum)));
  return to_hex(hash.finish());
}

}  // namespace

static auto fields_of(CheckpointRecord& one) {
  return std::tie(one.snapshot, one.leaf_digests);  // Its body: the file keeps the head.
}

Checkpoint::Checkpoint(const std::filesystem::path& folder, const Oplog& log)
    : CheckpointFile(folder, oplog_digest(log)), log_(log) {
  const std::optional<CheckpointHead>& found_head = head();
  if (!found_head) return;
  CheckpointRecord& record = found_.emplace(CheckpointRecord{*found_head});
  read_body(record);
  if (record.leaf_digests.size() != log.header.leaves() ||
      unread_bytes() != stored_leaves(record).size() * leaf_bytes()) {
    refuse("is damaged: it has the wrong size");
  }
}

bool Checkpoint::found_for(const Request& request) const {
  return found_ && found_->request_digest == digest_of(request);
}

void Checkpoint::set_request(const Request& request) {
  set_request_digest(digest_of(request), request.seed);
  if (found_ && !fits(found_->snapshot, log_, request)) refuse("is damaged: it does not fit this run");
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
  close();
}

void Checkpoint::save(Snapshot snapshot, State& state, unsigned threads) const {
  CheckpointRecord record{{}, std::move(snapshot), state.leaf_digests(log_.header, threads)};
  write(record, [&](const Sink& sink) {
    std::vector<std::byte> buffer;
    for (const uint64_t leaf : stored_leaves(record)) sink(text_of(state.read_leaf(leaf, buffer)));
  });
}

}  // namespace ketseal
