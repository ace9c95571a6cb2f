#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/device.h"
#include "engine/frames/sampler.h"
#include "oplog/frames/random_oplog.h"
#include "verifier/frames/replay.h"

namespace ketseal::frames {

// One noisy record for each trip.
inline Oplog coin_flips(double probability, uint64_t trips) {
  return {.channels = {chance_channel(probability)},
          .ops = {{Kind::repeat, {}, trips}, {Kind::pad, {}, 1}, {Kind::noise, {1}}, {Kind::end}}};
}

inline std::vector<std::byte> rows_of(Sampler& sampler, const Batch& batch) {
  std::vector<std::byte> rows;
  sampler.sample(batch, {.deliver = [&](const Piece& piece) {
                   rows.insert(rows.end(), piece.rows.begin(), piece.rows.end());
                 }});
  return rows;
}

// Gives the method that the device took.
inline Method check_against_replay(Device& device, const Job& job, const Batch& batch) {
  const auto sampler = device.start_sampler(job);
  const std::vector<std::byte> expected = Replay(job.log, job.request).rows(batch),
                               found = rows_of(*sampler, batch);
  REQUIRE(found.size() == expected.size());
  const auto first_wrong_byte =
      static_cast<size_t>(std::ranges::mismatch(found, expected).in1 - found.begin());
  CHECK(first_wrong_byte == found.size());
  return sampler->method();
}

inline Request request_number(uint64_t number) {
  const std::array<Request, 5> requests = {{{Output::measurements},
                                            {Output::detectors_and_observables},
                                            {Output::measurements, true, {0, 2}},
                                            {Output::detectors},
                                            {Output::detectors_and_observables, false, {1, 2, 3}}}};
  return requests.at(number % requests.size());
}

// Some start inside a group, and some end at the last shot there is.
inline Batch batch_number(uint64_t number, uint64_t most_shots) {
  const uint64_t count = 1 + number * 7919 % most_shots;
  const std::array<uint64_t, 4> firsts = {0, 1000 + number, (uint64_t{1} << 38) - 70,
                                          (uint64_t{1} << 63) - count};
  return {number * 0x9e3779b97f4a7c15, firsts.at(number / 3 % firsts.size()), count};
}

}  // namespace ketseal::frames
