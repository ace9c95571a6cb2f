#include "verifier/archive.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <istream>
#include <streambuf>

#include "certs/sha256.h"
#include "support/error.h"
#include "support/files.h"
#include "support/memory.h"

namespace ketseal::verifier {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPieceBytes = size_t{1} << 16;

std::string_view oddity_of(mode_t mode) {
  if (S_ISREG(mode)) return "";
  if (S_ISLNK(mode)) return "a link";
  return S_ISFIFO(mode) ? "a pipe" : S_ISSOCK(mode) ? "a socket" : "a device";
}

class Lister {
 public:
  Lister(Archive& archive, unsigned depth) : archive_(archive), depth_(depth) {}

  // `prefix` is the folder's path below the archive's, with its slash.
  void list(const std::string& prefix, unsigned depth) {
    std::vector<std::string> folders;
    std::error_code failure;
    for (fs::directory_iterator entry(archive_.folder / prefix, failure), end; entry != end;
         entry.increment(failure)) {
      if (++entries_ > kArchiveEntries) {
        throw Error(ErrorKind::limit, fmt::format("{} holds more entries than the limit of {}",
                                                  archive_.folder.string(), kArchiveEntries));
      }
      add(prefix + entry->path().filename().string(), folders);
    }
    if (failure && depth == 0)
      throw Error(ErrorKind::file,
                  fmt::format("cannot list {}: {}", archive_.folder.string(), failure.message()));
    if (failure) archive_.problems.push_back(fmt::format("cannot list {}: {}", prefix, failure.message()));

    for (const std::string& folder : folders) {
      if (depth < depth_) {
        list(folder + "/", depth + 1);
      } else {
        archive_.problems.push_back(
            fmt::format("{} lies deeper than the limit of {} folders", folder, depth_));
      }
    }
  }

 private:
  void add(std::string path, std::vector<std::string>& folders) {
    struct stat status = {};
    if (lstat((archive_.folder / path).c_str(), &status) != 0) {
      archive_.problems.emplace_back(file_error("look at", path).what());
    } else if (S_ISDIR(status.st_mode)) {
      folders.push_back(std::move(path));
    } else {
      std::vector<ArchiveFile>& files =
          has_ending(path, kCertificateEnding) ? archive_.certificates : archive_.others;
      files.push_back({std::move(path), oddity_of(status.st_mode), static_cast<uint64_t>(status.st_size),
                       status.st_dev, status.st_ino});
    }
  }

  Archive& archive_;
  unsigned depth_;
  uint64_t entries_ = 0;
};

struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number); }

  const int number;
};

// Gives a listed file piece by piece, and never more than its listed size. It stops after a zero byte, which
// no JSON text holds, so that the holes of a sparse file are not read.
class Pieces {
 public:
  Pieces(const Archive& archive, const ArchiveFile& file)
      : path_(file.path), descriptor_(open_plain(archive, file)), left_(file.bytes) {
    struct stat status = {};
    if (fstat(descriptor_.number, &status) != 0 || !S_ISREG(status.st_mode) || status.st_dev != file.device ||
        status.st_ino != file.inode) {
      throw Error(ErrorKind::file, fmt::format("{} was replaced after the folder was listed", path_));
    }
  }

  // Empty at the end. It lasts until the next call.
  std::string& next(size_t most = kPieceBytes) {
    piece_.resize(std::min<uint64_t>(most, left_));
    const ssize_t bytes = piece_.empty() ? 0 : read(descriptor_.number, piece_.data(), piece_.size());
    if (bytes < 0) throw file_error("read", path_);
    piece_.resize(static_cast<size_t>(bytes));
    left_ = piece_.find('\0') == std::string::npos ? left_ - piece_.size() : 0;
    return piece_;
  }

 private:
  static int open_plain(const Archive& archive, const ArchiveFile& file) {
    if (!file.oddity.empty())
      throw Error(ErrorKind::file,
                  fmt::format("{} is {}, and only plain files are read", file.path, file.oddity));
    const int number =
        open((archive.folder / file.path).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (number < 0) throw file_error("read", file.path);
    return number;
  }

  const std::string& path_;
  Descriptor descriptor_;
  uint64_t left_;
  std::string piece_;
};

// Feeds the op-log's reader, and stops it before what it has read outgrows the allowance.
class MeteredText : public std::streambuf {
 public:
  MeteredText(Pieces& pieces, const Allowance& allowance) : pieces_(pieces), allowance_(allowance) {}

 private:
  int_type underflow() override {
    // The most that a byte becomes in an op, a line in the list of ops, and a byte of the line being parsed.
    constexpr double kPerByte = 6, kPerLine = 384, kPerLineByte = 48;
    std::string& piece = pieces_.next();
    if (piece.empty()) return traits_type::eof();
    const auto lines = static_cast<double>(std::ranges::count(piece, '\n'));
    const auto bytes = static_cast<double>(piece.size());
    kept_ += kPerByte * bytes + kPerLine * lines;
    line_bytes_ = lines > 0 ? bytes : line_bytes_ + bytes;
    longest_line_ = std::max(longest_line_, line_bytes_);
    allowance_.require_bytes(kept_ + kPerLineByte * longest_line_);
    setg(piece.data(), piece.data(), piece.data() + piece.size());
    return traits_type::to_int_type(piece.front());
  }

  Pieces& pieces_;
  const Allowance& allowance_;
  double kept_ = 0;
  double line_bytes_ = 0;
  double longest_line_ = 0;
};

}  // namespace

Archive list_archive(const fs::path& folder, unsigned depth) {
  Archive archive = {.folder = folder};
  Lister(archive, depth).list("", 0);
  std::ranges::sort(archive.certificates, {}, &ArchiveFile::path);
  std::ranges::sort(archive.others, {}, &ArchiveFile::path);
  std::ranges::sort(archive.problems);
  return archive;
}

bool has_ending(std::string_view name, std::string_view ending) {
  return name.size() >= ending.size() &&
         strncasecmp(&name[name.size() - ending.size()], ending.data(), ending.size()) == 0;
}

bool starts_like_oplog(std::string_view start) {
  start = without_bom(start);
  start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  return start.starts_with('{') &&
         start.substr(0, start.find('\n')).find("\"ketseal/oplog/") != std::string_view::npos;
}

double certificate_memory(const ArchiveFile& file) {
  return 40 * static_cast<double>(file.bytes);
}

Envelope read_listed_envelope(const Archive& archive, const ArchiveFile& file, const Allowance& allowance) {
  Pieces pieces(archive, file);
  if (file.bytes > kCertificateBytes) {
    throw Error(ErrorKind::limit,
                fmt::format("{} is larger than the limit of {}", file.path, format_bytes(kCertificateBytes)));
  }
  allowance.require_bytes(certificate_memory(file));
  std::string text;
  for (std::string_view piece = pieces.next(); !piece.empty(); piece = pieces.next()) text += piece;
  return parse_envelope(text, file.path);
}

AnyOplog read_listed_oplog(const Archive& archive, const ArchiveFile& file, const Allowance& allowance) {
  Pieces pieces(archive, file);
  MeteredText buffer(pieces, allowance);
  std::istream text(&buffer);
  text.exceptions(std::ios::badbit);  // Lets the buffer's errors through.
  return read_any_oplog(text, file.path);
}

std::string listed_file_digest(const Archive& archive, const ArchiveFile& file) {
  try {
    Pieces pieces(archive, file);
    Sha256 hash;
    for (std::string_view piece = pieces.next(); !piece.empty(); piece = pieces.next()) hash.add(piece);
    return to_hex(hash.finish());
  } catch (const Error&) {
    return "";
  }
}

bool is_oplog(const Archive& archive, const ArchiveFile& file) {
  if (!file.oddity.empty()) return false;
  if (has_ending(file.path, ".oplog")) return true;
  try {
    return starts_like_oplog(Pieces(archive, file).next(4096));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace ketseal::verifier
