#include "oplog/any.h"

#include <fmt/core.h>

#include <array>
#include <fstream>

#include "oplog/frames/reader.h"
#include "oplog/frames/writer.h"
#include "oplog/reader.h"
#include "oplog/temper/text.h"
#include "oplog/writer.h"

namespace ketseal {
namespace {

constexpr std::array<std::string_view, std::variant_size_v<AnyOplog>> kKinds = {"statevector", "frames",
                                                                                temper::kKind};

struct Size {
  OplogSize operator()(const Oplog& log) const {
    return {{log.header.qubits, "qubit"}, {log.ops.size(), "op"}};
  }
  OplogSize operator()(const frames::Oplog& log) const {
    return {{log.qubits, "qubit"}, {log.ops.size(), "op"}};
  }
  OplogSize operator()(const temper::Oplog& log) const {
    return {{log.lattice.sites(), "spin"},
            {log.temperatures.size(), "temperature"},
            {log.schedule.sweeps, "sweep"}};
  }
};

}  // namespace

std::string_view kind_of(const AnyOplog& log) {
  return kKinds.at(log.index());
}

AnyOplog read_any_oplog(std::istream& text, const std::string& name) {
  Lines lines(text, name);
  const JsonValue header = lines.header();
  const std::optional<JsonValue> kind = header.find("kind");
  if (!kind || kind->string() == kKinds[0]) return read_oplog(header, lines);
  if (kind->string() == kKinds[1]) return frames::read_oplog(header, lines);
  if (kind->string() == kKinds[2]) return temper::read_oplog(header, lines);
  kind->expected(fmt::format(R"("{}", "{}" or "{}")", kKinds[0], kKinds[1], kKinds[2]));
}

AnyOplog read_any_oplog(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  return read_any_oplog(file, path.string());
}

void write_any_oplog(const AnyOplog& log, const Sink& sink) {
  std::visit([&](const auto& one) { write_oplog(one, sink); }, log);
}

OplogSize size_of(const AnyOplog& log) {
  return std::visit(Size(), log);
}

}  // namespace ketseal
