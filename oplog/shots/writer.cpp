#include "oplog/shots/writer.h"

#include <charconv>
#include <utility>

#include "oplog/shots/words.h"
#include "support/error.h"

namespace ketseal::shots {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 16;
constexpr size_t kRoomBytes = 64;

bool lie_as_b8(const Rows& rows) {
  if (rows.first_bit != 0 || rows.stride != row_bytes(rows.bits)) return false;
  if (rows.bits % 8 == 0) return true;
  unsigned last_bytes = 0;
  for (size_t shot = 1; shot <= rows.count; ++shot) last_bytes |= rows.data[shot * rows.stride - 1];
  return last_bytes >> rows.bits % 8 == 0;
}

}  // namespace

Writer::Writer(Format format, const Columns& columns, Sink sink, bool observables_first)
    : format_(format),
      columns_(columns),
      sink_(std::move(sink)),
      observables_first_(observables_first),
      buffer_(kRoomBytes, '\0') {}

void Writer::write(const Rows& rows) {
  if (!observables_first_ || format_ == Format::dets) return write_in_format(rows);
  for (size_t shot = 0; shot < rows.count; shot += kGroupShots)
    write_in_format(with_observables_first(rows.shots(shot, std::min(rows.count - shot, kGroupShots))));
}

Rows Writer::with_observables_first(const Rows& rows) {
  const size_t bytes = row_bytes(rows.bits);
  const uint64_t before = rows.bits - columns_.observables;
  reordered_.assign(rows.count * bytes, 0);
  for (size_t shot = 0; shot < rows.count; ++shot) {
    for_each_one(rows, shot, [&](uint64_t one) {
      const uint64_t place = one < before ? one + columns_.observables : one - before;
      reordered_[shot * bytes + place / 8] |= 1U << place % 8;
    });
  }
  return whole_rows(reordered_.data(), rows.count, rows.bits);
}

void Writer::write_in_format(const Rows& rows) {
  switch (format_) {
    case Format::text01: return write_01(rows);
    case Format::b8: return write_b8(rows);
    case Format::r8: return write_r8(rows);
    case Format::ptb64: return write_ptb64(rows);
    case Format::hits: return write_hits(rows);
    case Format::dets: return write_dets(rows);
  }
}

void Writer::finish() {
  if (group_shots_ != 0) throw Error(ErrorKind::usage, "the format ptb64 needs a multiple of 64 shots");
  flush();
}

void Writer::write_01(const Rows& rows) {
  for (size_t shot = 0; shot < rows.count; ++shot) {
    for (uint64_t bit = 0; bit < rows.bits; bit += 64) {
      std::memcpy(room(), spread(word_at(rows, shot, bit), '0').data(), 64);
      used_ += std::min<uint64_t>(rows.bits - bit, 64);
    }
    put('\n');
  }
}

void Writer::write_b8(const Rows& rows) {
  const size_t bytes = row_bytes(rows.bits);
  if (bytes == 0) return;
  if (lie_as_b8(rows)) return sink_({reinterpret_cast<const char*>(rows.data), rows.count * bytes});
  buffer_.resize(std::max({buffer_.size(), bytes, std::min(rows.count * bytes, kPieceBytes)}));
  const size_t shots_at_once = buffer_.size() / bytes;
  for (size_t shot = 0; shot < rows.count; shot += shots_at_once) {
    const Rows some = rows.shots(shot, std::min(rows.count - shot, shots_at_once));
    used_ = some.count * bytes;
    pack(some, {reinterpret_cast<uint8_t*>(buffer_.data()), used_});
    flush();
  }
}

// Each byte counts the zeros before a 1, except that 255 is followed by no 1. A last 1 ends the shot.
void Writer::write_r8(const Rows& rows) {
  constexpr uint64_t kLongestRun = 255;
  for (size_t shot = 0; shot < rows.count; ++shot) {
    uint64_t next = 0;
    const auto put_run = [&](uint64_t one) {
      for (; one - next >= kLongestRun; next += kLongestRun) put(static_cast<char>(kLongestRun));
      put(static_cast<char>(one - next));
      next = one + 1;
    };
    for_each_one(rows, shot, put_run);
    put_run(rows.bits);
  }
}

void Writer::write_ptb64(const Rows& rows) {
  const size_t bytes = row_bytes(rows.bits);
  for (size_t shot = 0; shot < rows.count;) {
    const Rows some = rows.shots(shot, std::min(rows.count - shot, kGroupShots - group_shots_));
    shot += some.count;
    if (some.count == kGroupShots) {
      write_group(some);
      continue;
    }
    group_.resize(kGroupShots * bytes);
    pack(some, std::span(group_).subspan(group_shots_ * bytes));
    group_shots_ = (group_shots_ + some.count) % kGroupShots;
    if (group_shots_ == 0) write_group(whole_rows(group_.data(), kGroupShots, rows.bits));
  }
}

void Writer::write_group(const Rows& rows) {
  Square square;
  for (uint64_t bit = 0; bit < rows.bits; bit += 64) {
    for (size_t shot = 0; shot < kGroupShots; ++shot) square[shot] = word_at(rows, shot, bit);
    transpose(square);
    for (size_t k = 0; k < std::min<uint64_t>(rows.bits - bit, 64); ++k) put_word(square[k]);
  }
}

void Writer::write_hits(const Rows& rows) {
  for (size_t shot = 0; shot < rows.count; ++shot) {
    bool first = true;
    for_each_one(rows, shot, [&](uint64_t one) {
      if (!first) put(',');
      put_number(one);
      first = false;
    });
    put('\n');
  }
}

void Writer::write_dets(const Rows& rows) {
  struct Part {
    char letter;
    Rows rows;
  };
  std::array parts = {
      Part{'M', rows.columns(0, columns_.measurements)},
      Part{'D', rows.columns(columns_.measurements, columns_.detectors)},
      Part{'L', rows.columns(columns_.measurements + columns_.detectors, columns_.observables)}};
  if (observables_first_) std::swap(parts[1], parts[2]);
  for (size_t shot = 0; shot < rows.count; ++shot) {
    for (const char letter : {'s', 'h', 'o', 't'}) put(letter);
    for (const Part& part : parts) {
      for_each_one(part.rows, shot, [&](uint64_t one) {
        put(' ');
        put(part.letter);
        put_number(one);
      });
    }
    put('\n');
  }
}

char* Writer::room() {
  // The buffer grows only as it is needed, since touching all of it would be much of a small job.
  if (used_ + kRoomBytes > buffer_.size())
    used_ >= kPieceBytes ? flush() : buffer_.resize(2 * (used_ + kRoomBytes));
  return &buffer_[used_];
}

void Writer::put(char byte) {
  *room() = byte;
  ++used_;
}

void Writer::put_word(uint64_t word) {
  std::memcpy(room(), &word, sizeof word);
  used_ += sizeof word;
}

void Writer::put_number(uint64_t number) {
  char* text = room();
  used_ += static_cast<size_t>(std::to_chars(text, text + kRoomBytes, number).ptr - text);
}

void Writer::flush() {
  if (used_ != 0) sink_({buffer_.data(), std::exchange(used_, 0)});
}

}  // namespace ketseal::shots
