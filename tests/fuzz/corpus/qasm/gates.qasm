OPENQASM 2.0;
include "qelib1.inc";
qreg q[3]; qreg r[2]; creg c[2];
gate mix(a, b) x, y { u3(a, -b/2, sin(a)^2) x; cx x, y; rzz(ln(2)*pi) x, y; barrier x; }
opaque secret a;
h q; mix(0.1, 1e-3) q[0], r; ccx q[0], q[1], r[1]; cswap q[2], r[0], r[1]; cu(1, 2, 3, 4) q[1], q[0];
measure r -> c;
if (c == 2) U(pi, 0, pi) q[2];
reset q[0];
