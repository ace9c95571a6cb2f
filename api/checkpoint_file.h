#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/packing.h"
#include "certs/run_statement.h"
#include "support/files.h"

// The container of specs/checkpoint.md, for every kind of op-log.
namespace ketseal {

// What every record starts with.
struct CheckpointHead {
  std::string oplog_digest;
  std::string request_digest;
  uint64_t seed = 0;
  std::vector<ProbedImplementation> implementations;  // All that have worked on the run.
};

// The checkpoint in one folder, which no other run can use while this lasts. After the head, its record has a
// body, and after the record come any further bytes.
class CheckpointFile {
 public:
  // Makes the folder if need be. Throws an input error if it holds a damaged checkpoint or another op-log's.
  CheckpointFile(const std::filesystem::path& folder, std::string oplog_digest);

  static std::filesystem::path file_in(const std::filesystem::path& folder) {
    return folder / "run.checkpoint";
  }

  // What was found in the folder, if anything.
  const std::optional<CheckpointHead>& head() const { return head_; }
  // Throws an input error if what was found belongs to another request.
  void set_request_digest(std::string digest, uint64_t seed);
  // Those of this job, one for each rank. They come last, and earlier ones that are like any of them go.
  void add_implementations(std::vector<ProbedImplementation> ranks);
  const std::vector<ProbedImplementation>& implementations() const { return next_.implementations; }

  // These read what was found, once and in order.
  template <class Body>
  void read_body(Body& body) {
    Unpacker unpacker{body_};
    transfer(unpacker, body);
    if (!unpacker.whole || !unpacker.rest.empty()) refuse("is damaged: its record is malformed");
    body_ = std::string();
  }
  uint64_t unread_bytes() const { return unread_bytes_; }
  std::string read_bytes(uint64_t count);
  void close() { file_.close(); }  // Or its space would stay taken once it is replaced.

  // Replaces the folder's checkpoint, all at once or not at all.
  template <class Body>
  void write(
      Body& body, const std::function<void(const Sink&)>& further_bytes = [](const Sink&) {}) const {
    Packer record = packed_head();
    transfer(record, body);
    write_record(record.text, further_bytes);
  }

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  CheckpointHead read_head();
  Packer packed_head() const;
  void write_record(std::string_view record, const std::function<void(const Sink&)>& further_bytes) const;

  std::filesystem::path path_;
  FolderLock lock_;
  std::ifstream file_;
  uint64_t unread_bytes_ = 0;
  std::optional<CheckpointHead> head_;
  std::string body_;
  CheckpointHead next_;  // What every save starts with.
};

}  // namespace ketseal
