#include "verifier/batch.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <numeric>
#include <random>

#include "support/memory.h"
#include "support/parallel.h"
#include "verifier/failure.h"
#include "verifier/frames/replay.h"
#include "verifier/temper/replay.h"
#include "verifier/temper/thresholds.h"

namespace ketseal::verifier {
namespace {

// Gives a block's leaf_digest(). Several threads call it at once.
using BlockReplay = std::function<Digest(const Batch& block)>;

struct BatchCost {
  double work = 0;
  double shared_bytes = 0;
  double thread_bytes = 0;
};

void check_shape(const ShotsRecord& record, const frames::Oplog& log) {
  const frames::Shape truth = shape_of(log, record.request);
  const auto compare = [](std::string_view field, uint64_t claimed, uint64_t actual) {
    if (claimed != actual) fail("shape/{} is {}, but the op-log gives {}", field, claimed, actual);
  };
  compare("measurements", record.shape.measurements, truth.measurements);
  compare("detectors", record.shape.detectors, truth.detectors);
  compare("observables", record.shape.observables, truth.observables);
}

void check_totals_fit(const TotalsRecord& record, const Batch& samples, const temper::Oplog& log) {
  temper::validate(samples);
  if (record.sums.size() != log.temperatures.size())
    fail("there are sums for {} temperatures, but the op-log has {}", record.sums.size(),
         log.temperatures.size());
  if (record.lowest_sample < samples.first || record.lowest_sample >= samples.end())
    fail("lowest_sample is {}, which is not in the batch", record.lowest_sample);
}

BatchCost cost_of_parts(const BatchStatement& statement, const AnyOplog& log,
                        std::span<const uint64_t> parts) {
  double blocks = 0;
  Batch items = {};
  for (const uint64_t number : parts) {
    blocks += static_cast<double>(statement.part(number).blocks(statement.block_size()));
    items.count += statement.part(number).count;
  }
  const double hashing = blocks * kStepWork;
  if (const auto* shots = std::get_if<ShotsRecord>(&statement.record)) {
    const frames::ReplayCost cost = replay_cost(std::get<frames::Oplog>(log), shots->request);
    return {hashing + cost.setup_work + blocks * cost.block_work, cost.setup_bytes, cost.block_bytes};
  }
  const Cost cost = cost_of(std::get<temper::Oplog>(log), items);
  return {hashing + cost.most_work, 0, cost.bytes};
}

// Gives as many of the allowance's threads as its memory has room for.
unsigned afford(const BatchCost& cost, const Allowance& allowance) {
  if (cost.work > static_cast<double>(allowance.work)) {
    throw Error(ErrorKind::limit,
                fmt::format("the replay needs {:.3g} units of work, more than the limit of {}; "
                            "--max-work raises that, and `verify --spot N` replays less",
                            cost.work, allowance.work));
  }
  allowance.require_bytes(cost.shared_bytes + cost.thread_bytes);
  require_memory(cost.shared_bytes + cost.thread_bytes, "the replay");
  if (allowance.threads == 1) return 1;
  const double room = static_cast<double>(std::min(allowance.memory, available_memory())) - cost.shared_bytes;
  return static_cast<unsigned>(std::clamp<double>(room / (cost.thread_bytes + 1), 1, allowance.threads));
}

void compare_part(const BatchStatement& statement, uint64_t number, const Digest& replayed) {
  if (statement.parts[number] == replayed) return;
  fail(R"(the digest of {} is "{}", but replay gives "{}")", statement.name_items(statement.part(number)),
       to_hex(statement.parts[number]), to_hex(replayed));
}

void compare_totals(const BatchStatement& statement, const TotalsRecord& replayed) {
  if (const auto difference = first_difference(std::get<TotalsRecord>(statement.record), replayed))
    fail("{}", *difference);
}

// Blocks are replayed a window at a time, whichever parts they are of, so memory stays constant.
void replay_parts(const BatchStatement& statement, std::span<const uint64_t> parts, unsigned threads,
                  const BlockReplay& replay_block) {
  struct Leaf {
    Batch block;
    std::optional<uint64_t> ends_part;
    Digest digest{};
  };
  std::vector<Leaf> window;
  RunningRoot open_part;
  const auto finish_window = [&] {
    parallel_for(window.size(), threads,
                 [&](uint64_t k, unsigned) { window[k].digest = replay_block(window[k].block); });
    for (const Leaf& leaf : window) {
      open_part.add(leaf.digest);
      if (leaf.ends_part) compare_part(statement, *leaf.ends_part, std::exchange(open_part, {}).root());
    }
    window.clear();
  };

  constexpr size_t kBlocksPerThread = 16;
  const uint64_t size = statement.block_size();
  for (const uint64_t number : parts) {
    const Batch part = statement.part(number);
    for (uint64_t k = 0; k < part.blocks(size); ++k) {
      window.push_back(
          {part.block(size, k), k + 1 == part.blocks(size) ? std::optional(number) : std::nullopt});
      if (window.size() == kBlocksPerThread * threads) finish_window();
    }
  }
  finish_window();
}

std::vector<uint64_t> all_parts(const BatchStatement& statement) {
  std::vector<uint64_t> parts(statement.parts.size());
  std::iota(parts.begin(), parts.end(), 0);
  return parts;
}

}  // namespace

void check_against_oplog(const BatchStatement& statement, const AnyOplog& log) {
  require_kind(statement.kind(), kind_of(log));
  try {
    if (const auto* shots = std::get_if<ShotsRecord>(&statement.record)) {
      check_shape(*shots, std::get<frames::Oplog>(log));
    } else {
      check_totals_fit(std::get<TotalsRecord>(statement.record), statement.batch,
                       std::get<temper::Oplog>(log));
      if (const auto fault = threshold_fault(std::get<temper::Oplog>(log))) fail("{}", *fault);
    }
  } catch (const Error& error) {
    if (error.kind != ErrorKind::usage) throw;
    fail("the op-log cannot answer the request: {}", error.what());
  }
}

std::vector<uint64_t> choose_parts(const BatchStatement& statement, uint64_t wanted) {
  const std::vector<uint64_t> all = all_parts(statement);
  std::vector<uint64_t> chosen;
  std::sample(all.begin(), all.end(), std::back_inserter(chosen), std::min<uint64_t>(wanted, all.size()),
              std::random_device("/dev/urandom"));
  return chosen;
}

void check_parts(const BatchStatement& statement, const AnyOplog& log, std::span<const uint64_t> parts,
                 const Allowance& allowance) {
  const unsigned threads = afford(cost_of_parts(statement, log, parts), allowance);
  if (const auto* shots = std::get_if<ShotsRecord>(&statement.record)) {
    const frames::Replay sampler(std::get<frames::Oplog>(log), shots->request, allowance.stop);
    replay_parts(statement, parts, threads, [&](const Batch& block) {
      throw_if_stopped(allowance.stop);
      return leaf_digest(sampler.rows(block));
    });
    return;
  }

  std::mutex mutex;
  temper::Totals totals;
  replay_parts(statement, parts, threads, [&](const Batch& block) {
    const temper::Block results = replay(std::get<temper::Oplog>(log), block, allowance.stop);
    const Digest leaf = leaf_of(results);
    const std::lock_guard lock(mutex);
    add(totals, totals_of(results));
    return leaf;
  });
  if (parts.size() == statement.parts.size()) compare_totals(statement, record_totals(totals));
}

void check_results(const BatchStatement& statement, const AnyOplog& log, const Allowance& allowance,
                   const FastBatchReplay& fast) {
  const std::vector<uint64_t> parts = all_parts(statement);
  if (!fast) return check_parts(statement, log, parts, allowance);
  Allowance afforded = allowance;
  afforded.threads = afford(cost_of_parts(statement, log, parts), allowance);
  const BatchStatement replayed = fast(statement, log, afforded);
  for (const uint64_t number : parts) compare_part(statement, number, replayed.parts.at(number));
  if (const auto* totals = std::get_if<TotalsRecord>(&replayed.record)) compare_totals(statement, *totals);
}

}  // namespace ketseal::verifier
