#include "api/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>

#include "api/seed.h"
#include "certs/sha256.h"
#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

// Up to here a state stays in a core's own cache, and compiling is much of the work.
constexpr size_t kSmallStateQubits = 17;
constexpr std::chrono::milliseconds kBetweenReports{20};

// No shot's value is further from 0 than the sum of the coefficients' sizes.
uint64_t shots_for(const std::vector<Observable>& observables, double precision) {
  double shots = 2;
  for (const Observable& observable : observables) {
    double spread = 0;
    for (const PauliTerm& term : observable.terms)
      spread += term.factors.empty() ? 0 : std::abs(term.coefficient);
    shots = std::max(shots, std::ceil((spread / precision) * (spread / precision)));
  }
  if (shots <= limits::kShots) return static_cast<uint64_t>(shots);
  throw Error(ErrorKind::limit,
              fmt::format("a precision of {} on this dynamic circuit is past the limit of {} shots",
                          precision, limits::kShots));
}

class Sweep {
 public:
  Sweep(const CircuitBuilder& circuit, const SweepOptions& options)
      : circuit_(circuit),
        options_(options),
        shared_(options.run),
        seed_(shared_.seed.value_or(fresh_seed())) {
    shared_.observables.clear();
  }

  RunRecord run_point(const SweepPoint& point, uint64_t number, unsigned threads,
                      const Monitor& monitor) const {
    RunOptions run = shared_;
    run.seed = point_seed(seed_, options_.place, number);
    run.device.threads = threads;
    if (run.signing) run.signing->base /= fmt::format("{:04}-{:06}", options_.place.circuit, number);
    for (const uint32_t place : point.observables) {
      if (place >= options_.run.observables.size()) {
        throw Error(ErrorKind::usage, fmt::format("there is no observable number {}", place));
      }
      run.observables.push_back(options_.run.observables[place]);
    }
    const Program program = compile_program(circuit_, point.values, options_.compile);
    if (options_.precision > 0 && is_dynamic(program.log))
      run.shots = shots_for(run.observables, options_.precision);
    return record_run(program, run, monitor);
  }

 private:
  const CircuitBuilder& circuit_;
  const SweepOptions& options_;
  RunOptions shared_;
  uint64_t seed_;
};

}  // namespace

RunRecord record_run(const Program& program, const RunOptions& options, const Monitor& monitor) {
  return {program.log.header, program.error_bound.total, run(program, options, monitor)};
}

std::vector<uint8_t> pack_shots(const RunRecord& record, std::span<const uint32_t> bits) {
  const Outcomes& memory = record.run.results.memory;
  const size_t bytes = (bits.size() + 7) / 8;
  std::vector<uint8_t> packed(memory.size() * bytes);
  const uint32_t known = record.header.register_bits();  // A circuit that measures nothing leaves all at 0.
  for (size_t k = 0; k < bits.size(); ++k) {
    if (bits[k] >= known) continue;
    for (size_t shot = 0; shot < packed.size() / bytes; ++shot) {
      const uint64_t value = (memory[shot][bits[k] / 64] >> (bits[k] % 64)) & 1;
      packed[(shot + 1) * bytes - 1 - k / 8] |= static_cast<uint8_t>(value << (k % 8));
    }
  }
  return packed;
}

uint64_t point_seed(uint64_t seed, SweepPlace place, uint64_t point) {
  const std::string text = fmt::format("ketseal/sweep/1 {} {} {} {}", seed, place.call, place.circuit, point);
  const Digest digest = Sha256().add(text).finish();
  uint64_t number = 0;
  for (const uint8_t byte : std::span(digest).first<8>()) number = number << 8 | byte;
  return number & low_bits(53);
}

std::vector<RunRecord> run_sweep(const CircuitBuilder& circuit, const std::vector<SweepPoint>& points,
                                 const SweepOptions& options, const Monitor& monitor) {
  if (options.run.state || !options.run.checkpoint.folder.empty()) {
    throw Error(ErrorKind::usage, "a sweep writes no state and no checkpoint");
  }
  const Sweep sweep(circuit, options);
  const DeviceOptions& device = options.run.device;
  const bool small = circuit.qubits_in_use() <= kSmallStateQubits && !device.device.starts_with("vulkan");
  const unsigned threads = host_threads(device);
  const auto workers = static_cast<unsigned>(small ? std::clamp<size_t>(points.size(), 1, threads) : 1);

  std::vector<RunRecord> records(points.size());
  std::atomic<bool> stop = false;
  std::chrono::steady_clock::time_point reported;
  parallel_for(points.size(), workers, [&](uint64_t number, unsigned worker) {
    // Worker 0 is the caller's thread, and speaks for all.
    Monitor watched = worker == 0 ? monitor : Monitor();
    watched.progress = [&](double done) {
      const auto now = std::chrono::steady_clock::now();
      if (worker == 0 && monitor.progress && now - reported >= kBetweenReports) {
        reported = now;
        if (!monitor.progress((static_cast<double>(number) + done) / static_cast<double>(points.size())))
          stop = true;
      }
      return !stop;
    };
    if (!watched.progress(0)) throw Error(ErrorKind::stopped, fmt::format("stopped at point {}", number));
    records[number] = sweep.run_point(points[number], number, threads / workers, watched);
  });
  return records;
}

}  // namespace ketseal
