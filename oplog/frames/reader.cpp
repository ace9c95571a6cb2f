#include "oplog/frames/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "oplog/frames/kinds.h"
#include "oplog/frames/validate.h"

namespace ketseal::frames {
namespace {

void require(const Verdict& verdict, JsonValue line) {
  if (verdict)
    throw Error(verdict->kind, line.find(verdict->field).value_or(line).position(), verdict->message);
}

Outcome read_outcome(JsonValue value) {
  if (!value.is_array() || value.items().size() != 2) value.expected("an outcome, [flips, weight]");
  return {(*value.items().begin()).uint32(), (*++value.items().begin()).uint64_string()};
}

Channel read_channel(JsonValue line) {
  line.allow_only({"qubits", "record", "outcomes"});
  const std::optional<JsonValue> record = line.find("record");
  Channel channel = {line["qubits"].uint32(), record && record->boolean(),
                     read_list(line["outcomes"], read_outcome)};
  require(check_channel(channel), line);
  return channel;
}

Op read_op(JsonValue line) {
  const auto* record = std::ranges::find(kKinds, line["op"].string(), &KindRecord::name);
  if (record == kKinds.end()) line["op"].expected("the name of a frames op");
  const bool has_targets = record->targets[0] != Target::none, has_number = !record->number.empty();
  line.allow_only({"op", has_targets ? "targets" : "op", has_number ? record->number : "op"});
  Op op = {static_cast<Kind>(record - kKinds.begin())};
  if (has_targets) op.targets = read_list(line["targets"], [](JsonValue item) { return item.uint32(); });
  if (has_number) op.number = static_cast<uint64_t>(line[record->number].integer(0, INT64_MAX));
  return op;
}

}  // namespace

Oplog read_oplog(JsonValue header, Lines& lines) {
  if (header["kind"].string() != "frames") header["kind"].expected("\"frames\"");
  header.allow_only({"format", "kind", "qubits", "observables", "channels"});
  Oplog log = {header["qubits"].uint32(), header["observables"].uint32()};
  require(check_sizes(log), header);
  const uint32_t channels = header["channels"].uint32();
  if (channels > kMaxChannels) {
    throw Error(ErrorKind::limit, header["channels"].position(),
                fmt::format("more noise channels than the limit of {}", kMaxChannels));
  }
  while (log.channels.size() < channels) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) throw Error(ErrorKind::input, lines.end(), "expected a channel, found the end of the file");
    log.channels.push_back(read_channel(lines.parse(*line)));
  }
  OpChecker checker(log);
  while (const std::optional<std::string_view> text = lines.next()) {
    const JsonValue line = lines.parse(*text);
    require(checker.check(log.ops.emplace_back(read_op(line))), line);
  }
  if (const Verdict verdict = checker.check_end()) throw Error(verdict->kind, lines.end(), verdict->message);
  return log;
}

Oplog read_oplog(std::istream& text, const std::string& name) {
  Lines lines(text, name);
  return read_oplog(lines.header(), lines);
}

}  // namespace ketseal::frames
