#include "engine/cpu/state.h"

#include <cstring>
#include <map>

#include "engine/cpu/digests.h"
#include "engine/cpu/sums.h"
#include "support/bits.h"
#include "support/memory.h"
#include "support/parallel.h"

namespace ketseal::cpu {
namespace {

static_assert(std::endian::native == std::endian::little, "leaves are hashed as they lie in memory");

constexpr size_t kKeptProgramBytes = size_t{256} << 20;
constexpr size_t kPassesAtOnce = 8;
constexpr size_t kAlwaysCopiedBytes = size_t{1} << 20;

// What a state shares with its copies.
struct Shared {
  Machine machine;
  // A dynamic run comes back to the same gates, so their programs are kept, by first and last op.
  size_t room_for_programs = 0;
  std::map<std::pair<size_t, size_t>, std::vector<Program>> programs;
};

class CpuState final : public State {
 public:
  CpuState(std::shared_ptr<Shared> shared, std::span<const Spot> spots)
      : shared_(std::move(shared)),
        machine_(shared_->machine),
        header_(machine_.log.header),
        storage_(machine_.addressing.bytes(), machine_.threads) {
    for (const Spot& spot : spots) put(spot);
  }

  void restart() override {
    for_pieces(live_, [&](size_t offset) { std::memset(storage_.data() + offset, 0, piece_bytes()); });
    live_ = 0;
    put(first_spot(header_));
  }

  void apply(size_t first, size_t last) override { apply_pausing(first, last, {}); }

  void apply_pausing(size_t first, size_t last, const std::function<void(size_t)>& pause) override {
    const auto run_pass = [&](const Program& program) {
      if (const size_t next = program.groups.front().first; pause && next != first) pause(next);
      run(machine_, program, storage_.data(), live_);
    };
    if (const auto kept = shared_->programs.find({first, last}); kept != shared_->programs.end()) {
      for (const Program& program : kept->second) run_pass(program);
      return;
    }
    std::vector<Program> programs;
    size_t bytes = 0;
    const std::vector<Pass> passes = plan_passes(machine_.log.ops, first, last, machine_.tiles);
    // Threads prepare a few passes at a time, which bounds the memory that programs take.
    for (size_t done = 0; done < passes.size(); done += kPassesAtOnce) {
      std::vector<Program> batch(std::min(kPassesAtOnce, passes.size() - done));
      parallel_for(batch.size(), machine_.threads,
                   [&](uint64_t k, unsigned) { batch[k] = prepare(machine_, passes[done + k]); });
      for (Program& program : batch) {
        run_pass(program);
        bytes += program.bytes();
        if (bytes <= shared_->room_for_programs) programs.push_back(std::move(program));
      }
    }
    if (bytes > shared_->room_for_programs) return;
    shared_->room_for_programs -= bytes;
    shared_->programs[{first, last}] = std::move(programs);
  }

  void collapse(const Collapse& collapse) override {
    const size_t stride = machine_.addressing.offset(bit(collapse.qubit));
    const size_t kept = collapse.outcome ? stride : 0, destination = collapse.to_zero ? 0 : kept;
    const size_t length = bit(std::min(collapse.qubit, kPieceQubits));
    const size_t runs = std::max<size_t>(bit(machine_.addressing.piece_qubits()) / (2 * length), 1);
    for_pieces(live_ & ~bit(collapse.qubit), [&](size_t offset) {
      std::byte* piece = storage_.data() + offset;
      machine_.kernels().collapse(piece + kept, piece + destination, piece + stride - destination, length,
                                  runs, collapse.shift);
    });
    if (destination == 0) live_ &= ~bit(collapse.qubit);
  }

  std::vector<Wide> term_sums(uint64_t flips, std::span<const uint64_t> signs) override {
    return cpu::term_sums(machine_, storage_.data(), live_, flips, signs);
  }

  std::vector<Wide> leaf_weights() override { return cpu::leaf_weights(machine_, storage_.data()); }

  std::span<const std::byte> read_leaf(uint64_t leaf, std::vector<std::byte>& buffer) override {
    buffer.resize(size_t{header_.amplitude_bytes()} << header_.leaf_qubits());
    for (size_t at = 0; at < buffer.size(); at += piece_bytes()) {
      const uint64_t index = leaf << header_.leaf_qubits() | at / header_.amplitude_bytes();
      std::memcpy(&buffer[at], storage_.data() + machine_.addressing.offset(index),
                  std::min(piece_bytes(), buffer.size()));
    }
    return buffer;
  }

  std::vector<Digest> leaf_digests(const Header& header, unsigned threads) override {
    return hashes_in_lanes(machine_) ? digests_in_lanes(machine_, storage_.data())
                                     : State::leaf_digests(header, threads);
  }

  void write_leaf(uint64_t leaf, std::span<const std::byte> bytes) override {
    const uint64_t first = leaf << header_.leaf_qubits();
    for (size_t at = 0; at < bytes.size(); at += piece_bytes()) {
      std::memcpy(storage_.data() + machine_.addressing.offset(first | at / header_.amplitude_bytes()),
                  &bytes[at], std::min(piece_bytes(), bytes.size()));
    }
    live_ |= first | low_bits(header_.leaf_qubits());
  }

  std::unique_ptr<State> copy() override {
    // Half of what is free stays free, for the shots and for other programs.
    const size_t bytes = machine_.addressing.bytes();
    if (bytes > kAlwaysCopiedBytes && bytes > available_memory() / 2) return nullptr;
    auto copy = std::make_unique<CpuState>(shared_, std::span<const Spot>());
    copy->assign(*this);
    return copy;
  }

  void assign(State& other) override {
    const auto& source = dynamic_cast<const CpuState&>(other);
    for_pieces(live_ | source.live_, [&](size_t offset) {
      std::memcpy(storage_.data() + offset, source.storage_.data() + offset, piece_bytes());
    });
    live_ = source.live_;
  }

 private:
  size_t piece_bytes() const { return machine_.addressing.piece_bytes(); }

  void put(const Spot& spot) {
    std::memcpy(storage_.data() + machine_.addressing.offset(spot.index), spot.words.data(),
                sizeof spot.words);
    live_ |= spot.index | (sizeof spot.words / header_.amplitude_bytes() - 1);
  }

  // Calls visit(offset) for each piece whose first index lies within `qubits`.
  template <class Visit>
  void for_pieces(uint64_t qubits, const Visit& visit) const {
    const uint64_t piece_bits = qubits & ~low_bits(kPieceQubits), pieces = bit(count_bits(piece_bits));
    const uint64_t per_item = std::min<uint64_t>(pieces, 32);
    parallel_for(pieces / per_item, machine_.threads_for(pieces << kPieceQubits),
                 [&](uint64_t item, unsigned) {
                   uint64_t index = deposit(item * per_item, piece_bits);
                   for (uint64_t k = 0; k < per_item; ++k, index = next_subset(index, piece_bits)) {
                     visit(machine_.addressing.offset(index));
                   }
                 });
  }

  std::shared_ptr<Shared> shared_;
  const Machine& machine_;
  const Header& header_;
  Storage storage_;
  uint64_t live_ = 0;  // Amplitudes are 0 unless their index lies within these qubits.
};

}  // namespace

Spot first_spot(const Header& header) {
  return {.words = {static_cast<uint64_t>(header.one())}};
}

std::unique_ptr<State> start_state(const Machine& machine, std::span<const Spot> spots) {
  return std::make_unique<CpuState>(
      std::make_shared<Shared>(Shared{machine, is_dynamic(machine.log) ? kKeptProgramBytes : 0}), spots);
}

}  // namespace ketseal::cpu
