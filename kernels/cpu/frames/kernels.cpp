#include "kernels/cpu/frames/kernels.h"

#include "kernels/cpu/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/frames/kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/frames/frames-inl.h"
#include "kernels/cpu/frames/tables-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

extern constexpr FrameKernels kFrameKernels = {by_frames, by_dense_tables<>, by_sparse_tables};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
