#include "engine/cpu/frames/sampler.h"

#include <algorithm>
#include <optional>

#include "engine/frames/pieces.h"
#include "engine/frames/reference.h"

namespace ketseal::cpu {
namespace {

using frames::kGroupShots;
using frames::Method;

// Finding the effects takes about as long as frames take for this many shots, on one thread.
constexpr uint64_t kShotsForTables = 8192;
constexpr uint64_t kPieceShots = 32768;
constexpr uint64_t kPassShots = kFrameGroups * kGroupShots;

frames::Pieces::Sizes sizes_of(const FrameProgram& program, const frames::Tuning& tuning) {
  const uint64_t columns =
      2 * uint64_t{program.log.qubits + program.totals.lookback} + program.shape.observables;
  return {.bytes = tuning.piece_bytes,
          .shots = kPieceShots,
          .slack = kRowSlack,
          .thread_bytes = columns * kFrameGroups * sizeof(uint64_t)};
}

// Compares rough nanoseconds a shot. Both ways draw the same candidates, so that cost is left out.
bool sparse_beats_frames(const FrameProgram& program, const Effects& effects) {
  constexpr double kStep = 0.0015, kBit = 0.01, kLongSite = 3, kFurtherEffect = 0.4;
  double further = 0;
  for (const FastClock& clock : program.clocks) {
    for (const Effects::Site& site : effects.sites[clock.number]) {
      if (site.count >= SparseTables::kLanes)
        further += clock.expected_candidates(1) * (kLongSite + kFurtherEffect * site.count);
    }
  }
  return further <
         kStep * static_cast<double>(program.totals.steps) + kBit * static_cast<double>(program.shape.bits());
}

class CpuSampler final : public frames::Sampler {
 public:
  CpuSampler(const frames::Job& job, const FrameKernels& kernels, unsigned threads)
      : kernels_(kernels),
        wanted_(job.tuning.method),
        stop_(job.stop),
        program_(job.log, job.request),
        pieces_(program_.shape, sizes_of(program_, job.tuning), threads, job.stop),
        shots_before_tables_(wanted_ == Method::fastest ? kShotsForTables * threads : 0),
        settled_(wanted_ == Method::frames || program_.shape.bits() == 0) {
    program_.reference = frames::reference_row(job, program_.shape);
  }

  frames::Shape shape() const override { return program_.shape; }
  unsigned slots() const override { return pieces_.slots(); }

  Method method() const override {
    if (dense_) return Method::tables;
    return sparse_ ? Method::sparse_tables : Method::frames;
  }

  void sample(const Batch& batch, const frames::Consumer& consumer) override {
    // However few its shots, a batch costs frames one pass over the ops.
    shots_before_tables_ -= std::min(shots_before_tables_, std::max(batch.count, kPassShots));
    if (!settled_ && shots_before_tables_ == 0) try_tables();
    pieces_.run(
        batch, [this](const Batch& shots, std::byte* rows) { fill(shots, rows); }, consumer,
        method() == Method::frames ? kPassShots : 1);
  }

 private:
  void try_tables() {
    const std::optional<Effects> effects = find_effects(program_, stop_);
    settled_ = true;
    if (!effects) return;
    if (wanted_ != Method::sparse_tables) dense_ = dense_tables(program_, *effects);
    if (!dense_ && (wanted_ != Method::fastest || sparse_beats_frames(program_, *effects)))
      sparse_ = sparse_tables(*effects);
  }

  void fill(const Batch& shots, std::byte* rows) const {
    const uint64_t before = shots.first % kGroupShots;
    const Batch groups = {shots.seed, shots.first - before, shots.blocks(kGroupShots) * kGroupShots};
    std::byte* group_rows = rows - before * program_.shape.row_bytes();
    if (dense_) return kernels_.by_dense_tables(program_, *dense_, groups, group_rows);
    if (sparse_) return kernels_.by_sparse_tables(program_, *sparse_, groups, group_rows);
    kernels_.by_frames(program_, shots, rows, stop_);
  }

  const FrameKernels& kernels_;
  Method wanted_;
  std::stop_token stop_;
  FrameProgram program_;
  frames::Pieces pieces_;
  uint64_t shots_before_tables_;
  bool settled_;
  std::optional<DenseTables> dense_;
  std::optional<SparseTables> sparse_;
};

}  // namespace

std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job, const FrameKernels& kernels,
                                               unsigned threads) {
  return std::make_unique<CpuSampler>(job, kernels, threads);
}

}  // namespace ketseal::cpu
