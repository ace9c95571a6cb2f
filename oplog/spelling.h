#pragma once

#include <array>
#include <string_view>
#include <variant>

#include "oplog/oplog.h"

// The words of an op-log that the reader and the writer share.
namespace ketseal {

constexpr std::string_view kOplogFormat = "ketseal/oplog/1";

// In the order of Op's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Op>> kOpNames = {
    "gate", "measure", "reset", "set", "if", "else", "loop", "break", "end"};

// In the order of Operator.
constexpr std::array<std::string_view, 16> kOperatorNames = {"add",  "sub", "mul", "div", "divu", "rem",
                                                             "remu", "and", "or",  "xor", "shl",  "shr",
                                                             "shru", "eq",  "lt",  "ltu"};
static_assert(kOperatorNames.size() == static_cast<size_t>(Operator::ltu) + 1);

}  // namespace ketseal
