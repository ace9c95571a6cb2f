// From one bit of many shots to the rows of those shots. Included once for each instruction set.
#if defined(KETSEAL_CPU_FRAMES_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KETSEAL_CPU_FRAMES_ROWS_INL_H
#undef KETSEAL_CPU_FRAMES_ROWS_INL_H
#else
#define KETSEAL_CPU_FRAMES_ROWS_INL_H
#endif

#include <cstring>
#include <span>

#include "kernels/cpu/arithmetic-inl.h"
#include "kernels/cpu/frames/kernels.h"
#include "support/bits.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

constexpr uint64_t kFrameShots = kFrameGroups * frames::kGroupShots;

// One bit of each of kFrameShots shots, a word for each group.
struct alignas(64) Column {
  std::array<uint64_t, kFrameGroups> words;

  HWY_INLINE Words load(size_t first) const { return hn::Load(kWords, &words[first]); }
  HWY_INLINE void store(size_t first, Words value) { hn::Store(value, kWords, &words[first]); }

  HWY_INLINE void set(const Column& other) {
    HWY_UNROLL(8)
    for (size_t k = 0; k < kFrameGroups; k += kLanes) store(k, other.load(k));
  }
  HWY_INLINE void operator^=(const Column& other) {
    HWY_UNROLL(8)
    for (size_t k = 0; k < kFrameGroups; k += kLanes) store(k, load(k) ^ other.load(k));
  }
};

// Takes the bits of the rows in order, and writes them 64 at a time.
class RowWriter {
 public:
  // The shots lie between two multiples of kFrameShots.
  RowWriter(const FrameProgram& program, const Batch& shots, std::byte* rows)
      : reference_(program.reference),
        row_bytes_(program.shape.row_bytes()),
        first_(shots.first % kFrameShots),
        end_(first_ + shots.count),
        rows_(rows) {}

  HWY_INLINE void put(const Column& column) {
    columns_[held_].set(column);
    if (++held_ == columns_.size()) write();
  }

  void finish() {
    while (held_ != 0) put({});
  }

 private:
  // Exchanges the blocks of kSize bits that lie off the diagonal.
  template <int kSize>
  static HWY_INLINE void exchange(Words& low, Words& high) {
    const Words change = (hn::ShiftRight<kSize>(low) ^ high) & all(UINT64_MAX / (bit(kSize) + 1));
    high ^= change;
    low ^= hn::ShiftLeft<kSize>(change);
  }

  // Three of the six steps of a transposition, on the eight columns from `first` that are kStride apart.
  template <int kStride>
  HWY_INLINE void transpose_eight(size_t first, size_t lane) {
    std::array<Words, 8> part;
    HWY_UNROLL(8)
    for (size_t k = 0; k < 8; ++k) part[k] = columns_[first + k * kStride].load(lane);
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) exchange<kStride>(part[2 * k], part[2 * k + 1]);
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) exchange<2 * kStride>(part[k + (k & 2)], part[k + (k & 2) + 2]);
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) exchange<4 * kStride>(part[k], part[k + 4]);
    HWY_UNROLL(8)
    for (size_t k = 0; k < 8; ++k) columns_[first + k * kStride].store(lane, part[k]);
  }

  // Writes bytes `from` to `from` + kBytes of each shot's word.
  template <size_t kBytes>
  HWY_INLINE void write_bytes(size_t from) const {
    const uint64_t reference = reference_[written_ / 8], row_bytes = row_bytes_, end = end_;
    std::byte* place = rows_ + written_ + from;
    for (uint64_t shot = first_; shot < end; ++shot, place += row_bytes) {
      const uint64_t word = (columns_[shot % 64].words[shot / 64] ^ reference) >> (8 * from);
      std::memcpy(place, &word, kBytes);
    }
  }

  HWY_NOINLINE void write() {
    for (size_t lane = 0; lane < kFrameGroups; lane += kLanes) {
      for (size_t k = 0; k < 8; ++k) transpose_eight<1>(8 * k, lane);
      for (size_t k = 0; k < 8; ++k) transpose_eight<8>(k, lane);
    }
    const size_t bytes = std::min<size_t>(row_bytes_ - written_, 8);
    if ((bytes & 8) != 0) write_bytes<8>(0);
    if ((bytes & 4) != 0) write_bytes<4>(0);
    if ((bytes & 2) != 0) write_bytes<2>(bytes & 4);
    if ((bytes & 1) != 0) write_bytes<1>(bytes & 6);
    written_ += bytes;
    held_ = 0;
  }

  std::array<Column, 64> columns_;
  std::span<const uint64_t> reference_;
  uint64_t row_bytes_, first_, end_;
  std::byte* rows_;
  size_t held_ = 0, written_ = 0;
};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
