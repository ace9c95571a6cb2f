#include "api/outputs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <system_error>

#include "support/error.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

bool already_written(const OutputFile& output) {
  if (!output.write) return false;
  std::ifstream file(output.path, std::ios::binary);
  std::string piece;
  bool same = true;
  output.write([&](std::string_view bytes) {
    piece.resize(bytes.size());
    same = same && file.read(piece.data(), static_cast<std::streamsize>(piece.size())) && piece == bytes;
  });
  return same && file.peek() == std::ifstream::traits_type::eof();
}

void check_output(const OutputFile& output, Overwrite overwrite) {
  const auto refuse = [&](std::string_view reason) {
    throw Error(ErrorKind::file, fmt::format("cannot write {}: {}", output.path.string(), reason));
  };
  std::error_code missing;
  const fs::file_status status = fs::status(output.path, missing);
  if (fs::is_directory(status)) refuse("it is a folder");
  if (fs::exists(status) && overwrite == Overwrite::never) {
    if (!fs::is_regular_file(status) || !already_written(output)) refuse("it exists; --force replaces it");
  } else if (!fs::is_other(status) && access((output.path.parent_path() / ".").c_str(), W_OK) != 0) {
    throw file_error("write", output.path);
  }
}

}  // namespace

fs::path with_suffix(const fs::path& base, std::string_view suffix) {
  const fs::path name = base.filename();
  if (name.empty() || name == "." || name == "..") {
    throw Error(ErrorKind::usage, fmt::format("found '{}', expected the start of a file name, such as '{}'",
                                              base.string(), (base / "name").string()));
  }
  return fs::path(base) += suffix;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return a == b || fs::equivalent(a, b, missing) ||
         (a.filename() == b.filename() &&
          fs::equivalent(a.parent_path() / ".", b.parent_path() / ".", missing));
}

void check_outputs(const std::vector<OutputFile>& outputs, const std::vector<fs::path>& inputs,
                   Overwrite overwrite) {
  std::vector<fs::path> in_use = inputs;
  for (const OutputFile& output : outputs) {
    if (output.path.filename().empty()) {
      throw Error(ErrorKind::usage, fmt::format("found '{}', expected a file name", output.path.string()));
    }
    for (const fs::path& other : in_use) {
      if (!same_file(output.path, other)) continue;
      throw Error(ErrorKind::usage, fmt::format("cannot write {}: this job already reads or writes that file",
                                                output.path.string()));
    }
    check_output(output, overwrite);
    in_use.push_back(output.path);
  }
}

void check_not_diverted(const fs::path& output, const fs::path& folder) {
  const auto refuse = [&](const fs::path& place, std::string_view reason) {
    throw Error(ErrorKind::file,
                fmt::format("cannot write {}: {} {}", output.string(), place.string(), reason));
  };
  std::error_code missing;
  const fs::path root = fs::canonical(folder, missing);
  if (missing) return;
  const auto inside = [&](const fs::path& path) {
    return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
  };

  // The path is resolved part by part, as the system would, so that `reached` never holds a link.
  constexpr unsigned kMostLinks = 40;
  const fs::path whole = fs::absolute(output);
  std::deque<fs::path> parts(whole.begin(), whole.end());
  fs::path reached;
  for (unsigned links = 0; !parts.empty();) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") continue;
    const fs::path next = part == ".." ? reached.parent_path() : reached / part;
    if (!fs::is_symlink(fs::symlink_status(next, missing))) {
      reached = next;
      continue;
    }
    if (inside(next)) refuse(next, "is a link inside the audited folder");
    if (++links > kMostLinks) refuse(next, "leads through too many links");
    const fs::path target = fs::read_symlink(next);
    parts.insert(parts.begin(), target.begin(), target.end());
  }
  if (inside(reached) && fs::is_other(fs::symlink_status(reached, missing)))
    refuse(reached, "is inside the audited folder, and is no plain file");
}

}  // namespace ketseal
