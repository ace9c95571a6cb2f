OPENQASM 3.0;
include "stdgates.inc";
const int n = 4;
qubit[n] q;
let ends = q[0:1] ++ q[{3}];
gate twist(t) a, b { rx(t) a; ctrl @ gphase(t / 2) a; cp(τ / 8) a, b; }
ctrl(2) @ inv @ twist(0.3) q[0], q[1], q[2], q[3];
negctrl @ pow(0.5) @ x q[1], q[2];
pow(-3) @ twist(arccos(0.2)) ends[0], ends[-1];
for int i in [0:2:n - 1] { rz(pi / 2 ** i) q[i]; }
box { delay[10ns] q; }
bit[n] c = measure q;
