// Teleports ry(pi/3)|0> from qubit 0 to qubit 2, where <Z> is then 0.5 and <X> is 0.866.
OPENQASM 3.0;
include "stdgates.inc";

qubit[3] q;
bit[2] sent;
bit received;

ry(pi / 3) q[0];
h q[1];
cx q[1], q[2];

cx q[0], q[1];
h q[0];
sent = measure q[0:1];
if (sent[1]) x q[2];
if (sent[0]) z q[2];

received = measure q[2];
