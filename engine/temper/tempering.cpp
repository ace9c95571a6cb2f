#include "engine/temper/tempering.h"

#include <algorithm>
#include <utility>

#include "engine/temper/blocks.h"
#include "support/parallel.h"

namespace ketseal::temper {
namespace {

// About a hundredth of a second for one block on one core.
uint32_t rounds_per_pause(const Job& job) {
  constexpr uint64_t kUpdates = uint64_t{1} << 24, kUpdatesPerMeasurement = 512;
  if (job.tuning.rounds_per_pause != 0) return job.tuning.rounds_per_pause;
  const uint64_t updates =
      uint64_t{job.log.lattice.sites()} * job.log.schedule.period + kUpdatesPerMeasurement;
  return static_cast<uint32_t>(std::max<uint64_t>(kUpdates / (updates * job.log.temperatures.size()), 1));
}

// Takes the blocks in waves: as many as the device holds, all at the same round.
class Waves {
 public:
  Waves(Device& device, const Job& job, const Observer& observer, unsigned threads, Snapshot from)
      : job_(job),
        observer_(observer),
        threads_(threads),
        blocks_(job.samples.blocks(kBlockSamples)),
        replicas_(device.start_replicas(job)),
        now_(std::move(from)) {}

  void run() {
    while (now_.finished_blocks < blocks_) {
      load();
      for (end_bins(); round() < job_.log.schedule.rounds(); end_bins()) {
        pause();
        advance();
      }
      deliver();
    }
  }

 private:
  Batch block(uint64_t k) const { return job_.samples.block(kBlockSamples, now_.finished_blocks + k); }
  uint32_t round() const { return now_.underway[0].round; }

  void load() {
    std::vector<Underway>& underway = now_.underway;
    const bool fresh = underway.empty();
    if (fresh) underway.resize(std::min<uint64_t>(replicas_->capacity(), blocks_ - now_.finished_blocks));
    const size_t most = std::min<size_t>(replicas_->capacity(), underway.size());
    for (wave_ = 1; wave_ < most && underway[wave_].round == round();) ++wave_;
    std::vector<LoadedBlock> loaded(wave_);
    parallel_for(wave_, threads_, [&](uint64_t k, unsigned) {
      loaded[k] = {block(k), links_of(job_.log, block(k)),
                   fresh ? starting_ladder(job_.log, block(k)) : std::move(underway[k].ladder)};
    });
    replicas_->load(std::move(loaded));
  }

  // The round at which the open bin ends.
  uint32_t bin_end() const {
    return job_.log.schedule.bin_start(static_cast<uint32_t>(now_.underway[0].bin_ends.size()) + 1);
  }

  void advance() {
    const uint32_t last = round() + std::min(rounds_per_pause(job_), bin_end() - round());
    replicas_->advance(round(), last);
    for (size_t k = 0; k < wave_; ++k) now_.underway[k].round = last;
  }

  // A short run has empty bins, so several may end at once.
  void end_bins() {
    if (round() < bin_end()) return;
    const std::vector<Records> records = replicas_->records();
    while (now_.underway[0].bin_ends.size() < kBins && round() == bin_end()) {
      for (size_t k = 0; k < wave_; ++k) now_.underway[k].bin_ends.push_back(summed(records[k], block(k)));
    }
  }

  void pause() {
    if (!observer_.at_pause) return;
    auto done = static_cast<double>(now_.finished_blocks);
    for (const Underway& one : now_.underway)
      done += static_cast<double>(one.round) / job_.log.schedule.rounds();
    observer_.at_pause(done / static_cast<double>(blocks_), [this] {
      Snapshot snapshot = now_;
      std::vector<Ladder> ladders = replicas_->ladders();
      for (size_t k = 0; k < wave_; ++k) snapshot.underway[k].ladder = std::move(ladders[k]);
      return snapshot;
    });
  }

  void deliver() {
    std::vector<Ladder> ladders = replicas_->ladders();
    std::vector<Block> results(wave_);
    parallel_for(wave_, threads_, [&](uint64_t k, unsigned) {
      results[k] = results_of(job_.log, block(k), std::exchange(ladders[k], {}), now_.underway[k].bin_ends);
    });
    for (const Block& one : results) observer_.deliver(one);
    now_.underway.erase(now_.underway.begin(), now_.underway.begin() + static_cast<ptrdiff_t>(wave_));
    now_.finished_blocks += wave_;
  }

  const Job& job_;
  const Observer& observer_;
  unsigned threads_;
  uint64_t blocks_;
  std::unique_ptr<Replicas> replicas_;
  Snapshot now_;
  size_t wave_ = 0;  // The device holds the ladders of this many blocks that are underway.
};

}  // namespace

bool fits(const Snapshot& snapshot, const Job& job) {
  const uint64_t blocks = job.samples.blocks(kBlockSamples);
  if (snapshot.finished_blocks > blocks || snapshot.underway.size() > blocks - snapshot.finished_blocks)
    return false;
  const Schedule& schedule = job.log.schedule;
  return std::ranges::all_of(snapshot.underway, [&](const Underway& one) {
    uint32_t ended = 0;
    while (ended < kBins && schedule.bin_start(ended + 1) <= one.round) ++ended;
    const auto whole = [&](const std::vector<Sums>& sums) {
      return sums.size() == job.log.temperatures.size();
    };
    return one.round < schedule.rounds() && fits(one.ladder, job.log) && one.bin_ends.size() == ended &&
           std::ranges::all_of(one.bin_ends, whole);
  });
}

void simulate(Device& device, const Job& job, const Observer& observer, unsigned threads, Snapshot from) {
  validate(job.samples);
  Waves(device, job, observer, threads, std::move(from)).run();
}

}  // namespace ketseal::temper
