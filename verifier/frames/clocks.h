#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "oplog/frames/oplog.h"
#include "support/wide.h"

// "Clocks", "Candidates" and "Outcomes" of specs/frames.md, word for word. The engine takes the same numbers
// from oplog/frames/draws.h; a slip there must not be repeated here.
namespace ketseal::frames {

class PlainClock {
 public:
  explicit PlainClock(uint64_t rate) : rate_(rate) {
    q_[0] = static_cast<uint64_t>((Uint128{1} << 64) - (Uint128{rate} << 32));
    for (size_t j = 0; j + 1 < q_.size(); ++j) q_[j + 1] = product(q_[j], q_[j]);
  }

  uint64_t rate() const { return rate_; }

  uint64_t gap(uint64_t u) const {
    uint64_t total = 0, quiet = UINT64_MAX;
    for (int j = 25; j >= 0; --j) {
      const uint64_t longer = product(quiet, q_[j]);
      total += u < longer ? uint64_t{1} << j : 0;
      quiet = u < longer ? longer : quiet;
    }
    return total;
  }

  // What happens at a candidate, or null. floor(2^32 * sum / R) > choice just if 2^32 * sum >= (choice + 1) *
  // R.
  const Outcome* outcome(const Channel& channel, uint64_t choice) const {
    Uint128 sum = 0;
    for (const Outcome& outcome : channel.outcomes) {
      sum += outcome.weight;
      if (sum << 32 >= Uint128{choice + 1} * rate_) return &outcome;
    }
    return nullptr;
  }

 private:
  static uint64_t product(uint64_t a, uint64_t b) { return static_cast<uint64_t>(Uint128{a} * b >> 64); }

  uint64_t rate_;
  std::array<uint64_t, 26> q_ = {};
};

struct PlainClocks {
  explicit PlainClocks(const std::vector<Channel>& channels) {
    std::map<uint64_t, uint64_t> rate_by_digits;
    for (const Channel& channel : channels) {
      uint64_t& rate = rate_by_digits[std::bit_width(need_of(channel))];
      rate = std::max(rate, need_of(channel));
    }
    for (const auto& entry : rate_by_digits) clocks.emplace_back(entry.second);
    for (const Channel& channel : channels) {
      const auto own = rate_by_digits.find(std::bit_width(need_of(channel)));
      of_channel.push_back(static_cast<uint32_t>(std::distance(rate_by_digits.begin(), own)));
    }
  }

  static uint64_t need_of(const Channel& channel) {
    constexpr uint64_t kUnit = uint64_t{1} << 31, kLeast = uint64_t{1} << 12;
    uint64_t sum = 0;
    for (const Outcome& outcome : channel.outcomes) sum += outcome.weight;
    return std::max(sum / kUnit + (sum % kUnit == 0 ? 0 : 1), kLeast);
  }

  std::vector<PlainClock> clocks;
  std::vector<uint32_t> of_channel;  // The number of each channel's clock.
};

}  // namespace ketseal::frames
