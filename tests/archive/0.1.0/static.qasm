// Grover's search for 1011 among 16 strings. Three rounds find it with probability 0.9613.
OPENQASM 3.0;
include "stdgates.inc";

gate mark_ones a, b, c, d {
  ctrl(3) @ z a, b, c, d;
}

qubit[4] q;
bit[4] found;

h q;
for int round in [1:3] {
  // The oracle.
  x q[2];
  mark_ones q[0], q[1], q[2], q[3];
  x q[2];

  // The reflection about the mean.
  h q;
  x q;
  mark_ones q[0], q[1], q[2], q[3];
  x q;
  h q;
}
found = measure q;
