#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <memory>
#include <random>
#include <set>
#include <system_error>

#include "support/memory.h"

namespace ketseal {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// The destination's own name may be too long to add to.
std::string draft_prefix(const fs::path& destination) {
  return fmt::format(".ketseal-{:016x}-", fs::hash_value(destination.filename()));
}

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

// Makes a new name last through a power cut, on the file systems that can.
void sync_folder(const fs::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

Error file_error(std::string_view action, const fs::path& path) {
  const ErrorKind kind = errno == ENOMEM ? ErrorKind::memory : ErrorKind::file;
  const std::string reason = std::generic_category().message(errno);
  return {kind, fmt::format("cannot {} {}: {}", action, path.string(), reason)};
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
  std::string piece(std::clamp<size_t>(text.capacity(), BUFSIZ, size_t{1} << 16), '\0');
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

Drafts::Draft::Draft(fs::path destination) : destination(std::move(destination)) {
  std::random_device random;
  const fs::path stem = this->destination.parent_path() /
                        fmt::format("{}{:08x}{:08x}", draft_prefix(this->destination), random(), random());
  path = fs::path(stem) += ".tmp";
  earlier = fs::path(stem) += ".old";
}

Drafts::Draft::~Draft() {
  unlink(path.c_str());
  unlink(earlier.c_str());
}

void Drafts::Draft::publish(Overwrite overwrite) {
  if (overwrite == Overwrite::always) {
    // Only a file system with no hard links loses the way back.
    const int failure = link(destination.c_str(), earlier.c_str()) == 0 ? 0 : errno;
    replaced = failure != ENOENT;
    if (failure == ENOSPC || failure == EDQUOT) throw file_error("write", destination);
    published = std::rename(path.c_str(), destination.c_str()) == 0;
  } else {
    published = rename_unless_taken(path, destination);
  }
  if (published) return;
  if (errno != EEXIST) throw file_error("write", destination);
  if (!same_bytes(path, destination))
    throw Error(ErrorKind::file, fmt::format("{} already exists", destination.string()));
}

void Drafts::Draft::retract() {
  if (!published) return;
  if (!replaced) {
    unlink(destination.c_str());
  } else if (std::rename(earlier.c_str(), destination.c_str()) != 0) {
    earlier.clear();  // It is the earlier file's last name.
  }
}

void Drafts::write(const OutputFile& output) {
  std::error_code absent;
  const fs::file_status status = fs::status(output.path, absent);
  if (fs::is_directory(status))
    throw Error(ErrorKind::file, fmt::format("{} is a folder", output.path.string()));
  const bool replaces = overwrite_ == Overwrite::always && fs::exists(status);
  if (replaces && !fs::is_regular_file(status)) {
    write_to(output.path, 0, output);
    return;
  }
  // A link stays, and the file that it leads to is replaced.
  const Draft& draft = drafts_.emplace_back(replaces ? fs::canonical(output.path) : output.path);
  const File file = write_to(draft.path, O_CREAT | O_EXCL, output);
  if (durability_ == Durability::synced && fsync(fileno(file.get())) != 0)
    throw file_error("write", output.path);
}

void Drafts::publish(const std::function<void()>& then) {
  try {
    std::set<fs::path> folders;
    for (Draft& draft : drafts_) {
      draft.publish(overwrite_);
      if (durability_ == Durability::synced) folders.insert(draft.destination.parent_path() / ".");
    }
    for (const fs::path& folder : folders) sync_folder(folder);
    then();
  } catch (...) {
    for (auto draft = drafts_.rbegin(); draft != drafts_.rend(); ++draft) draft->retract();
    throw;
  }
  drafts_.clear();
}

void write_files(const std::vector<OutputFile>& files, Overwrite overwrite) {
  Drafts drafts(overwrite);
  for (const OutputFile& output : files) drafts.write(output);
  drafts.publish();
}

void remove_drafts_of(const fs::path& destination) {
  const std::string prefix = draft_prefix(destination);
  for (const fs::path& path : fs::directory_iterator(destination.parent_path() / ".")) {
    if (path.filename().string().starts_with(prefix)) fs::remove(path);
  }
}

FolderLock::FolderLock(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) errno = failure.value();
  if (!failure) descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) throw file_error("use the folder", folder);
  // Some network file systems have no such locks, and refuse with another error.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw Error(ErrorKind::file, fmt::format("another run is using the folder {}", folder.string()));
}

FolderLock::~FolderLock() {
  close(descriptor_);
}

}  // namespace ketseal
