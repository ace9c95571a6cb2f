#include "api/statevector.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "api/npy.h"
#include "api/watch.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {

std::vector<std::complex<double>> statevector(const Program& program, std::optional<uint64_t> seed,
                                              const DeviceOptions& device, const Monitor& monitor) {
  const Oplog& log = program.log;
  if (!seed && is_dynamic(log)) {
    throw Error(ErrorKind::usage,
                "the state of a dynamic circuit depends on its measurements, and needs a seed");
  }
  const auto qubits = static_cast<unsigned>(log.header.layout.size());
  require_memory(std::ldexp(sizeof(std::complex<double>), static_cast<int>(std::min(qubits, 1000U))) +
                     static_cast<double>(log.header.state_bytes()),
                 fmt::format("an array of all 2^{} amplitudes", qubits));

  const RunOptions options{.device = device};
  Watch watch(monitor, nullptr, options);
  EngineOptions engine = watch.engine_options();
  std::vector<std::complex<double>> amplitudes;
  engine.inspect = [&](State& state) {
    const std::vector<Wide> weights = state.leaf_weights();
    const double unit = amplitude_unit(log, std::accumulate(weights.begin(), weights.end(), Wide()));
    amplitudes.reserve(bit(qubits));
    read_in_source_order(state, log.header, [&](std::span<const Fixed> piece) {
      watch.heed_stop();
      for (const Fixed& amplitude : piece) amplitudes.push_back(to_complex(amplitude, unit));
    });
  };
  simulate(*open_device(device, log, monitor), log, {.seed = seed.value_or(0)}, engine);
  return amplitudes;
}

}  // namespace ketseal
