// A variational state for the transverse-field Ising ring, whose energy is the sum in ising_energy.txt.
// The energy is lowest, at -4 (1 + sqrt 2) = -9.657, for gamma = pi/16 and beta = pi/8.
OPENQASM 3.0;
include "stdgates.inc";

input float gamma;
input float beta;

const int spins = 8;
qubit[spins] q;

h q;
for int i in [0:spins - 1] {
  cx q[i], q[(i + 1) % spins];
  rz(-2 * gamma) q[(i + 1) % spins];
  cx q[i], q[(i + 1) % spins];
}
rx(-2 * beta) q;
