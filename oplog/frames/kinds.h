#pragma once

#include <array>
#include <string_view>

#include "oplog/frames/oplog.h"

// The one table of ops, for the reader, the writer and the checker.
namespace ketseal::frames {

enum class Target : uint8_t { none, qubit, pauli, lookback, sweep_bit };

struct KindRecord {
  std::string_view name;
  std::array<Target, 2> targets = {};  // What comes in turn in its list; of noise, the channel says.
  std::string_view number = {};        // The field that holds Op::number, if there is one.
};

// In the order of Kind.
constexpr std::array<KindRecord, 19> kKinds = {{
    {"h", {Target::qubit}},
    {"s", {Target::qubit}},
    {"cx", {Target::qubit, Target::qubit}},
    {"cz", {Target::qubit, Target::qubit}},
    {"pauli", {Target::pauli}},
    {"measure", {Target::qubit}},
    {"reset", {Target::qubit}},
    {"pad", {}, "records"},
    {"invert", {Target::lookback}},
    {"noise", {Target::qubit}, "channel"},
    {"error", {Target::pauli}, "channel"},
    {"otherwise", {Target::pauli}, "channel"},
    {"feedback", {Target::lookback, Target::pauli}},
    {"sweep", {Target::sweep_bit, Target::pauli}},
    {"detector", {Target::lookback}},
    {"observe", {Target::lookback}, "observable"},
    {"observe_pauli", {Target::pauli}, "observable"},
    {"repeat", {}, "times"},
    {"end"},
}};
static_assert(kKinds.size() == static_cast<size_t>(Kind::end) + 1);

constexpr const KindRecord& record_of(Kind kind) {
  return kKinds.at(static_cast<size_t>(kind));
}

}  // namespace ketseal::frames
