"""Shots, observables, dynamic circuits and long files."""

import random
import sys
from argparse import Namespace
from collections.abc import Iterator

from bench import families, peers
from bench.harness import Bench, Table, require, timed

TELEPORTATION = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[3];
creg phase[1];
creg flip[1];
creg out[1];
u3(1.1,0.4,0.7) q[0];
h q[1];
cx q[1],q[2];
cx q[0],q[1];
h q[0];
measure q[0] -> phase[0];
measure q[1] -> flip[0];
if (flip==1) x q[2];
if (phase==1) z q[2];
measure q[2] -> out[0];
"""

# In a process of its own, for its peak memory. Imports are not timed, and nothing is transpiled.
QISKIT_PREPARES = """
import json, sys, time
from qiskit import qasm2
from qiskit_aer.backends.aer_compiler import assemble_circuits, compile_circuit
from qiskit_aer.backends.backend_utils import circuit_optypes

start = time.perf_counter()
circuit = qasm2.load(sys.argv[1], custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
loaded = time.perf_counter()
assemble_circuits(compile_circuit([circuit], optypes=[circuit_optypes(circuit)])[0])
print(json.dumps([loaded - start, time.perf_counter() - loaded]))
"""


def results(bench: Bench, options: Namespace) -> Iterator[Table]:
    """What a million shots, output included, and the energy of an Ising chain add to a run of rcs."""
    table = Table("What results add to a run of rcs")
    for qubits in options.qubits:
        file = bench.family("rcs", qubits)
        terms = [f"Z{q}*Z{q + 1}" for q in range(qubits - 1)] + [f"0.7*X{q}" for q in range(qubits)]
        extras: dict[str, list[object]] = {
            "a million shots": ["--shots", 10**6, "--seed", bench.seed],
            "an Ising chain's energy": ["--observable", " + ".join(terms)],
            "the most likely outcomes": [],
        }
        requests = {"alone": ["--amplitudes", 0], **extras}
        best = bench.best(
            {name: bench.process(bench.run_command(file, "--json", *requests[name])) for name in requests}
        )
        for name in extras:
            times = {"run alone, s": best["alone"], "with it, s": best[name]}
            table.add({"result": name, "qubits": qubits, **times, "added / run": best[name] / best["alone"] - 1})
    yield table


def teleportation(bench: Bench, _: Namespace) -> Iterator[Table]:
    """100,000 shots of teleportation beside Qiskit Aer, at the better of its two ways to run dynamic circuits."""
    shots = 100_000
    file = bench.write("teleportation.qasm", TELEPORTATION)
    command = bench.run_command(file, "--shots", shots, "--seed", bench.seed)
    circuit, simulator = peers.load(file), peers.aer_simulator(bench.threads)

    def aer(branching: bool) -> dict[str, int]:
        job = simulator.run(circuit, shots=shots, seed_simulator=bench.seed, shot_branching_enable=branching)
        return dict(job.result().get_counts())

    ours, theirs = bench.ask(command)["counts"], aer(False)
    for key in ours.keys() | theirs.keys():
        a, b = ours.get(key, 0), theirs.get(key, 0)
        require(abs(a - b) <= 6 * (a + b) ** 0.5, f"the outcome {key} came {a} times, and {b} times in Aer")
    best = bench.best(
        {
            "Ketseal, s": bench.process(command),
            "Aer, s": timed(lambda: aer(False)),
            "Aer with shot branching, s": timed(lambda: aer(True)),
        }
    )
    ratio = min(best["Aer, s"], best["Aer with shot branching, s"]) / best["Ketseal, s"]
    table = Table("Teleportation")
    table.add({"shots": shots, **best, "Aer / Ketseal": ratio})
    yield table


def long_circuit(gates: int, seed: int, qubits: int = 16) -> str:
    """Random gates, nearly all with angles of their own."""
    rng = random.Random(seed)
    lines = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{qubits}];"]
    for _ in range(gates):
        a, b = rng.sample(range(qubits), 2)
        turn = f"{rng.choice(('rx', 'ry', 'rz'))}({families.angle(rng)}) q[{a}];"
        lines.append(rng.choice((f"cx q[{a}],q[{b}];", f"h q[{a}];", turn, turn)))
    return "\n".join(lines) + "\n"


def compiling(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Compiling a file of --gates gates, and a quarter of it, beside Qiskit's loading and Aer's preparation."""
    table = Table("Compiling a long file")
    for gates in (options.gates // 4, options.gates):
        file = bench.write("long.qasm", long_circuit(gates, bench.seed))
        ours: list[object] = [bench.programs / "ketseal", "compile", file, "-o", file.with_suffix(".oplog"), "--force"]
        theirs: list[object] = [sys.executable, "-c", QISKIT_PREPARES, file]

        def qiskit(command: list[object] = theirs) -> float:
            bench.call(command)
            return float(sum(bench.last_output()))

        best = bench.best({"Ketseal, s": bench.process(ours), "Qiskit and Aer, s": qiskit})
        peaks = {"Ketseal, MiB": bench.peak_mib(ours), "Qiskit and Aer, MiB": bench.peak_mib(theirs)}
        table.add({"gates": gates, **best, "theirs / ours": best["Qiskit and Aer, s"] / best["Ketseal, s"], **peaks})
    yield table
