#include "engine/frames/pieces.h"

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "oplog/frames/draws.h"
#include "oplog/frames/walk.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal::frames {
namespace {

// Hands out slots and the numbers of pieces. Whoever finishes the next piece in order delivers it, and any
// that wait behind it.
class Turns {
 public:
  struct Turn {
    uint64_t number = 0;
    unsigned slot = 0;
  };

  Turns(uint64_t pieces, unsigned slots) : pieces_(pieces), taken_(slots), ready_(slots) {}

  // A thread keeps to two slots, whose memory is in its own cache.
  std::optional<Turn> take(unsigned thread) {
    const unsigned first = 2 * thread;
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return started_ == pieces_ || !taken_[first] || !taken_[first + 1]; });
    if (started_ == pieces_) return std::nullopt;
    const unsigned slot = taken_[first] ? first + 1 : first;
    taken_[slot] = true;
    return Turn{started_++, slot};
  }

  void finish(uint64_t number, const Piece& piece, const Consumer& consumer) {
    std::unique_lock lock(mutex_);
    ready_[number % ready_.size()] = piece;
    while (const std::optional<Piece> next =
               std::exchange(ready_[delivered_ % ready_.size()], std::nullopt)) {
      if (abandoned_) return;
      lock.unlock();
      if (consumer.deliver) consumer.deliver(*next);
      lock.lock();
      taken_[next->slot] = false;
      ++delivered_;
      freed_.notify_all();
    }
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    started_ = pieces_;
    freed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  uint64_t pieces_, started_ = 0, delivered_ = 0;
  std::vector<bool> taken_;
  std::vector<std::optional<Piece>> ready_;
  bool abandoned_ = false;
};

}  // namespace

Pieces::Pieces(const Shape& shape, const Sizes& sizes, unsigned threads, std::stop_token stop)
    : shape_(shape),
      sizes_(sizes),
      threads_(std::max(threads, 1U)),
      stop_(std::move(stop)),

      buffers_(slots()) {}

uint64_t Pieces::piece_shots_of(const Batch& batch, uint64_t pass_shots) const {
  constexpr uint64_t kMostPassBytes = uint64_t{1} << 26;
  const uint64_t row_bytes = std::max<uint64_t>(shape_.row_bytes(), 1), block = shape_.block_shots();
  // Blocks of long rows are small. Several make up a pass, if memory allows and no thread is left idle.
  const uint64_t pass = std::min({pass_shots, std::bit_floor(kMostPassBytes / row_bytes),
                                  std::bit_ceil(std::min(batch.count / threads_, pass_shots))});
  return std::max({std::min(sizes_.bytes / row_bytes, sizes_.shots) / block * block, pass, block});
}

std::byte* Pieces::room_for(const Batch& shots, unsigned slot) {
  const uint64_t size = shots.blocks(kGroupShots) * kGroupShots * shape_.row_bytes() + sizes_.slack;
  Buffer& buffer = buffers_[slot];
  if (!buffer.bytes || buffer.size < size)
    buffer = {std::make_unique_for_overwrite<std::byte[]>(size), size};  // NOLINT(*-avoid-c-arrays)
  return buffer.bytes.get() + shots.first % kGroupShots * shape_.row_bytes();
}

void Pieces::run(const Batch& batch, const Fill& fill, const Consumer& consumer, uint64_t pass_shots) {
  constexpr uint64_t kShots = uint64_t{1} << 63;
  if (batch.first > kShots || batch.count > kShots - batch.first)
    throw Error(ErrorKind::limit, "shots are numbered below the limit of 2^63");
  const uint64_t piece_shots = piece_shots_of(batch, pass_shots), pieces = batch.blocks(piece_shots);
  const auto threads = static_cast<unsigned>(std::min<uint64_t>(threads_, pieces));
  const uint64_t piece_bytes = std::min(piece_shots, batch.count) * shape_.row_bytes();
  require_memory(static_cast<double>(threads * (sizes_.thread_bytes + (threads > 1 ? 2 : 1) * piece_bytes)),
                 "sampling");

  Turns turns(pieces, slots());
  parallel_for(threads, threads, [&](uint64_t thread, unsigned /*worker*/) {
    try {
      while (const auto turn = turns.take(static_cast<unsigned>(thread))) {
        heed(stop_);
        const Batch shots = batch.block(piece_shots, turn->number);
        std::byte* rows = room_for(shots, turn->slot);
        if (shape_.bits() > 0) fill(shots, rows);
        const Piece piece = {shots, {rows, shots.count * shape_.row_bytes()}, turn->slot};
        if (consumer.prepare) consumer.prepare(piece);
        turns.finish(turn->number, piece, consumer);
      }
    } catch (...) {
      turns.abandon();
      throw;
    }
  });
}

}  // namespace ketseal::frames
