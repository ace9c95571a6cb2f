#include "verifier/shot_files.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "oplog/shots/reader.h"
#include "support/files.h"
#include "support/memory.h"
#include "verifier/failure.h"

namespace ketseal::verifier {
namespace {

shots::Format format_of(const ShotFile& file) {
  if (file.format) return *file.format;
  std::string extension = file.path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return shots::format_named(extension.erase(0, 1)).value_or(shots::Format::text01);
}

std::ifstream open(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw file_error("read", path);
  return stream;
}

// A file that must hold `count` shots.
class CountedFile {
 public:
  CountedFile(const ShotFile& file, const shots::Columns& columns, uint64_t count)
      : name_(file.path),
        stream_(open(file.path)),
        reader_(stream_, name_, format_of(file), columns),
        count_(count) {}

  void read(std::span<uint8_t> row) {
    if (reader_.read(row, 1) == 0)
      fail("{} holds only {} of the {} shots that were signed", name_, done_, count_);
    if (++done_ == count_ && !reader_.at_end())
      fail("{} holds more than the {} shots that were signed", name_, count_);
  }

 private:
  std::string name_;
  std::ifstream stream_;
  shots::Reader reader_;
  uint64_t count_;
  uint64_t done_ = 0;
};

// Puts the canonical rows together again.
class Rows {
 public:
  Rows(const ShotFiles& files, const frames::Shape& shape, uint64_t count)
      : shape_(shape),
        shots_(files.shots, {shape.measurements, shape.detectors, files.observables ? 0 : shape.observables},
               count),
        flips_(shots::row_bytes(shape.observables)) {
    if (files.observables)
      observables_.emplace(*files.observables, shots::Columns{0, 0, shape.observables}, count);
  }

  std::span<const std::byte> next(uint64_t count) {
    const uint64_t bytes = shape_.row_bytes();
    rows_.assign(count * bytes, 0);
    for (uint64_t shot = 0; shot < count; ++shot) {
      const std::span row = std::span(rows_).subspan(shot * bytes, bytes);
      shots_.read(row);
      if (!observables_) continue;
      observables_->read(flips_);
      for (uint64_t k = 0, place = shape_.detectors; k < shape_.observables; ++k, ++place)
        row[place / 8] |= static_cast<uint8_t>((flips_[k / 8] >> k % 8 & 1) << place % 8);
    }
    return std::as_bytes(std::span(rows_));
  }

 private:
  frames::Shape shape_;
  CountedFile shots_;
  std::optional<CountedFile> observables_;
  std::vector<uint8_t> flips_;
  std::vector<uint8_t> rows_;
};

void compare_parts(const BatchStatement& statement, const frames::Shape& shape, const ShotFiles& files,
                   const std::stop_token& stop) {
  Rows rows(files, shape, statement.batch.count);
  const uint64_t size = shape.block_shots();
  for (uint64_t number = 0; number < statement.parts.size(); ++number) {
    const Batch part = statement.part(number);
    RunningRoot found;
    for (uint64_t k = 0; k < part.blocks(size); ++k) {
      throw_if_stopped(stop);
      found.add(leaf_digest(rows.next(part.block(size, k).count)));
    }
    if (found.root() == statement.parts[number]) continue;
    fail("{}{}, read as {}, differs from what was signed, first in {}", files.shots.path.string(),
         files.observables ? " or " + files.observables->path.string() : "", name_of(format_of(files.shots)),
         statement.name_items(part));
  }
}

}  // namespace

void check_shot_files(const BatchStatement& statement, const ShotFiles& files, const Allowance& allowance) {
  const auto& [request, shape] = std::get<ShotsRecord>(statement.record);
  if (files.observables && request.output != frames::Output::detectors_and_observables)
    fail("the certificate covers no observables, so it says nothing of {}", files.observables->path.string());
  // A short file can stand for many long rows.
  const auto row_bytes = static_cast<double>(shape.row_bytes());
  allowance.require_work(static_cast<double>(statement.batch.count) * (row_bytes + 1));
  require_memory(row_bytes * static_cast<double>(shape.block_shots() + shots::kGroupShots),
                 "a block of shots");
  try {
    compare_parts(statement, shape, files, allowance.stop);
  } catch (const Error& error) {
    const bool misread = error.kind == ErrorKind::input || error.kind == ErrorKind::check;
    if (!misread || files.observables || shape.observables == 0) throw;
    throw Error(error.kind, fmt::format("{}. The certificate covers observables too: if they have a file of "
                                        "their own, name it with --obs-data",
                                        error.what()));
  }
}

}  // namespace ketseal::verifier
