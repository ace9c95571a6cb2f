#pragma once

#include <cstddef>
#include <stop_token>

#include "kernels/cpu/frames/program.h"
#include "kernels/cpu/frames/tables.h"

namespace ketseal::cpu {

// Frames are kept for this many groups at once.
constexpr size_t kFrameGroups = 8;
// The bytes past the last row that a kernel may overwrite.
constexpr size_t kRowSlack = 8 * kMaxDenseWords;

// Each writes the same canonical bytes of a batch, whose rows are not empty.
struct FrameKernels {
  void (*by_frames)(const FrameProgram& program, const Batch& batch, std::byte* rows,
                    const std::stop_token& stop);
  // These two take whole groups only.
  void (*by_dense_tables)(const FrameProgram& program, const DenseTables& tables, const Batch& batch,
                          std::byte* rows);
  void (*by_sparse_tables)(const FrameProgram& program, const SparseTables& tables, const Batch& batch,
                           std::byte* rows);
};

}  // namespace ketseal::cpu
