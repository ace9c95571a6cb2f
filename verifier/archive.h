#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "certs/envelope.h"
#include "oplog/any.h"
#include "verifier/cost.h"

// A folder from someone who is not trusted. No link in it is followed, and only plain files are opened.
namespace ketseal::verifier {

constexpr unsigned kArchiveDepth = 64;
constexpr uint64_t kArchiveEntries = uint64_t{1} << 22;

struct ArchiveFile {
  std::string path;         // Below the archive's folder.
  std::string_view oddity;  // Such as "a link"; empty for a plain file.
  uint64_t bytes = 0;
  uint64_t device = 0;  // With the inode, tells whether a name still leads to the file that was listed.
  uint64_t inode = 0;
};

struct Archive {
  std::filesystem::path folder;
  std::vector<ArchiveFile>
      certificates;  // Whatever is named *.cert.json, folders aside. Both lists are sorted.
  std::vector<ArchiveFile> others;
  std::vector<std::string> problems;  // Places that could not be listed, where certificates may hide.
};

// Goes down `depth` folders. Throws a file error if `folder` itself cannot be listed.
Archive list_archive(const std::filesystem::path& folder, unsigned depth = kArchiveDepth);

// Whether the name ends so, in any case.
bool has_ending(std::string_view name, std::string_view ending);
// Whether a file that starts with these bytes is meant as an op-log.
bool starts_like_oplog(std::string_view start);

// An upper estimate of the memory that a certificate takes once it is read.
double certificate_memory(const ArchiveFile& file);

// These throw a file, input, limit or memory error. A sparse file costs no more than its first hole.
Envelope read_listed_envelope(const Archive& archive, const ArchiveFile& file, const Allowance& allowance);
AnyOplog read_listed_oplog(const Archive& archive, const ArchiveFile& file, const Allowance& allowance);

// In hex. Empty if the file cannot be read.
std::string listed_file_digest(const Archive& archive, const ArchiveFile& file);

// By its name, or else by its first bytes.
bool is_oplog(const Archive& archive, const ArchiveFile& file);

}  // namespace ketseal::verifier
