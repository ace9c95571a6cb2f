#include "oplog/shots/reader.h"

#include <fmt/core.h>

#include "oplog/shots/words.h"
#include "support/files.h"
#include "support/json.h"

namespace ketseal::shots {
namespace {

constexpr int kEnd = -1;
constexpr size_t kPieceBytes = size_t{1} << 16;

bool is_text(Format format) {
  return format == Format::text01 || format == Format::hits || format == Format::dets;
}

void set_bit(std::span<uint8_t> row, uint64_t k) {
  row[k / 8] |= static_cast<uint8_t>(1U << k % 8);
}

}  // namespace

Reader::Reader(std::istream& file, std::string name, Format format, const Columns& columns)
    : file_(file), name_(std::move(name)), format_(format), columns_(columns) {
  if (is_text(format) && peek() != kEnd) line_start_ = next_ = buffer_.size() - without_bom(buffer_).size();
}

size_t Reader::read(std::span<uint8_t> rows, size_t count) {
  const size_t bytes = columns_.bytes();
  if (bytes == 0 && (format_ == Format::b8 || format_ == Format::ptb64)) return count;
  std::ranges::fill(rows.first(count * bytes), 0);
  size_t done = 0;
  for (; done < count && !at_end(); ++done, ++shot_) {
    const Row row = rows.subspan(done * bytes, bytes);
    switch (format_) {
      case Format::text01: read_01(row); break;
      case Format::b8: read_b8(row); break;
      case Format::r8: read_r8(row); break;
      case Format::ptb64: read_ptb64(row); break;
      case Format::hits: read_hits(row); break;
      case Format::dets: read_dets(row); break;
    }
  }
  return done;
}

bool Reader::at_end() {
  if (format_ == Format::ptb64 && shot_ % kGroupShots != 0) return false;
  // A blank line means nothing, unless it is how the format writes a shot.
  if (format_ == Format::dets || (format_ == Format::text01 && columns_.bits() != 0)) {
    while (peek() != kEnd && at_line_end()) take_line_end("the end of the line");
  }
  return peek() == kEnd;
}

void Reader::read_01(Row row) {
  for (uint64_t k = 0; k < columns_.bits(); ++k, ++next_) {
    const int digit = peek();
    if ((digit | 1) != '1') throw unexpected(fmt::format("{} digits 0 or 1", columns_.bits()));
    row[k / 8] |= static_cast<uint8_t>((digit & 1) << k % 8);
  }
  take_line_end("the end of the shot");
}

void Reader::read_b8(Row row) {
  take_bytes(row);
  if (columns_.bits() % 8 != 0 && row.back() >> columns_.bits() % 8 != 0) {
    throw error(fmt::format("found a 1 past the shot's {} bits", columns_.bits()));
  }
}

void Reader::read_r8(Row row) {
  for (uint64_t k = 0;;) {
    uint8_t zeros = 0;
    take_bytes({&zeros, 1});
    k += zeros;
    if (k > columns_.bits()) throw error(fmt::format("found a run past the shot's {} bits", columns_.bits()));
    if (zeros == UINT8_MAX) continue;
    if (k == columns_.bits()) return;
    set_bit(row, k++);
  }
}

void Reader::read_ptb64(Row row) {
  const size_t bytes = row.size();
  if (shot_ % kGroupShots == 0) {
    group_.resize(kGroupShots * bytes);
    for (uint64_t bit = 0; bit < columns_.bits(); bit += 64) {
      const size_t words = std::min<uint64_t>(columns_.bits() - bit, 64);
      Square square{};
      take_bytes({reinterpret_cast<uint8_t*>(square.data()), 8 * words});
      transpose(square);
      for (size_t shot = 0; shot < kGroupShots; ++shot) {
        std::memcpy(&group_[shot * bytes + bit / 8], &square[shot], row_bytes(words));
      }
    }
  }
  std::memcpy(row.data(), &group_[shot_ % kGroupShots * bytes], bytes);
}

void Reader::read_hits(Row row) {
  if (!at_line_end()) {
    do {
      take_one(row, 0, columns_.bits());
    } while (take(','));
  }
  take_line_end("',' or the end of the line");
}

void Reader::read_dets(Row row) {
  for (const char letter : {'s', 'h', 'o', 't'}) {
    if (!take(letter)) throw unexpected("'shot'");
  }
  while (take(' ')) {
    if (take('M')) {
      take_one(row, 0, columns_.measurements);
    } else if (take('D')) {
      take_one(row, columns_.measurements, columns_.detectors);
    } else if (take('L')) {
      take_one(row, columns_.measurements + columns_.detectors, columns_.observables);
    }
  }
  take_line_end("a name such as M0, D1 or L2, or the end of the line");
}

int Reader::peek() {
  if (next_ == buffer_.size()) {
    buffer_start_ += buffer_.size();
    next_ = 0;
    buffer_.resize(kPieceBytes);
    file_.read(buffer_.data(), kPieceBytes);
    if (file_.bad()) throw file_error("read", name_);
    buffer_.resize(static_cast<size_t>(file_.gcount()));
    if (buffer_.empty()) return kEnd;
  }
  return static_cast<unsigned char>(buffer_[next_]);
}

bool Reader::take(char byte) {
  if (peek() != byte) return false;
  ++next_;
  return true;
}

void Reader::take_bytes(std::span<uint8_t> bytes) {
  while (!bytes.empty()) {
    if (peek() == kEnd) throw unexpected("the rest of the shot");
    const size_t some = std::min(bytes.size(), buffer_.size() - next_);
    std::memcpy(bytes.data(), &buffer_[next_], some);
    next_ += some;
    bytes = bytes.subspan(some);
  }
}

bool Reader::at_line_end() {
  const int byte = peek();
  return byte == '\n' || byte == '\r' || byte == kEnd;
}

void Reader::take_line_end(std::string_view expected) {
  take('\r');
  if (!take('\n') && peek() != kEnd) throw unexpected(expected);
  ++line_;
  line_start_ = buffer_start_ + next_;
}

// Readers differ on what a number means that stands twice, so it is refused.
void Reader::take_one(Row row, uint64_t first, uint64_t count) {
  const auto at_digit = [this] { return peek() >= '0' && peek() <= '9'; };
  if (!at_digit()) throw unexpected("a number");
  uint64_t number = 0;
  for (; at_digit(); ++next_) {
    number = 10 * number + static_cast<uint64_t>(peek() - '0');
    if (number >= count) throw error(fmt::format("found a number that is not below {}", count));
  }
  const uint64_t k = first + number;
  if ((row[k / 8] >> k % 8 & 1) != 0) throw error(fmt::format("found the number {} twice", number));
  set_bit(row, k);
}

Error Reader::error(const std::string& message) const {
  if (!is_text(format_)) {
    return {ErrorKind::input, fmt::format("{}: shot {}, as {}: {}", name_, shot_, name_of(format_), message)};
  }
  return {ErrorKind::input, Position{name_, line_, buffer_start_ + next_ - line_start_ + 1}, message};
}

Error Reader::unexpected(std::string_view expected) {
  std::string found = "the end of the file";
  if (peek() != kEnd) found = at_line_end() ? "the end of the line" : quote_briefly({&buffer_[next_], 1});
  return error(fmt::format("found {}, expected {}", found, expected));
}

}  // namespace ketseal::shots
