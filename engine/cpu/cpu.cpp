#include "engine/cpu/cpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "engine/build_ids.h"
#include "engine/cpu/frames/sampler.h"
#include "engine/cpu/mutant.h"
#include "engine/cpu/sparse.h"
#include "engine/cpu/state.h"
#include "engine/cpu/temper/replicas.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"
#include "support/rounding_mode.h"

namespace ketseal {
namespace {

constexpr unsigned kRunQubits = 5;  // Memory is fast only in runs of several cache lines.
constexpr size_t kOpsPerPass = 512;
constexpr unsigned kSparseBlockQubits = 5;  // With fewer blocks than this gives, a list gains nothing.

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (const size_t colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return "CPU";
}

class CpuDevice final : public Device {
 public:
  CpuDevice(const CpuOptions& options, const cpu::InstructionSet& instructions, bool mutant)
      : instructions_(instructions),
        mutant_(mutant),
        threads_(std::max(options.threads, 1U)),
        block_qubits_(std::clamp(options.block_qubits, cpu::kMaxLaneQubits + 2, cpu::kMaxBlockQubits)),
        tile_qubits_(std::max(options.tile_qubits, block_qubits_)) {}

  DeviceInfo info() const override {
    return {.id = "cpu",
            .implementation = {.implementation_id = std::string(mutant_ ? "" : kCpuImplementationId),
                               .build_id = std::string(mutant_ ? "" : kBuildId),
                               .backend = "cpu",
                               .device = processor_name(),
                               .device_type = "cpu",
                               .variant = std::string(instructions_.name)},

            .tile_bytes = uint64_t{8} << tile_qubits_};
  }

  std::unique_ptr<State> start(const Oplog& log) override {
    const Header& header = log.header;
    const cpu::Machine machine{log,      cpu::Addressing(header), instructions_,
                               threads_, tile_shape(header),      block_qubits_};
    require_memory(static_cast<double>(machine.addressing.bytes()),
                   fmt::format("a state of {} qubits at width {}", header.qubits, header.width));
    if (header.qubits >= block_qubits_ + kSparseBlockQubits && !is_dynamic(log))
      return cpu::start_sparse(machine);
    return cpu::start_state(machine, std::array{cpu::first_spot(header)});
  }

  std::unique_ptr<frames::Sampler> start_sampler(const frames::Job& job) override {
    return cpu::start_sampler(job, *instructions_.frames, threads_);
  }

  std::unique_ptr<temper::Replicas> start_replicas(const temper::Job& job) override {
    return cpu::start_replicas(job, *instructions_.temper, threads_);
  }

  TileShape tile_shape(const Header& header) const override {
    // A smaller state gets smaller tiles, so that every thread has one.
    const unsigned shared_out =
        header.qubits - std::min(header.qubits, count_bits(std::bit_ceil(threads_) - 1));
    const unsigned qubits = std::min(tile_qubits_, std::max(shared_out, block_qubits_ + 3));
    return {.within = low_bits(cpu::Addressing(header).qubits()),
            .qubits = qubits,
            .low_qubits = std::min(kRunQubits, qubits - 2),
            .max_ops = kOpsPerPass};
  }

  std::vector<Routine> routines(uint32_t width) const override {
    if (width == 64) return {Routine::mul_wide, Routine::fx128};
    if (instructions_.fuses)
      return {Routine::mul_wide, Routine::fx64, Routine::fx64_fused, Routine::fx64_single};
    return {Routine::mul_wide, Routine::fx64};
  }

  std::vector<Int128> answer(Routine routine, std::span<const Operands> cases) override {
    const RoundToNearest nearest;
    return instructions_.answer(routine, cases);
  }

 private:
  cpu::InstructionSet instructions_;
  bool mutant_;
  unsigned threads_;
  unsigned block_qubits_;
  unsigned tile_qubits_;
};

}  // namespace

std::vector<std::string> cpu_instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::InstructionSet& set : cpu::instruction_sets()) names.emplace_back(set.name);
  return names;
}

std::unique_ptr<Device> open_cpu(const CpuOptions& options) {
  return std::make_unique<CpuDevice>(options, cpu::instruction_sets()[cpu::instruction_set_number(options)],
                                     false);
}

size_t cpu::instruction_set_number(const CpuOptions& options) {
  const std::vector<std::string> names = cpu_instruction_sets();
  std::string known;
  for (size_t number = 0; number < names.size(); ++number) {
    if (options.instruction_set.empty() || names[number] == options.instruction_set) return number;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", names[number]);
  }
  throw Error(ErrorKind::device, fmt::format("this processor has no instruction set '{}'; it has {}",
                                             options.instruction_set, known));
}

std::unique_ptr<Device> cpu::open_mutant(const CpuOptions& options, const InstructionSet& faulty) {
  return std::make_unique<CpuDevice>(options, faulty, true);
}

}  // namespace ketseal
