#include <algorithm>
#include <array>
#include <cmath>

#include "oplog/frames/oplog.h"

namespace ketseal::frames {

uint64_t weight_of(double probability) {
  if (!(probability > 0)) return 0;
  return std::max<uint64_t>(static_cast<uint64_t>(std::round(std::min(probability, 1.0) * 0x1p63)), 1);
}

Channel weighted_channel(uint32_t qubits, bool record, std::span<const uint32_t> flips,
                         std::span<const double> probabilities) {
  Channel channel{qubits, record};
  uint64_t left = kCertain;
  for (size_t k = 0; k < flips.size(); ++k) {
    const uint64_t weight = std::min(weight_of(probabilities[k]), left);
    if (weight > 0) channel.outcomes.push_back({flips[k], weight});
    left -= weight;
  }
  return channel;
}

Channel uniform_channel(uint32_t qubits, bool record, std::span<const uint32_t> flips, double probability) {
  Channel channel{qubits, record};
  const uint64_t total = weight_of(probability);
  for (size_t k = 0; k < flips.size(); ++k) {
    const uint64_t weight = total / flips.size() + (k < total % flips.size() ? 1 : 0);
    if (weight > 0) channel.outcomes.push_back({flips[k], weight});
  }
  return channel;
}

Channel chance_channel(double probability) {
  return uniform_channel(0, true, std::array{1U}, probability);
}

}  // namespace ketseal::frames
