#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oplog/shots/format.h"
#include "support/files.h"

namespace ketseal::shots {

// Writes shots byte for byte as Stim does, and gives them to the sink in large pieces.
class Writer {
 public:
  // With `observables_first`, each shot's observables are written before its detectors.
  Writer(Format format, const Columns& columns, Sink sink, bool observables_first = false);

  // Takes the next shots, which have the columns' bits.
  void write(const Rows& rows);
  // Passes on all that is held back. Throws a usage error if that is a part of a ptb64 group.
  void finish();

 private:
  void write_in_format(const Rows& rows);
  Rows with_observables_first(const Rows& rows);
  void write_01(const Rows& rows);
  void write_b8(const Rows& rows);
  void write_r8(const Rows& rows);
  void write_ptb64(const Rows& rows);
  void write_group(const Rows& rows);
  void write_hits(const Rows& rows);
  void write_dets(const Rows& rows);

  // Where a few more bytes may go.
  char* room();
  void put(char byte);
  void put_word(uint64_t word);
  void put_number(uint64_t number);
  void flush();

  Format format_;
  Columns columns_;
  Sink sink_;
  bool observables_first_;
  std::string buffer_;
  size_t used_ = 0;
  std::vector<uint8_t> group_;  // The rows of a ptb64 group that is not whole yet.
  size_t group_shots_ = 0;
  std::vector<uint8_t> reordered_;
};

}  // namespace ketseal::shots
