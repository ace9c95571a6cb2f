#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "engine/frames/sampler.h"

namespace ketseal::frames {

// Cuts batches into pieces, has threads fill and prepare them, and delivers them in order.
class Pieces {
 public:
  // Writes a piece's rows. It may also write those of the other shots in its groups, and `slack` bytes more.
  using Fill = std::function<void(const Batch& shots, std::byte* rows)>;

  struct Sizes {
    uint64_t bytes = 0;  // A piece has no more of these, unless it is one block or one pass.
    uint64_t shots = 0;
    uint64_t slack = 0;
    uint64_t thread_bytes = 0;  // What filling takes besides.
  };

  Pieces(const Shape& shape, const Sizes& sizes, unsigned threads, std::stop_token stop);

  // A thread goes on to a second piece while its first waits for its turn.
  unsigned slots() const { return 2 * threads_; }
  // `pass_shots` is a power of two, for a `fill` that takes nearly as long for fewer shots as for so many.
  void run(const Batch& batch, const Fill& fill, const Consumer& consumer, uint64_t pass_shots = 1);

 private:
  struct Buffer {
    std::unique_ptr<std::byte[]> bytes;  // NOLINT(*-avoid-c-arrays): a vector would touch every page.
    uint64_t size = 0;
  };

  uint64_t piece_shots_of(const Batch& batch, uint64_t pass_shots) const;
  std::byte* room_for(const Batch& shots, unsigned slot);

  Shape shape_;
  Sizes sizes_;
  unsigned threads_;
  std::stop_token stop_;
  std::vector<Buffer> buffers_;
};

}  // namespace ketseal::frames
