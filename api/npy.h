#pragma once

#include <complex>
#include <filesystem>

#include "engine/device.h"
#include "oplog/oplog.h"
#include "support/files.h"

// The state as NumPy reads it: complex128, in source order, idle qubits included.
namespace ketseal {

// What an amplitude's integers are divided by: 2^(width - 2), or in a dynamic op-log the root of the weight.
double amplitude_unit(const Oplog& log, const Wide& weight);
std::complex<double> to_complex(const Fixed& amplitude, double unit);

// Throws a file error unless the disk has room for the state.
void require_room_for_npy(const Header& header, const std::filesystem::path& path);

void write_npy(State& state, const Oplog& log, const Sink& sink);

}  // namespace ketseal
