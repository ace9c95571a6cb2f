#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "certs/run_statement.h"
#include "engine/device.h"
#include "engine/snapshot.h"
#include "support/files.h"

// The saved state of a long run: specs/checkpoint.md in C++.
namespace ketseal {

// All of a checkpoint but the amplitudes.
struct CheckpointRecord {
  std::string oplog_digest;
  std::string request_digest;
  uint64_t seed = 0;
  std::vector<ProbedImplementation> implementations;  // All that have worked on the run.
  Snapshot snapshot;
  std::vector<Digest> leaf_digests;
};

// The checkpoint in one folder, which no other run can use while this lasts. The op-log must outlive it.
class Checkpoint {
 public:
  // Makes the folder if need be. Throws an input error if it holds a damaged checkpoint or another op-log's.
  Checkpoint(const std::filesystem::path& folder, const Oplog& log);

  static std::filesystem::path file_in(const std::filesystem::path& folder) {
    return folder / "run.checkpoint";
  }

  // What was found in the folder, if anything.
  const std::optional<CheckpointRecord>& found() const { return found_; }
  // Whether one was found whose run asked for these results, under whatever seed.
  bool found_for(const Request& request) const;
  // Throws an input error if what was found belongs to another request.
  void set_request(const Request& request);
  // Each implementation stands once, with its latest probes, and this one comes last.
  void add_implementation(ProbedImplementation probed);
  const std::vector<ProbedImplementation>& implementations() const { return next_.implementations; }

  // Fills a fresh state with the amplitudes that were found. Throws an input error at a damaged leaf.
  void load(State& state, unsigned threads);
  // Replaces the folder's checkpoint, all at once or not at all.
  void save(Snapshot snapshot, State& state, unsigned threads) const;

 private:
  CheckpointRecord read_record();
  std::string read_bytes(uint64_t count);
  // The leaves that the file holds: the first, and every other that is not all zeros.
  std::vector<uint64_t> stored_leaves(const CheckpointRecord& record) const;
  uint64_t leaf_bytes() const { return uint64_t{log_.header.amplitude_bytes()} << log_.header.leaf_qubits(); }
  [[noreturn]] void refuse(std::string_view reason) const;

  const Oplog& log_;
  std::filesystem::path path_;
  FolderLock lock_;
  std::ifstream file_;
  uint64_t unread_bytes_ = 0;
  std::optional<CheckpointRecord> found_;
  CheckpointRecord next_;  // What every save starts from.
};

}  // namespace ketseal
