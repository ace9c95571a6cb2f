// The kernels of the other kinds of op-log, which are compiled on their own. Included once for each
// instruction set.
namespace ketseal::cpu::HWY_NAMESPACE {

extern const FrameKernels kFrameKernels;
extern const TemperKernels kTemperKernels;

}  // namespace ketseal::cpu::HWY_NAMESPACE
