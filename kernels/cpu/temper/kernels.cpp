// Compiles the tempering kernels once for each instruction set.
#include "kernels/cpu/temper/kernels.h"

#include "kernels/cpu/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/temper/kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/temper/count-inl.h"
#include "kernels/cpu/temper/settle-inl.h"
#include "kernels/cpu/temper/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ketseal::cpu::HWY_NAMESPACE {

extern constexpr TemperKernels kTemperKernels = {kLanes, tempering::sweep, tempering::count,
                                                 tempering::settle, tempering::trade};

}  // namespace ketseal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
