#pragma once

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <vector>

#include "oplog/shots/format.h"
#include "support/error.h"

namespace ketseal::shots {

// Reads a file of shots in constant memory. The text formats may have CRLF, a BOM and no final newline.
// Whatever does not fit the format and the columns is an input error that says where it is.
class Reader {
 public:
  Reader(std::istream& file, std::string name, Format format, const Columns& columns);

  // Reads the next `count` shots into `rows`, which has room for count * columns.bytes() bytes. Gives fewer
  // only at the end of the file. Shots of no bits take no room in b8 and ptb64, and so never run out.
  size_t read(std::span<uint8_t> rows, size_t count);
  // Whether the file holds no more.
  bool at_end();

 private:
  using Row = std::span<uint8_t>;

  void read_01(Row row);
  void read_b8(Row row);
  void read_r8(Row row);
  void read_ptb64(Row row);
  void read_hits(Row row);
  void read_dets(Row row);

  // The next byte, or kEnd.
  int peek();
  bool take(char byte);
  void take_bytes(std::span<uint8_t> bytes);
  bool at_line_end();
  void take_line_end(std::string_view expected);
  void take_one(Row row, uint64_t first, uint64_t count);
  Error error(const std::string& message) const;
  Error unexpected(std::string_view expected);

  std::istream& file_;
  std::string name_;
  Format format_;
  Columns columns_;
  std::string buffer_;
  size_t next_ = 0;
  uint64_t buffer_start_ = 0;  // Offsets in the file.
  uint64_t line_start_ = 0;
  uint64_t line_ = 1;
  uint64_t shot_ = 0;
  std::vector<uint8_t> group_;  // The rows of the current ptb64 group.
};

}  // namespace ketseal::shots
