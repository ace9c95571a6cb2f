#pragma once

#include <stop_token>

#include "oplog/temper/results.h"
#include "verifier/cost.h"

// specs/temper.md in plain code, a spin at a time. It shares nothing with the engine or its kernels.
namespace ketseal::verifier {

// `block` is one Batch::block(temper::kBlockSamples, number). It runs on the caller's thread, and a request
// to stop ends it with a `stopped` error.
temper::Block replay(const temper::Oplog& log, const Batch& block, const std::stop_token& stop = {});

// The work of replaying these samples, and the memory that one block of them takes.
Cost cost_of(const temper::Oplog& log, const Batch& samples);

}  // namespace ketseal::verifier
