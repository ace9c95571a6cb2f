#include "certs/batch_statement.h"

#include <fmt/core.h>

#include <algorithm>

namespace ketseal {

uint64_t BatchStatement::block_size() const {
  return is_frames() ? std::get<ShotsRecord>(record).shape.block_shots() : temper::kBlockSamples;
}

Batch BatchStatement::part(uint64_t number) const {
  const uint64_t size = blocks_per_part(blocks());
  const Batch first = batch.block(block_size(), number * size);
  const Batch last = batch.block(block_size(), std::min((number + 1) * size, blocks()) - 1);
  return {batch.seed, first.first, last.end() - first.first};
}

std::string BatchStatement::name_items(const Batch& some) const {
  return some.count == 1 ? fmt::format("{} {}", item(), some.first)
                         : fmt::format("{}s {} to {}", item(), some.first, some.end() - 1);
}

std::vector<Digest> leaves_of(const Batch& shots, std::span<const std::byte> rows,
                              const frames::Shape& shape) {
  std::vector<Digest> leaves;
  for (uint64_t number = 0; number < shots.blocks(shape.block_shots()); ++number) {
    const uint64_t bytes = shots.block(shape.block_shots(), number).count * shape.row_bytes();
    leaves.push_back(leaf_digest(rows.first(bytes)));
    rows = rows.subspan(bytes);
  }
  return leaves;
}

Digest leaf_of(const temper::Block& block) {
  const std::string bytes = bytes_of(block);
  return leaf_digest(std::as_bytes(std::span(bytes)));
}

TotalsRecord record_totals(const temper::Totals& totals) {
  TotalsRecord record = {totals.lowest_energy, totals.lowest_sample, totals.round_trips};
  for (const auto& sums : totals.sums)
    std::ranges::transform(sums, record.sums.emplace_back().begin(), to_decimal);
  return record;
}

BatchStatement describe_shots(const Batch& shots, const frames::Request& request, const frames::Shape& shape,
                              const BlockTree& tree) {
  return {{}, shots, to_hex(tree.root()), tree.parts(), ShotsRecord{request, shape}};
}

BatchStatement describe_samples(const Batch& samples, const temper::Totals& totals, const BlockTree& tree) {
  return {{}, samples, to_hex(tree.root()), tree.parts(), record_totals(totals)};
}

}  // namespace ketseal
