OPENQASM 3.0;
include "stdgates.inc";
qubit[3] q; bit[3] c; uint[4] k = 0; bool done = false;
array[int[8], 2, 2] table = {{1, 2}, {3, 0x7}};
angle[8] turn = pi / 4; float[64] f = 1.5;
def parity(qubit[2] pair, int[8] by) -> bit { cx pair[0], pair[1]; if (by > 1) { z pair[0]; } return measure pair[1]; }
h q;
while (!done) { c[0] = parity(q[0:1], table[1, 0]); k += 1; if (c[0] || k >= 3) { break; } else { continue; } }
c[1:2] = measure q[1:2];
switch (int(c)) { case 0, 1 { x q[0]; } case 2 { p(turn) q[1]; } default { reset q[2]; } }
if ((c & "101") == "001" && popcount(c) % 2 != 0) ry(f * sizeof(table, 1)) q[2];
k = rotl(k, 1) ^ (k << 2);
for uint j in {1, 2} { if (k[j] == 1) end; }
