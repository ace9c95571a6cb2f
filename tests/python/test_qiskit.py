"""Gates, random circuits and dynamic circuits against Qiskit. The true error never exceeds the bound."""

import random
from collections import defaultdict

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3
from qiskit.circuit.library import CXGate, PhaseGate, XGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, SparsePauliOp, Statevector

from checks import assert_sampled_from, state_of
from conftest import QASM2, QASM3

# Qiskit's own floating-point error.
SLACK = 2e-14
EXPORTERS = {"qasm2": qasm2.dumps, "qasm3": qasm3.dumps}

QELIB1 = {gate.name: gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if gate.name != "delay"}
STDGATES = {gate.name: gate for gate in qasm3.STDGATES_INC_GATES} | {
    "CX": qasm3.CustomGate(CXGate, "CX", 0, 2),
    "phase": qasm3.CustomGate(PhaseGate, "phase", 1, 1),
}


def matrix_of(ketseal, header, qubits, call):
    """Applies the call to halves of Bell pairs, whose state is then its matrix. Gives the bound on it too."""
    pairs = "".join(f"h q[{k}]; cx q[{k}],q[{qubits + k}];\n" for k in range(qubits))
    text = f"{header}qreg q[{2 * qubits}];\n{pairs}{call} {','.join(f'q[{k}]' for k in range(qubits))};\n"
    state, result = state_of(ketseal, ketseal.write("gate.qasm", text), "--width", 64)
    scale = 2 ** (qubits / 2)
    return scale * state.reshape(2**qubits, -1).T, scale * (result["error_bound"] + SLACK)


@pytest.mark.parametrize(
    ("header", "gate"),
    [
        *(pytest.param(QASM2, gate, id=f"qelib1-{name}") for name, gate in QELIB1.items()),
        *(pytest.param(QASM3, gate, id=f"stdgates-{name}") for name, gate in STDGATES.items()),
    ],
)
def test_standard_gates_have_qiskits_matrices_with_their_phase(ketseal, header, gate):
    rng = random.Random(gate.name)
    angles = [3] if gate.name == "u0" else [rng.uniform(-7, 7) for _ in range(gate.num_params)]
    call = gate.name + (f"({','.join(map(repr, angles))})" if angles else "")
    matrix, bound = matrix_of(ketseal, header, gate.num_qubits, call)
    assert np.linalg.norm(matrix - Operator(gate.constructor(*angles)).data) <= bound < 1e-11


@pytest.mark.parametrize(
    ("call", "build"),
    [
        ("ctrl @ rz(0.7)", lambda gates: gates["rz"](0.7).control(annotated=True)),
        ("negctrl @ sx", lambda gates: gates["sx"]().control(ctrl_state=0, annotated=True)),
        ("ctrl(2) @ swap", lambda gates: gates["swap"]().control(2, annotated=True)),
        ("inv @ cu(0.1,0.2,0.3,0.4)", lambda gates: gates["cu"](0.1, 0.2, 0.3, 0.4).inverse()),
        ("pow(-3) @ t", lambda gates: gates["t"]().power(-3)),
        ("ctrl @ pow(0.5) @ x", lambda gates: gates["sx"]().control(annotated=True)),
    ],
)
def test_modifiers(ketseal, call, build):
    due = Operator(build({name: gate.constructor for name, gate in STDGATES.items()}))
    matrix, bound = matrix_of(ketseal, QASM3, due.num_qubits, call)
    assert np.linalg.norm(matrix - due.data) <= bound < 1e-6


def random_observable(rng, qubits):
    terms = []
    for _ in range(5):
        where = rng.sample(range(qubits), rng.randint(1, min(qubits, 3)))
        terms.append(("".join(rng.choices("XYZ", k=len(where))), where, rng.uniform(-2, 2)))
    words = (f"{size:+}" + "".join(f"*{a}{q}" for a, q in zip(axes, where, strict=True)) for axes, where, size in terms)
    return " ".join(words), SparsePauliOp.from_sparse_list(terms, qubits)


@pytest.mark.parametrize("language", EXPORTERS)
@pytest.mark.parametrize(("seed", "qubits", "depth"), [(seed, 1 + seed % 8, 30) for seed in range(16)] + [(16, 17, 8)])
def test_random_circuits_stay_within_their_bounds(ketseal, language, seed, qubits, depth):
    circuit = random_circuit(qubits, depth, max_operands=min(qubits, 4), seed=seed)
    file = ketseal.write("random.qasm", EXPORTERS[language](circuit))
    ideal = Statevector(circuit)
    text, observable = random_observable(random.Random(seed), qubits)
    for options in (("--width", 32), ("--width", 64), ("--width", 32, "--no-fuse")):
        state, result = state_of(ketseal, file, "--observable", text, *options)
        # An exported file has lost the global phase.
        error = np.linalg.norm(state * np.exp(1j * np.angle(np.vdot(state, ideal.data))) - ideal.data)
        assert error <= result["error_bound"] + SLACK
        assert result["error_bound"] < (1e-3 if result["width"] == 32 else 1e-10)
        error = abs(result["expectations"][0] - ideal.expectation_value(observable).real)
        assert error <= result["expectation_bounds"][0] + 20 * SLACK


def random_dynamic_circuit(rng, language):
    qubits, registers = QuantumRegister(3, "q"), [ClassicalRegister(2, "early"), ClassicalRegister(2, "late")]
    circuit = QuantumCircuit(qubits, *registers)

    def turn():
        circuit.u(*(rng.uniform(0, 3) for _ in range(3)), rng.randrange(3))

    for _ in range(5):
        turn()
        turn()
        circuit.cx(*rng.sample(range(3), 2))
        if rng.random() < 0.25:
            circuit.reset(rng.randrange(3))
        else:
            circuit.measure(rng.randrange(3), rng.randrange(4))
        on_bit = language == "qasm3" and rng.random() < 0.5
        test = (rng.choice(circuit.clbits), rng.randrange(2)) if on_bit else (rng.choice(registers), rng.randrange(4))
        with circuit.if_test(test) as otherwise:
            turn()
        if language == "qasm3":
            with otherwise:
                turn()
    return circuit


def follow(circuit, branches, qubits):
    """Takes every branch, each a tuple of its bits and its unnormalised state, through the circuit."""
    for instruction in circuit.data:
        targets, after = [qubits.index(qubit) for qubit in instruction.qubits], []
        for bits, state in branches:
            if instruction.name == "if_else":
                tested, due = instruction.operation.condition
                tested = tested if isinstance(tested, ClassicalRegister) else [tested]
                fails = sum(bits[bit] << k for k, bit in enumerate(tested)) != due
                body = (*instruction.operation.blocks, None)[fails]
                after += follow(body, [(bits, state)], qubits) if body else [(bits, state)]
            elif instruction.name in ("measure", "reset"):
                for outcome in (0, 1):
                    kept = state.evolve(Operator(np.diag([1 - outcome, outcome])), targets)
                    flipped = kept.evolve(XGate(), targets) if instruction.name == "reset" and outcome else kept
                    after.append((bits | dict.fromkeys(instruction.clbits, outcome), flipped))
            else:
                after.append((bits, state.evolve(instruction.operation, targets)))
        branches = after
    return branches


@pytest.mark.parametrize("language", EXPORTERS)
@pytest.mark.parametrize("seed", range(8))
def test_dynamic_circuits_have_their_exact_probabilities(ketseal, language, seed):
    rng = random.Random(seed)
    circuit = random_dynamic_circuit(rng, language)
    text, observable = random_observable(rng, 3)
    circuit.ry(0.3, range(3))  # So that no measurement is final, and the observable sees each collapse.
    start = (dict.fromkeys(circuit.clbits, 0), Statevector.from_int(0, 8))
    probabilities, mean = defaultdict(float), 0
    for bits, state in follow(circuit, [start], circuit.qubits):
        key = " ".join("".join(str(bits[bit]) for bit in register) for register in circuit.cregs)[::-1]
        probabilities[key] += np.vdot(state.data, state.data).real
        mean += np.vdot(state.data, observable.to_matrix() @ state.data).real

    file = ketseal.write("dynamic.qasm", EXPORTERS[language](circuit))
    result = ketseal.json(
        "run", file, "--shots", 100_000, "--seed", seed, "--observable", text, "--width", 32 << seed % 2
    )
    assert_sampled_from(result["counts"], probabilities)
    assert abs(result["expectations"][0] - mean) <= 6 * result["standard_errors"][0] + result["expectation_bounds"][0]
    assert result["standard_errors"][0] < 0.02
