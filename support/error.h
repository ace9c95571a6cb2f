#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ketseal {

enum class ErrorKind {
  check,     // A signature, replay or comparison failed.
  usage,     // The request makes no sense.
  input,     // A file's content is wrong.
  limit,     // The input is past a documented limit.
  file,      // A file cannot be read or written.
  overflow,  // An amplitude left its range.
  memory,    // The job does not fit.
  device,    // A device is missing, lost or wrong.
  stopped,   // The caller asked the job to stop.
};

// Lines and columns count from 1.
struct Position {
  std::string file;
  uint64_t line = 1;
  uint64_t column = 1;
};

// The one exception that Ketseal throws. what() starts with "file:line:column: " if there is a position.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message);
  Error(ErrorKind kind, const Position& position, const std::string& message);
  // A fault while running op number `op` of an op-log.
  Error(ErrorKind kind, uint64_t op, const std::string& message);

  ErrorKind kind;
  std::optional<Position> position;
  std::optional<uint64_t> op;
};

Error overflow_error(uint64_t op);
std::string_view name_of(ErrorKind kind);
int exit_status(ErrorKind kind);

}  // namespace ketseal
