// The yardstick for the verifier's speed: one bare pass over the state for each op, with no checks at all.
// usage: scalar_loop FILE.oplog THREADS, for a static op-log of width 32.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "certs/sha256.h"
#include "oplog/reader.h"
#include "support/bits.h"
#include "support/parallel.h"

namespace ketseal {
namespace {

struct Amplitude {
  int32_t re = 0;
  int32_t im = 0;
};

int64_t fx64(int64_t a, int64_t b) {
  return (a * b + (1 << 29)) >> 30;
}

template <size_t Side>
void apply(const Gate& gate, std::span<Amplitude> state, unsigned threads) {
  const uint64_t controls = mask_of(gate.controls);
  const uint64_t others = (state.size() - 1) & ~mask_of(gate.targets) & ~controls;
  std::array<uint64_t, Side> offsets{};
  for (size_t k = 0; k < gate.targets.size(); ++k) {
    for (size_t row = 0; row < Side; ++row) offsets[row] |= ((row >> k) & 1) << gate.targets[k];
  }
  const uint64_t groups = bit(count_bits(others)), share = std::min(groups, bit(14));
  parallel_for(groups / share, threads, [&](uint64_t item, unsigned) {
    uint64_t rest = deposit(item * share, others);
    for (uint64_t group = 0; group < share; ++group, rest = next_subset(rest, others)) {
      const Fixed* entry = &gate.entries[gather(rest, gate.selectors) * Side * Side];
      std::array<Amplitude, Side> before;
      for (size_t k = 0; k < Side; ++k) before[k] = state[rest | controls | offsets[k]];
      for (const uint64_t offset : offsets) {
        int64_t re = 0, im = 0;
        for (const Amplitude& a : before) {
          re += fx64(entry->re, a.re) - fx64(entry->im, a.im);
          im += fx64(entry->re, a.im) + fx64(entry->im, a.re);
          ++entry;
        }
        state[rest | controls | offset] = {static_cast<int32_t>(re), static_cast<int32_t>(im)};
      }
    }
  });
}

void time_loops(const Oplog& log, unsigned threads) {
  std::vector<Amplitude> state(bit(log.header.qubits));
  state[0].re = 1 << 30;
  const auto start = std::chrono::steady_clock::now();
  for (const Op& op : log.ops) {
    const Gate& gate = std::get<Gate>(op);
    std::array{apply<1>, apply<2>, apply<4>}[gate.targets.size()](gate, state, threads);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::vector<Digest> leaves;
  const size_t leaf = bit(log.header.leaf_qubits());
  for (size_t first = 0; first < state.size(); first += leaf) {
    leaves.push_back(leaf_digest(std::as_bytes(std::span(state).subspan(first, leaf))));
  }
  fmt::print("{{\"seconds\":{},\"state_digest\":\"{}\"}}\n", seconds.count(), to_hex(tree_root(leaves)));
}

}  // namespace
}  // namespace ketseal

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: scalar_loop FILE.oplog THREADS\n");
    return 2;
  }
  ketseal::time_loops(ketseal::read_oplog(argv[1]), static_cast<unsigned>(std::stoul(argv[2])));
}
