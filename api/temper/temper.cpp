#include "api/temper/temper.h"

#include <fmt/core.h>

#include <cmath>
#include <fstream>

#include "api/checkpoint_file.h"
#include "api/long_job.h"
#include "api/pacer.h"
#include "api/probing.h"
#include "certs/batch_statement.h"
#include "engine/temper/blocks.h"
#include "engine/temper/tempering.h"
#include "oplog/temper/text.h"
#include "verifier/temper/thresholds.h"

namespace ketseal::temper {

// What the finished blocks have left.
struct Harvest {
  std::vector<Digest> leaves;
  Totals totals;
  Spins lowest_spins;
  Statistics statistics;
};

// The body of a checkpoint's record.
struct Saved {
  Harvest harvest;
  std::vector<Underway> underway;
};

static auto fields_of(Saved& one) {
  return std::tie(one.harvest.leaves, one.harvest.totals, one.harvest.lowest_spins, one.harvest.statistics,
                  one.underway);
}
static auto fields_of(Totals& one) {
  return std::tie(one.lowest_energy, one.lowest_sample, one.round_trips, one.sums);
}
static auto fields_of(Statistics& one) {
  return std::tie(one.bins, one.lanes, one.samples, one.round_trips, one.samples_without_trips);
}
static auto fields_of(Underway& one) {
  return std::tie(one.round, one.ladder.spins, one.ladder.records, one.bin_ends);
}
static auto fields_of(Records& one) {
  return std::tie(one.lowest_energies, one.round_trips, one.sums, one.lowest_spins);
}

namespace {

constexpr uint64_t kCouplingsBytes = uint64_t{1} << 29;

void add(Harvest& harvest, const Oplog& log, const Block& block) {
  harvest.leaves.push_back(leaf_of(block));
  add(harvest.totals, totals_of(block));
  if (const uint64_t lowest = harvest.totals.lowest_sample; lowest >= block.first) {
    harvest.lowest_spins = block.samples.at(lowest - block.first).lowest_spins;
  }
  add(harvest.statistics, log, block);
}

Subject subject_of(const Oplog& log, const RunOptions& options) {
  const auto write = [&log](const Sink& sink) { write_oplog(log, sink); };
  if (!options.couplings) return {write, options.oplog_path};
  return {write, options.couplings->path, options.couplings->text, ".couplings"};
}

// Averages would otherwise be reported, and signed, under temperatures that they are not from.
void check_thresholds(const Oplog& log) {
  if (const auto fault = verifier::threshold_fault(log)) throw Error(ErrorKind::input, *fault);
}

// Fills in the harvest so far, and gives where the engine goes on from.
Snapshot resume(CheckpointFile& checkpoint, const Job& job, Harvest& harvest) {
  const std::string request = fmt::format("first {}\nsamples {}\n", job.samples.first, job.samples.count);
  checkpoint.set_request_digest(to_hex(Sha256().add(request).finish()), job.samples.seed);
  if (!checkpoint.head()) return {};
  Saved saved;
  checkpoint.read_body(saved);
  checkpoint.close();
  harvest = std::move(saved.harvest);
  Snapshot snapshot{harvest.leaves.size(), std::move(saved.underway)};
  const size_t rows = harvest.leaves.empty() ? 0 : job.log.temperatures.size();
  const size_t spin_bytes = harvest.leaves.empty() ? 0 : (job.log.lattice.sites() + 7) / 8;
  if (checkpoint.unread_bytes() != 0 || !fits(snapshot, job) || harvest.totals.sums.size() != rows ||
      harvest.statistics.bins.size() != rows || harvest.statistics.lanes.size() != rows ||
      harvest.lowest_spins.size() != spin_bytes) {
    checkpoint.refuse("is damaged: it does not fit this run");
  }
  return snapshot;
}

// A GPU gains only if each colour of a sweep has enough words to keep it busy.
JobSize size_of(const Job& job) {
  constexpr double kWordsToFill = 1 << 18, kSecondsPerWord = 1e-9;
  const double words = static_cast<double>(job.samples.blocks(kBlockSamples)) * job.log.lattice.sites() *
                       static_cast<double>(job.log.temperatures.size());
  return {words < kWordsToFill ? 0 : words * job.log.schedule.sweeps * kSecondsPerWord,
          2 * block_bytes(job.log)};
}

void summarise(Run& done, const Oplog& log, const Harvest& harvest) {
  done.totals = harvest.totals;
  done.lowest_energy = static_cast<double>(done.totals.lowest_energy) / log.field.denominator;
  for (uint32_t site = 0; site < log.lattice.sites(); ++site) {
    done.lowest_spins += (harvest.lowest_spins[site / 8] >> site % 8 & 1) != 0 ? '-' : '+';
  }
  done.rows = rows_of(harvest.statistics, log);
  done.doubts = doubts_about(harvest.statistics, log, done.rows);
}

}  // namespace

Run run(const Oplog& log, const RunOptions& options, const Monitor& monitor) {
  Stopwatch stopwatch(monitor);
  Job job{log, {.first = options.first_sample, .count = options.samples}};
  validate(job.samples);
  check_thresholds(log);
  const Subject subject = subject_of(log, options);
  std::optional<CheckpointFile> checkpoint;
  if (!options.checkpoint.folder.empty())
    checkpoint.emplace(options.checkpoint.folder, digest_of(subject.write_oplog));
  job.samples.seed = seed_for(options.seed, checkpoint);
  Harvest harvest;
  Snapshot start = checkpoint ? resume(*checkpoint, job, harvest) : Snapshot{};
  std::optional<Signer> signer;
  if (options.signing) signer.emplace(subject, *options.signing);
  check_job_files(options, options.oplog_path, options.csv, signer);
  stopwatch.finished("prepare");

  const std::unique_ptr<Device> device = open_device_for(options.device, size_of(job), monitor);
  Run done{.samples = job.samples, .device = device->info()};
  stopwatch.finished("open device");

  record_probes([&] { return std::vector{probe_for_batch(*device)}; }, signer, checkpoint);
  if (signer || checkpoint) stopwatch.finished("probe");

  Pacer pacer(monitor, options.checkpoint);
  if (checkpoint && checkpoint->head()) pacer.resumed();
  const auto deliver = [&](const Block& block) {
    add(harvest, log, block);
    if (options.each_block) options.each_block(block);
  };
  const auto at_pause = [&](double share, const std::function<Snapshot()>& snapshot) {
    pacer.at_pause(share, [&] {
      Saved saved{harvest, snapshot().underway};
      if (checkpoint) checkpoint->write(saved);
    });
  };
  simulate(*device, job, {deliver, at_pause}, host_threads(options.device), std::move(start));
  BlockTree tree(harvest.leaves.size());
  for (const Digest& leaf : harvest.leaves) tree.add(leaf);
  done.state_digest = to_hex(tree.root());
  summarise(done, log, harvest);
  stopwatch.finished("simulate");

  Drafts drafts(options.overwrite);
  if (options.csv) drafts.write({*options.csv, [&](const Sink& sink) { sink(to_csv(done.rows)); }});
  drafts.publish([&] {
    if (signer)
      done.certificate =
          signer->sign_batch(describe_samples(job.samples, done.totals, tree), options.overwrite);
  });
  if (signer) stopwatch.finished("sign");
  return done;
}

Source load_couplings(const std::filesystem::path& path) {
  return {path, read_file(path, kCouplingsBytes)};
}

Oplog load_oplog(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_error("read", path);
  return read_oplog(file, path.string());
}

std::vector<Bond> bonds_of(const Oplog& log, uint64_t seed, uint64_t sample) {
  const Batch one = {seed, sample, 1};
  validate(one);
  std::vector<Bond> bonds;
  for (uint32_t site = 0; site < log.lattice.sites(); ++site) {
    const std::array<uint32_t, 4> negative = negative_bonds(log, one, site);
    for (uint32_t axis = 0; axis < log.lattice.axes(); ++axis) {
      const int coupling = (negative.at(axis) >> sample % kBlockSamples & 1) != 0 ? -1 : 1;
      bonds.push_back({site, log.lattice.next(site, axis), coupling});
    }
  }
  return bonds;
}

std::string to_csv(const std::vector<Row>& rows) {
  const auto cell = [](double value) { return std::isfinite(value) ? fmt::format(",{}", value) : ","; };
  std::string text = "beta";
  for (const std::string_view name : kQuantityNames) text += fmt::format(",{0},{0}_error", name);
  text += ",exchange_rate,drift\n";
  for (const Row& row : rows) {
    text += fmt::format("{}", row.beta);
    for (const Average& average : row.averages) text += cell(average.value) + cell(average.error);
    text += cell(row.exchange_rate) + cell(row.drift) + '\n';
  }
  return text;
}

}  // namespace ketseal::temper
