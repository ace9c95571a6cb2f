#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <list>
#include <memory>
#include <random>
#include <system_error>

#include "support/memory.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A file under a temporary name, which goes when this does.
class Draft {
 public:
  explicit Draft(fs::path destination) : destination(std::move(destination)) {
    std::random_device random;
    path = this->destination.parent_path() / fmt::format(".ketseal-{:08x}{:08x}.tmp", random(), random());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path.c_str()); }

  fs::path destination;
  fs::path path;
};

File write_to(const fs::path& path, int flags, const OutputFile& output) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, output.secret ? 0600 : 0666);
  File file(descriptor < 0 ? nullptr : fdopen(descriptor, "w"));
  if (!file) throw file_error("write", output.path);
  output.write([&](std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) {
      throw file_error("write", output.path);
    }
  });
  if (std::fflush(file.get()) != 0) throw file_error("write", output.path);
  return file;
}

bool same_bytes(const fs::path& first, const fs::path& second) {
  std::error_code failure;  // Set for anything but a regular file.
  if (fs::file_size(first, failure) != fs::file_size(second, failure) || failure) return false;
  std::ifstream a(first, std::ios::binary), b(second, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(a), Bytes(), Bytes(b), Bytes());
}

bool rename_unless_taken(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  return errno == EINVAL && link(from.c_str(), to.c_str()) == 0;  // NFS lacks that flag.
}

// Gives the draft its own name. False if the file was there already, with the same bytes.
bool publish(const Draft& draft, Overwrite overwrite) {
  const bool renamed = overwrite == Overwrite::always
                           ? std::rename(draft.path.c_str(), draft.destination.c_str()) == 0
                           : rename_unless_taken(draft.path, draft.destination);
  if (renamed) return true;
  if (errno != EEXIST) throw file_error("write", draft.destination);
  if (same_bytes(draft.path, draft.destination)) return false;
  throw Error(ErrorKind::file, fmt::format("{} already exists", draft.destination.string()));
}

// Makes a new name last through a power cut, on the file systems that can.
void sync_folder_of(const fs::path& path) {
  const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

Error file_error(std::string_view action, const fs::path& path) {
  const std::string reason = std::generic_category().message(errno);
  return {ErrorKind::file, fmt::format("cannot {} {}: {}", action, path.string(), reason)};
}

std::string read_file(const fs::path& path, uint64_t max_bytes) {
  const auto check_size = [&](uint64_t bytes) {
    if (bytes <= max_bytes) return;
    throw Error(ErrorKind::limit, fmt::format("{} is larger than the limit of {}", path.string(),
                                              format_bytes(static_cast<double>(max_bytes))));
  };
  const File file(std::fopen(path.c_str(), "re"));
  if (!file) throw file_error("read", path);

  std::string text;
  std::error_code no_size;
  if (const uint64_t size = fs::file_size(path, no_size); !no_size) {
    check_size(size);
    text.reserve(size);
  }
  std::string piece(size_t{1} << 16, '\0');
  while (std::feof(file.get()) == 0) {
    const size_t bytes = std::fread(piece.data(), 1, piece.size(), file.get());
    if (std::ferror(file.get()) != 0) throw file_error("read", path);
    check_size(text.size() + bytes);
    text.append(piece, 0, bytes);
  }
  return text;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

void write_files(const std::vector<OutputFile>& files, Overwrite overwrite) {
  std::list<Draft> drafts;
  for (const OutputFile& output : files) {
    std::error_code absent;
    const fs::file_status status = fs::status(output.path, absent);
    if (fs::is_directory(status))
      throw Error(ErrorKind::file, fmt::format("{} is a folder", output.path.string()));
    const bool replaces = overwrite == Overwrite::always && fs::exists(status);
    if (replaces && !fs::is_regular_file(status)) {
      write_to(output.path, 0, output);
      continue;
    }
    // A link stays, and the file that it leads to is replaced.
    const Draft& draft = drafts.emplace_back(replaces ? fs::canonical(output.path, absent) : output.path);
    const File file = write_to(draft.path, O_CREAT | O_EXCL, output);
    if (fsync(fileno(file.get())) != 0) throw file_error("write", output.path);
  }

  std::vector<fs::path> published;
  try {
    for (const Draft& draft : drafts) {
      if (publish(draft, overwrite)) published.push_back(draft.destination);
    }
  } catch (...) {
    if (overwrite == Overwrite::never) {
      for (const fs::path& path : published) unlink(path.c_str());
    }
    throw;
  }
  for (const fs::path& path : published) sync_folder_of(path);
}

}  // namespace ketseal
