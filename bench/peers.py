"""Other simulators. Each is handed its own form of the circuit beforehand, and only its simulation is timed."""

import importlib
import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import qulacs
from numpy.typing import NDArray
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.circuit import Gate
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator

from bench.harness import require

Amplitudes = NDArray[np.complexfloating[Any, Any]]


def load(file: Path) -> Any:
    return qasm2.load(file, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)


@dataclass
class Static:
    """A circuit's gates, on those of its qubits that have any."""

    circuit: Any
    source_qubits: list[int]

    def source_index(self, index: int) -> int:
        return sum((index >> k & 1) << qubit for k, qubit in enumerate(self.source_qubits))


def static_part(source: Any) -> Static | None:
    """None if the circuit does anything but apply gates and then measure."""
    gates, measured = [], set()
    for instruction in source.data:
        qubits = [source.find_bit(qubit).index for qubit in instruction.qubits]
        if instruction.name == "measure":
            measured.update(qubits)
        elif instruction.name != "barrier":
            if not isinstance(instruction.operation, Gate) or measured.intersection(qubits):
                return None
            gates.append((instruction.operation, qubits))
    used = sorted({qubit for _, qubits in gates for qubit in qubits})
    circuit = QuantumCircuit(len(used))
    for gate, qubits in gates:
        circuit.append(gate, [used.index(qubit) for qubit in qubits], copy=False)
    return Static(circuit, used)


def matrices(circuit: Any, qubits: list[int]) -> Iterator[tuple[Amplitudes, list[int]]]:
    """Each gate of up to three qubits as a matrix, whose lowest bit is its first qubit."""
    for instruction in circuit.data:
        targets = [qubits[circuit.find_bit(qubit).index] for qubit in instruction.qubits]
        if instruction.name == "barrier":
            continue
        if len(targets) <= 3:
            yield Operator(instruction.operation).data, targets
        else:
            yield from matrices(instruction.operation.definition, targets)


@cache
def qsim_module(avx2: bool) -> Any:
    """A process can load only one of qsim's builds, and importing the package loads the widest."""
    if not avx2:
        return importlib.import_module("qsimcirq").qsim
    package = importlib.util.find_spec("qsimcirq")
    assert package and package.submodule_search_locations
    sys.path += package.submodule_search_locations
    return importlib.import_module("qsim_avx2")


class Qsim:
    def __init__(self, circuit: Any, threads: int, avx2: bool) -> None:
        self.module = qsim_module(avx2)
        native = self.module.Circuit()
        native.num_qubits = circuit.num_qubits
        # qsim wants the gates in layers, as Cirq's moments give them.
        layers, depth = [], [0] * circuit.num_qubits
        for matrix, targets in matrices(circuit, list(range(circuit.num_qubits))):
            layer = max(depth[target] for target in targets)
            layers.append((layer, targets[::-1], np.ascontiguousarray(matrix).view(float).ravel().tolist()))
            for target in targets:
                depth[target] = layer + 1
        for gate in sorted(layers, key=lambda gate: gate[0]):
            self.module.add_matrix_gate(*gate, native)
        defaults = {"s": 0, "v": 0, "z": False, "g": False, "gmode": 0, "gsst": 512, "gdb": 16}  # As qsimcirq's.
        self.options = {**defaults, "c": native, "t": threads, "i": "0" * circuit.num_qubits}

    def simulate(self, fusion: int) -> None:
        """Asks for one amplitude, which spares qsim putting its state in order."""
        require(self.module.qsim_simulate({**self.options, "f": fusion}), "qsim gave no result")

    def state(self) -> Amplitudes:
        state: Amplitudes = self.module.qsim_simulate_fullstate({**self.options, "f": 3}, 0).view(np.complex64)
        return state


def aer_simulator(threads: int) -> Any:
    return AerSimulator(method="statevector", precision="single", max_parallel_threads=threads)


class Aer:
    def __init__(self, circuit: Any, indices: list[int], threads: int) -> None:
        self.simulator = aer_simulator(threads)
        self.circuit = transpile(circuit, self.simulator, optimization_level=0)
        self.circuit.save_amplitudes(indices)

    def simulate(self) -> Amplitudes:
        return np.asarray(self.simulator.run(self.circuit, shots=1).result().data()["amplitudes"])


class Qulacs:
    """In double precision, its only one, and after its own merging of gates into blocks of two qubits."""

    def __init__(self, circuit: Any, indices: list[int]) -> None:
        self.indices = indices
        self.circuit = qulacs.QuantumCircuit(circuit.num_qubits)
        for matrix, targets in matrices(circuit, list(range(circuit.num_qubits))):
            self.circuit.add_gate(qulacs.gate.DenseMatrix(targets, matrix))
        qulacs.circuit.QuantumCircuitOptimizer().optimize(self.circuit, 2)

    def simulate(self) -> Amplitudes:
        state = qulacs.QuantumState(self.circuit.get_qubit_count())
        self.circuit.update_quantum_state(state)
        return np.array([state.get_amplitude(index) for index in self.indices])
