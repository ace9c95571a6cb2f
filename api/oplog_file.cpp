#include "api/oplog_file.h"

#include <fmt/core.h>
#include <strings.h>

#include <array>

#include "api/outputs.h"
#include "certs/sha256.h"

namespace ketseal {

bool has_ending(const std::filesystem::path& path, const char* ending) {
  return strcasecmp(path.extension().c_str(), ending) == 0;
}

JsonValue header_of_kind(Lines& lines, std::string_view kind) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kCommands = {
      {{"statevector", "`ketseal run`"},
       {"frames", "`ketseal sample` or `ketseal detect`"},
       {"temper", "`ketseal temper`"}}};
  const JsonValue header = lines.header();
  const std::optional<JsonValue> field = header.find("kind");
  const std::string_view found = field ? field->string() : "statevector";
  for (const auto& [other, command] : kCommands) {
    if (found != other || found == kind) continue;
    throw Error(ErrorKind::input, lines.here(),
                fmt::format("found a {} op-log, expected a {} one; give it to {}", found, kind, command));
  }
  return header;
}

std::string save_oplog(const OutputFile& oplog, const std::filesystem::path& input, Overwrite overwrite) {
  std::string digest;
  const auto write = [&](const Sink& sink) {
    Sha256 hash;
    oplog.write([&](std::string_view bytes) {
      hash.add(bytes);
      sink(bytes);
    });
    digest = to_hex(hash.finish());
  };
  // A pipe or a device, such as /dev/stdout, has no content to lose.
  if (std::error_code missing; std::filesystem::is_other(oplog.path, missing)) overwrite = Overwrite::always;
  const std::vector<OutputFile> files = {{oplog.path, write}};
  check_outputs(files, {input}, overwrite);
  write_files(files, overwrite);
  return digest;
}

}  // namespace ketseal
