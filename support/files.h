#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ketseal {

// Takes a file's bytes, piece by piece.
using Sink = std::function<void(std::string_view)>;

// "cannot <action> <path>: <the system's reason, from errno>".
Error file_error(std::string_view action, const std::filesystem::path& path);

// The whole of a file. Throws a file error that gives the system's reason, or a limit error.
std::string read_file(const std::filesystem::path& path, uint64_t max_bytes);

std::string_view without_bom(std::string_view text);

struct OutputFile {
  std::filesystem::path path;
  std::function<void(const Sink&)> write;
  bool secret = false;  // Mode 0600 from the first byte.
};

enum class Overwrite { never, always };
// Whether a file is on the disk before it gets its name.
enum class Durability { synced, cached };

// Files that get their names together or not at all. Under Overwrite::never a file that already holds the
// same bytes is left alone, and any other is an error. Under Overwrite::always a device or a pipe is written
// in place.
class Drafts {
 public:
  explicit Drafts(Overwrite overwrite, Durability durability = Durability::synced)
      : overwrite_(overwrite), durability_(durability) {}

  // Writes the file under a temporary name.
  void write(const OutputFile& output);
  // Gives each file its own name, in order, and calls `then`. An exception from either puts back what the
  // names held before.
  void publish(const std::function<void()>& then = [] {});

 private:
  // Its temporary names go when it does.
  struct Draft {
    explicit Draft(std::filesystem::path destination);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();
    void publish(Overwrite overwrite);
    void retract();

    std::filesystem::path destination;
    std::filesystem::path path;
    std::filesystem::path earlier;  // A second name for the file that it replaces.
    bool published = false;
    bool replaced = false;
  };

  Overwrite overwrite_;
  Durability durability_;
  std::list<Draft> drafts_;
};

// Writes and publishes the files as Drafts does.
void write_files(const std::vector<OutputFile>& files, Overwrite overwrite);

// Removes what killed writers of this file have left. Nobody may be writing it now.
void remove_drafts_of(const std::filesystem::path& destination);

// Makes a folder if need be, and holds it for as long as this lasts. Throws a file error if another holds it.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace ketseal
