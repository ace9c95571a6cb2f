#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "certs/block_tree.h"
#include "certs/provenance.h"
#include "oplog/batch.h"
#include "oplog/frames/oplog.h"
#include "oplog/temper/results.h"

// What a frames or a temper certificate says: specs/batch-certificate.md in C++.
namespace ketseal {

constexpr std::string_view kFramesPredicateType = "urn:ketseal:frames:1";
constexpr std::string_view kTemperPredicateType = "urn:ketseal:temper:1";

// Which bits of each shot were hashed.
struct ShotsRecord {
  frames::Request request;
  frames::Shape shape;
};

// temper::Totals as a certificate has them. The sums are exact integers, in decimal.
struct TotalsRecord {
  int64_t lowest_energy = 0;
  uint64_t lowest_sample = 0;
  uint64_t round_trips = 0;
  std::vector<std::array<std::string, temper::kSumNames.size()>> sums;
};

struct BatchStatement : Provenance {
  Batch batch;
  std::string root;  // In hex.
  std::vector<Digest> parts;
  std::variant<ShotsRecord, TotalsRecord> record;

  bool is_frames() const { return std::holds_alternative<ShotsRecord>(record); }
  std::string_view kind() const { return is_frames() ? "frames" : "temper"; }
  std::string_view item() const { return is_frames() ? "shot" : "sample"; }
  std::string_view root_name() const { return is_frames() ? "shots_digest" : "state_digest"; }
  uint64_t block_size() const;
  uint64_t blocks() const { return batch.blocks(block_size()); }
  // The shots or samples below parts[number].
  Batch part(uint64_t number) const;
  // Such as "shots 0 to 1023", or "sample 7".
  std::string name_items(const Batch& some) const;
};

// What each of its implementations must have probed: the only products are those of Philox.
inline Routine needed_routine(const BatchStatement& /*statement*/) {
  return Routine::mul_wide;
}

// The tree's leaves for some shots that are cut only between blocks, and its leaf for a block of samples.
std::vector<Digest> leaves_of(const Batch& shots, std::span<const std::byte> rows,
                              const frames::Shape& shape);
Digest leaf_of(const temper::Block& block);

TotalsRecord record_totals(const temper::Totals& totals);

// The statement of a run, lacking only its Provenance, which the Signer adds. The tree has taken every block.
BatchStatement describe_shots(const Batch& shots, const frames::Request& request, const frames::Shape& shape,
                              const BlockTree& tree);
BatchStatement describe_samples(const Batch& samples, const temper::Totals& totals, const BlockTree& tree);

// The in-toto Statement, which seal() signs.
std::string to_json(const BatchStatement& statement);

// Such as `sums/0/energy is "-7", but replay gives "-8"`; nothing if the two agree in every field.
std::optional<std::string> first_difference(const TotalsRecord& claimed, const TotalsRecord& replayed);

// By frames::Output.
constexpr std::array<std::string_view, 3> kOutputNames = {"measurements", "detectors",
                                                          "detectors_and_observables"};

}  // namespace ketseal
