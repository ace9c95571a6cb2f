#include "support/error.h"

#include <fmt/core.h>

#include <array>

namespace ketseal {
namespace {

struct KindRecord {
  std::string_view name;
  int exit_status;
};

KindRecord record_of(ErrorKind kind) {
  constexpr std::array<KindRecord, 9> kRecords = {{{"check", 1},
                                                   {"usage", 2},
                                                   {"input", 2},
                                                   {"limit", 2},
                                                   {"file", 2},
                                                   {"overflow", 2},
                                                   {"memory", 3},
                                                   {"device", 3},
                                                   {"stopped", 130}}};
  return kRecords.at(static_cast<size_t>(kind));
}

}  // namespace

Error::Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}

Error::Error(ErrorKind kind, const Position& position, const std::string& message)
    : std::runtime_error(fmt::format("{}:{}:{}: {}", position.file, position.line, position.column, message)),
      kind(kind),
      position(position) {}

Error::Error(ErrorKind kind, uint64_t op, const std::string& message)
    : std::runtime_error(fmt::format("op {}: {}", op, message)), kind(kind), op(op) {}

Error overflow_error(uint64_t op) {
  return {ErrorKind::overflow, op, "overflow: a part of an amplitude left the range [-2, 2)"};
}

std::string_view name_of(ErrorKind kind) {
  return record_of(kind).name;
}

int exit_status(ErrorKind kind) {
  return record_of(kind).exit_status;
}

}  // namespace ketseal
