#include "conformance/batches.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <sstream>

#include "certs/batch_statement.h"
#include "certs/result_json.h"
#include "conformance/cases.h"
#include "engine/temper/tempering.h"
#include "oplog/frames/random_oplog.h"
#include "oplog/frames/reader.h"
#include "oplog/frames/writer.h"
#include "oplog/temper/random_oplog.h"
#include "oplog/temper/text.h"
#include "verifier/frames/replay.h"
#include "verifier/temper/replay.h"

namespace ketseal::conformance {
namespace {

constexpr unsigned kRandomFrames = 20;
// One for each value of the three bits that choose among the kernels.
constexpr unsigned kRandomTemper = 8;

// Every third starts at 0, and every third ends at the last number there is.
Batch random_batch(unsigned k, uint64_t most, uint64_t numbers, std::mt19937_64& random) {
  const uint64_t count = 1 + random() % most;
  const std::array<uint64_t, 3> firsts = {0, random() % (numbers - count), numbers - count};
  return {random(), firsts.at(k % firsts.size()), count};
}

Sampling random_sampling(unsigned k, uint64_t seed) {
  using frames::Output;
  const std::array<frames::Request, 5> requests = {{{Output::measurements},
                                                    {Output::detectors_and_observables},
                                                    {Output::measurements, true, {0, 2}},
                                                    {Output::detectors},
                                                    {Output::detectors_and_observables, false, {1, 2, 3}}}};
  return {frames::random_oplog(seed, {.qubits = 2 + k % 9, .ops = k < 2 ? 300U : 50U, .linear = k % 2 == 0}),
          requests.at(k % requests.size())};
}

}  // namespace

std::string text_of(const BatchWork& work) {
  std::string text;
  const Sink sink = [&](std::string_view bytes) { text += bytes; };
  if (const auto* sampling = std::get_if<Sampling>(&work)) {
    frames::write_oplog(sampling->log, sink);
  } else {
    temper::write_oplog(std::get<temper::Oplog>(work), sink);
  }
  return text;
}

std::string replayed_root(const BatchWork& work, const Batch& batch) {
  if (const auto* sampling = std::get_if<Sampling>(&work)) {
    const frames::Replay replay(sampling->log, sampling->request);
    return to_hex(tree_root(leaves_of(batch, replay.rows(batch), replay.shape())));
  }
  const auto& log = std::get<temper::Oplog>(work);
  RunningRoot tree;
  for (uint64_t number = 0; number < batch.blocks(temper::kBlockSamples); ++number)
    tree.add(leaf_of(verifier::replay(log, batch.block(temper::kBlockSamples, number))));
  return to_hex(tree.root());
}

std::string root_on(Device& device, const Path& path, const BatchWork& work, const Batch& batch) {
  RunningRoot tree;
  if (const auto* sampling = std::get_if<Sampling>(&work)) {
    const auto sampler = device.start_sampler({sampling->log, sampling->request, path.frames});
    const auto add = [&](const frames::Piece& piece) {
      for (const Digest& leaf : leaves_of(piece.shots, piece.rows, sampler->shape())) tree.add(leaf);
    };
    sampler->sample(batch, {.deliver = add});
  } else {
    const auto add = [&](const temper::Block& block) { tree.add(leaf_of(block)); };
    temper::simulate(device, {std::get<temper::Oplog>(work), batch, path.temper}, {.deliver = add}, 1);
  }
  return to_hex(tree.root());
}

std::vector<BatchCase> batch_vectors() {
  std::vector<BatchCase> cases;
  for_each_vector([&](JsonValue json) {
    const std::optional<JsonValue> batch = json.find("batch"), request = json.find("request");
    if (!batch) return;
    const std::string name(json["name"].string());
    std::istringstream text{std::string(json["oplog"].string())};
    BatchWork work = request
                         ? BatchWork(Sampling{frames::read_oplog(text, name), read_shot_request(*request)})
                         : temper::read_oplog(text, name);
    cases.push_back({name, std::string(json["catches"].string()), std::move(work), read_batch(*batch),
                     std::string(json["answer"][request ? "shots_digest" : "state_digest"].string())});
  });
  return cases;
}

std::vector<BatchCase> random_batch_cases(uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<BatchCase> cases;
  const auto add = [&](unsigned k, BatchWork work, uint64_t most, uint64_t numbers) {
    BatchCase& test = cases.emplace_back(BatchCase{.work = std::move(work)});
    test.name = fmt::format("random/{}-{}", test.kind(), k);
    test.batch = random_batch(k, most, numbers, random);
    test.expected = replayed_root(test.work, test.batch);
  };
  for (unsigned k = 0; k < kRandomFrames; ++k)
    add(k, random_sampling(k, random()), k % 7 == 6 ? 2500 : 200, uint64_t{1} << 63);
  for (unsigned k = 0; k < kRandomTemper; ++k)
    add(k, temper::random_oplog(random() * kRandomTemper + k), 12, temper::kSampleNumbers);
  return cases;
}

BatchCase narrow(BatchCase test, const std::function<bool(const BatchCase&)>& fails) {
  const auto keeps_failing = [&](const Batch& part) {
    BatchCase smaller = {test.name, test.catches, test.work, part, replayed_root(test.work, part)};
    if (!fails(smaller)) return false;
    test = std::move(smaller);
    return true;
  };
  while (test.batch.count > 1) {
    const auto [seed, first, count] = test.batch;
    const uint64_t half = count / 2;
    if (!keeps_failing({seed, first, half}) && !keeps_failing({seed, first + half, count - half})) break;
  }
  return test;
}

}  // namespace ketseal::conformance
