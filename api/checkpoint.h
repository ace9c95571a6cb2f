#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "api/checkpoint_file.h"
#include "engine/device.h"
#include "engine/snapshot.h"

// The saved state of a long state-vector run: specs/checkpoint.md in C++.
namespace ketseal {

// All of a checkpoint but the amplitudes.
struct CheckpointRecord : CheckpointHead {
  Snapshot snapshot;
  std::vector<Digest> leaf_digests;
};

// The op-log must outlive it.
class Checkpoint : public CheckpointFile {
 public:
  Checkpoint(const std::filesystem::path& folder, const Oplog& log);

  // What was found in the folder, if anything.
  const std::optional<CheckpointRecord>& found() const { return found_; }
  // Whether one was found whose run asked for these results, under whatever seed.
  bool found_for(const Request& request) const;
  // Throws an input error if what was found belongs to another request.
  void set_request(const Request& request);

  // Fills a fresh state with the amplitudes that were found. Throws an input error at a damaged leaf.
  void load(State& state, unsigned threads);
  // Replaces the folder's checkpoint, all at once or not at all.
  void save(Snapshot snapshot, State& state, unsigned threads) const;

 private:
  // The leaves that the file holds: the first, and every other that is not all zeros.
  std::vector<uint64_t> stored_leaves(const CheckpointRecord& record) const;
  uint64_t leaf_bytes() const { return uint64_t{log_.header.amplitude_bytes()} << log_.header.leaf_qubits(); }

  const Oplog& log_;
  std::optional<CheckpointRecord> found_;
};

}  // namespace ketseal
