#include "api/npy.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "engine/engine.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/memory.h"

namespace ketseal {
namespace {

static_assert(std::endian::native == std::endian::little);

// Version 1.0 of the format: a magic string, the length of what follows, and a dictionary padded with spaces.
std::string npy_header(uint64_t amplitudes) {
  constexpr size_t kHeaderBytes = 128;
  std::string header("\x93NUMPY\x01\x00", 8);
  header += {static_cast<char>(kHeaderBytes - 10), '\0'};
  header += fmt::format("{{'descr': '<c16', 'fortran_order': False, 'shape': ({},), }}", amplitudes);
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

}  // namespace

double amplitude_unit(const Oplog& log, const Wide& weight) {
  return is_dynamic(log) && weight != 0 ? std::sqrt(to_double(weight))
                                        : static_cast<double>(log.header.one());
}

std::complex<double> to_complex(const Fixed& amplitude, double unit) {
  return {static_cast<double>(amplitude.re) / unit, static_cast<double>(amplitude.im) / unit};
}

void require_room_for_npy(const Header& header, const std::filesystem::path& path) {
  const size_t qubits = header.layout.size();
  const double bytes = std::ldexp(sizeof(std::complex<double>), static_cast<int>(qubits));
  const auto room = static_cast<double>(std::filesystem::space(path.parent_path() / ".").available);
  if (bytes <= room) return;
  throw Error(ErrorKind::file, fmt::format("cannot write {}: the 2^{} amplitudes of all qubits, idle ones "
                                           "included, take 2^{} bytes, and the disk has {} free",
                                           path.string(), qubits, qubits + 4, format_bytes(room)));
}

void write_npy(State& state, const Oplog& log, const Sink& sink) {
  const std::vector<Wide> weights = state.leaf_weights();
  const double unit = amplitude_unit(log, std::accumulate(weights.begin(), weights.end(), Wide()));
  sink(npy_header(bit(static_cast<unsigned>(log.header.layout.size()))));
  std::vector<std::complex<double>> piece;
  read_in_source_order(state, log.header, [&](std::span<const Fixed> amplitudes) {
    piece.resize(amplitudes.size());
    for (size_t k = 0; k < piece.size(); ++k) piece[k] = to_complex(amplitudes[k], unit);
    sink({reinterpret_cast<const char*>(piece.data()), piece.size() * sizeof piece[0]});
  });
}

}  // namespace ketseal
