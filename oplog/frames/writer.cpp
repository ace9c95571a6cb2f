#include "oplog/frames/writer.h"

#include <fmt/core.h>

#include "oplog/frames/kinds.h"
#include "oplog/spelling.h"

namespace ketseal::frames {
namespace {

template <class Item, class Spell>
std::string list_of(const std::vector<Item>& items, Spell spell) {
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? "" : ",").append(spell(item));
  return text;
}

std::string line_of(const Channel& channel) {
  const auto spell = [](const Outcome& one) { return fmt::format(R"([{},"{}"])", one.flips, one.weight); };
  return fmt::format(R"({{"qubits":{}{},"outcomes":[{}]}})", channel.qubits,
                     channel.record ? R"(,"record":true)" : "", list_of(channel.outcomes, spell));
}

std::string line_of(const Op& op) {
  const KindRecord& record = record_of(op.kind);
  std::string line = fmt::format(R"({{"op":"{}")", record.name);
  if (!record.number.empty()) line += fmt::format(R"(,"{}":{})", record.number, op.number);
  if (record.targets[0] != Target::none) {
    const auto spell = [](uint32_t target) { return std::to_string(target); };
    line += fmt::format(R"(,"targets":[{}])", list_of(op.targets, spell));
  }
  return line + "}";
}

}  // namespace

void write_oplog(const Oplog& log, const Sink& sink) {
  constexpr size_t kPiece = 1U << 16;
  std::string text;
  const auto put = [&](const std::string& line) {
    if (text.size() >= kPiece) {
      sink(text);
      text.clear();
    }
    text.append(line).push_back('\n');
  };
  put(fmt::format(R"({{"format":"{}","kind":"frames","qubits":{},"observables":{},"channels":{}}})",
                  kOplogFormat, log.qubits, log.observables, log.channels.size()));
  for (const Channel& channel : log.channels) put(line_of(channel));
  for (const Op& op : log.ops) put(line_of(op));
  sink(text);
}

}  // namespace ketseal::frames
