"""Whole jobs through Qiskit on both sides, from the circuit object to the result object."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from qiskit import transpile
from qiskit.circuit.library import efficient_su2, qaoa_ansatz
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import primitives

from bench import peers
from bench.harness import Bench, Cell, Table, require, timed

SHOTS = 1024
SWEEP_QUBITS, SWEEP_POINTS = 12, 200


def compare(bench: Bench, ours: Callable[[], object], theirs: Callable[[], object], calls: int) -> dict[str, Cell]:
    def repeated(job: Callable[[], object]) -> None:
        for _ in range(calls):
            job()

    best = bench.best({"Ketseal, ms": timed(partial(repeated, ours)), "Aer, ms": timed(partial(repeated, theirs))})
    times = {name: 1000 * seconds / calls for name, seconds in best.items()}
    return {**times, "Aer / Ketseal": times["Aer, ms"] / times["Ketseal, ms"]}


def sampled(sampler: Any, circuit: Any) -> Any:
    return sampler.run([circuit], shots=SHOTS).result()[0].data.meas


def counted(backend: Any, circuit: Any) -> Any:
    return backend.run(circuit, shots=SHOTS).result().get_counts()


def estimated(estimator: Any, pub: Any) -> Any:
    return estimator.run([pub]).result()[0].data.evs


def qiskit(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Aer runs in single precision, which is its faster. Both get one circuit, transpiled for Aer beforehand."""
    sys.path.insert(0, str(bench.programs / "python"))
    ours = importlib.import_module("ketseal.qiskit")
    settings = {"device": options.device, "threads": bench.threads}
    simulator = peers.aer_simulator(bench.threads)
    aer = {"backend_options": {"method": "statevector", "precision": "single", "max_parallel_threads": bench.threads}}

    samplers = ours.Sampler(seed=bench.seed, **settings), primitives.SamplerV2(seed=bench.seed, options=aer)
    interfaces = {"sampler": (sampled, samplers), "backend": (counted, (ours.Backend(**settings), simulator))}
    table = Table(f"{SHOTS} shots through Qiskit")
    for qubits in options.qubits:
        for family in options.families:
            circuit = transpile(peers.load(bench.family(family, qubits)), simulator, optimization_level=0)
            circuit.measure_all()
            ones = [sampled(sampler, circuit).to_bool_array().mean(axis=0) for sampler in samplers]
            require(np.abs(ones[0] - ones[1]).max() < 4 / SHOTS**0.5, f"the samples of {family} differ")
            for name, (job, (mine, theirs)) in interfaces.items():
                times = compare(
                    bench, partial(job, mine, circuit), partial(job, theirs, circuit), 20 if qubits < 12 else 1
                )
                table.add({"circuit": family, "qubits": qubits, "interface": name, **times})
    yield table

    bonds = [("ZZ", [q, q + 1], 1.0) for q in range(SWEEP_QUBITS - 1)]
    energy = SparsePauliOp.from_sparse_list(bonds + [("X", [q], 0.7) for q in range(SWEEP_QUBITS)], SWEEP_QUBITS)
    ansatzes = {
        "efficient_su2": efficient_su2(SWEEP_QUBITS, reps=3),
        "qaoa_ansatz": qaoa_ansatz(SparsePauliOp.from_sparse_list(bonds, SWEEP_QUBITS), reps=4),
    }
    estimators = ours.Estimator(**settings), primitives.EstimatorV2(options=aer)
    table = Table(f"An Ising chain's energy at {SWEEP_POINTS} parameter sets")
    for name, ansatz in ansatzes.items():
        values = np.random.default_rng(bench.seed).uniform(-3, 3, (SWEEP_POINTS, ansatz.num_parameters))
        pub = (transpile(ansatz, simulator, optimization_level=0), energy, values)
        mine, theirs = (partial(estimated, estimator, pub) for estimator in estimators)
        require(np.allclose(mine(), theirs(), atol=1e-3), f"the energies of {name} differ")
        table.add({"circuit": name, "qubits": SWEEP_QUBITS, **compare(bench, mine, theirs, 1)})
    yield table
