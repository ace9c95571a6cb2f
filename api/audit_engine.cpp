#include "api/audit_engine.h"

#include <memory>

#include "engine/engine.h"
#include "engine/frames/sampler.h"
#include "engine/temper/tempering.h"

namespace ketseal {
namespace {

BatchStatement sample_again(Device& device, const BatchStatement& claims, const frames::Oplog& log,
                            const std::stop_token& stop) {
  const frames::Request& request = std::get<ShotsRecord>(claims.record).request;
  const std::unique_ptr<frames::Sampler> sampler =
      device.start_sampler({.log = log, .request = request, .stop = stop});
  const frames::Shape shape = sampler->shape();
  BlockTree tree(claims.blocks());
  const auto deliver = [&](const frames::Piece& piece) {
    for (const Digest& leaf : leaves_of(piece.shots, piece.rows, shape)) tree.add(leaf);
  };
  sampler->sample(claims.batch, {.deliver = deliver});
  return describe_shots(claims.batch, request, shape, tree);
}

BatchStatement temper_again(Device& device, const BatchStatement& claims, const temper::Oplog& log,
                            const verifier::Allowance& allowance) {
  BlockTree tree(claims.blocks());
  temper::Totals totals;
  const auto deliver = [&](const temper::Block& block) {
    tree.add(leaf_of(block));
    add(totals, totals_of(block));
  };
  const auto at_pause = [&](double, const auto&) { verifier::throw_if_stopped(allowance.stop); };
  // An audit counts memory for a block on each thread.
  const temper::Job job = {log, claims.batch, {.blocks_at_once = allowance.threads}};
  temper::simulate(device, job, {deliver, at_pause}, allowance.threads);
  return describe_samples(claims.batch, totals, tree);
}

}  // namespace

AuditEngine open_engine(const DeviceOptions& options) {
  const std::shared_ptr<Device> device = open_device(options, Oplog());
  // An audit counts memory for one state, so branches are replayed and not copied.
  const EngineOptions engine = {.threads = host_threads(options), .max_copies = 0};
  const auto replay = [device, engine](const Oplog& log, const Request& request) {
    validate(request, log);
    return simulate(*device, log, request, engine);
  };
  const auto replay_batch = [device](const BatchStatement& claims, const AnyOplog& log,
                                     const verifier::Allowance& allowance) {
    return claims.is_frames() ? sample_again(*device, claims, std::get<frames::Oplog>(log), allowance.stop)
                              : temper_again(*device, claims, std::get<temper::Oplog>(log), allowance);
  };
  return {device->info().implementation, replay, replay_batch};
}

}  // namespace ketseal
