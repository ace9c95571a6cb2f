"""Qiskit's circuits on their way to the compiler: states within the bound, global phase included, and control flow."""

import itertools
import operator

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2
from qiskit import circuit as qc
from qiskit import quantum_info as qi
from qiskit.circuit import library as lib
from qiskit.circuit.classical import expr, types
from qiskit.circuit.random import random_circuit
from qiskit_aer import noise

import ketseal


def entangled(qubits):
    circuit = lib.efficient_su2(qubits, reps=1)
    return circuit.assign_parameters(np.random.default_rng(qubits).uniform(0, 6, circuit.num_parameters))


def on(start, operation):
    """On scattered qubits, in no order."""
    qubits = np.random.default_rng(1).permutation(start.num_qubits)[: operation.num_qubits]
    start.append(operation, qubits.tolist())
    return start


def assert_ideal(circuit, ideal=None, slack=1e-14):
    """At width 64 rounding is negligible, so this tries the translation's part of the bound."""
    ideal = qi.Statevector(circuit).data if ideal is None else ideal
    for width, largest in ((32, 1e-3), (64, 1e-6)):
        program = ketseal.compile(circuit, width=width)
        assert np.linalg.norm(ketseal.statevector(program) - ideal) - slack <= program.error_bound < largest


def standard(gate):
    return gate.base_class(*[0.7, -1.9, 2.6, 0.4][: len(gate.params)]) if gate.params else gate


def custom():
    angle = qc.Parameter("angle")
    inner = QuantumCircuit(2, global_phase=angle / 3)
    inner.rx(2 * angle, 0)
    inner.cry(angle.sin(), 0, 1)
    inner.t(1)
    return inner


def bound_after(change):
    gate = change(custom().to_gate())
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return circuit.assign_parameters([0.9]).to_gate()


class OnlyMatrix(qc.Gate):
    def __init__(self):
        super().__init__("h", 1, [])  # The name of another gate.

    def __array__(self, dtype=None, copy=None):
        return qi.random_unitary(2, seed=8).data


ISING = qi.SparsePauliOp(["ZZI", "IZZ", "XII", "IYI", "IIX", "III"], [1, -0.5, 0.3, 0.8, -1.1, 0.25])
COMMUTING = qi.SparsePauliOp(["XXYYI", "YYXXI", "ZZZZI", "IIIIY", "IIIII"], [0.4, -0.9, 1.3, 0.2, 0.6])
STANDARD = [standard(gate) for gate in lib.get_standard_gate_name_mapping().values() if isinstance(gate, qc.Gate)]
OPERATIONS = [
    *STANDARD,
    *(gate.control(2, ctrl_state=1, annotated=False) for gate in STANDARD if gate.num_qubits),
    *(gate.control(1, ctrl_state=0, annotated=True).inverse(annotated=True) for gate in STANDARD[::4]),
    *(lib.UnitaryGate(qi.random_unitary(2**qubits, seed=qubits)) for qubits in range(1, 6)),
    lib.UnitaryGate(np.diag(np.exp(1j * np.arange(8)))),
    lib.UnitaryGate(np.eye(16)[np.random.default_rng(2).permutation(16)]),
    lib.UnitaryGate(qi.random_unitary(8, seed=9)).control(1, ctrl_state=0, annotated=False),
    qc.AnnotatedOperation(lib.UnitaryGate(qi.random_unitary(8, seed=9)), qc.InverseModifier()),
    lib.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
    lib.C3XGate(),
    lib.MCXGate(5, ctrl_state=9),
    lib.MCPhaseGate(0.3, 4),
    lib.MCMTGate(lib.HGate(), 2, 2),
    lib.PauliEvolutionGate(ISING, 1.7),
    lib.PauliEvolutionGate([ISING, qi.Pauli("XYZ")], -40),
    lib.PauliEvolutionGate(ISING, 0.6).control(1),
    lib.PauliEvolutionGate(COMMUTING, 2.1),
    qc.AnnotatedOperation(lib.PauliEvolutionGate(COMMUTING, 2.1), [qc.InverseModifier(), qc.ControlModifier(1)]),
    lib.HamiltonianGate(ISING.to_matrix(), 0.8),
    lib.StatePreparation(qi.random_statevector(8, seed=3)),
    lib.QFTGate(5),
    lib.PermutationGate([2, 0, 3, 1]),
    lib.DiagonalGate(np.exp(1j * np.arange(8) ** 2).tolist()),
    lib.LinearFunction([[1, 1, 0], [0, 1, 0], [1, 0, 1]]),
    lib.PauliGate("XYZ"),
    lib.ModularAdderGate(2),
    lib.PhaseOracleGate("a & ~b | c"),
    qc.AnnotatedOperation(lib.RZXGate(0.4), [qc.PowerModifier(-3), qc.ControlModifier(1), qc.PowerModifier(2)]),
    qc.AnnotatedOperation(lib.RZXGate(0.4), [qc.PowerModifier(0.3), qc.ControlModifier(2, 2)]),
    bound_after(lambda gate: gate),
    bound_after(lambda gate: gate.control(1, annotated=False)),
    custom().assign_parameters([0.3]).to_gate().control(2, annotated=True).inverse(annotated=True),
    OnlyMatrix(),
]


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_an_operation_is_qiskits(operation):
    # The slack is for the doubles of Qiskit's own simulation.
    assert_ideal(on(entangled(6), operation), slack=1e-12)


def test_a_clifford_is_its_circuit():
    clifford = qi.random_clifford(3, seed=1)
    assert_ideal(on(entangled(4), clifford), qi.Statevector(on(entangled(4), clifford.to_instruction())).data)


SPARSE = np.zeros(64, complex)
SPARSE[[5, 40, 63]] = 0.6, -0.48j, 0.64


@pytest.mark.parametrize("state", [*(qi.random_statevector(2**k, seed=k).data for k in (1, 2, 9)), SPARSE, "+r0l", 5])
@pytest.mark.parametrize("kind", [lib.StatePreparation, lib.Initialize])
def test_a_state_is_prepared(kind, state):
    ideal = on(QuantumCircuit(10), lib.Initialize(state))
    assert_ideal(on(QuantumCircuit(10), kind(state)), qi.Statevector(ideal).data)


@pytest.mark.parametrize("qubits", [1, 2, 3])
def test_the_bound_covers_a_matrix_that_is_not_quite_unitary(qubits):
    matrix = qi.random_unitary(2**qubits, seed=4).data + 1e-8 * np.random.default_rng(4).normal(size=(2**qubits,) * 2)
    left, _, right = np.linalg.svd(matrix)
    ideal = qi.Statevector(on(entangled(15), lib.UnitaryGate(left @ right))).data
    program = ketseal.compile(on(entangled(15), lib.UnitaryGate(matrix, check_input=False)), width=64)
    assert 1e-9 < np.linalg.norm(ketseal.statevector(program) - ideal) <= program.error_bound < 1e-6


def measured(circuit):
    return circuit.measure_all(inplace=False)


def teleportation():
    first, second = ClassicalRegister(1, "a"), ClassicalRegister(2, "b")
    circuit = QuantumCircuit(QuantumRegister(3), first, second)
    circuit.ry(1.1, 0)
    circuit.h(1)
    circuit.cx([1, 0], [2, 1])
    circuit.h(0)
    circuit.measure([0, 1], [0, 1])
    with circuit.if_test((second, 1)):
        circuit.x(2)
    with circuit.if_test((first, 1)):
        circuit.z(2)
    circuit.reset(0)
    circuit.measure(2, 2)
    return circuit


def fractions_of_pi():
    circuit = entangled(15).compose(lib.QFTGate(15).definition)
    for numerator, denominator in itertools.product(range(-15, 16), range(1, 16)):
        circuit.ry(np.pi * numerator / denominator, denominator - 1)
    return circuit


def in_qelib(circuit):
    """Qiskit's export has its own definitions of the other gates."""
    known = {one.name for one in qasm2.LEGACY_CUSTOM_INSTRUCTIONS}
    return QuantumCircuit.from_instructions((one for one in circuit.data if one.name in known), qubits=circuit.qubits)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize(
    "circuit",
    [*(measured(in_qelib(random_circuit(n, 12, seed=n))) for n in (4, 15)), fractions_of_pi(), teleportation()],
    ids=["small", "large", "fractions of pi", "dynamic"],
)
def test_a_circuit_gives_the_digest_and_counts_of_its_qasm(command, circuit, width):
    file = command.write("circuit.qasm", qasm2.dumps(circuit))
    printed = command.json("run", file, "--shots", 500, "--seed", 3, "--width", width)
    result = ketseal.run(ketseal.compile(circuit, width=width), shots=500, seed=3)
    assert (result.state_digest, result.counts) == (printed["state_digest"], printed["counts"])


def only_outcome(circuit):
    (key,) = ketseal.sample(circuit, 3, seed=1)
    return int(key.replace(" ", ""), 2)


BINARY = {
    expr.bit_and: operator.and_,
    expr.bit_or: operator.or_,
    expr.bit_xor: operator.xor,
    expr.equal: operator.eq,
    expr.not_equal: operator.ne,
    expr.less: operator.lt,
    expr.less_equal: operator.le,
    expr.greater: operator.gt,
    expr.greater_equal: operator.ge,
    expr.shift_left: operator.lshift,
    expr.shift_right: operator.rshift,
    expr.add: operator.add,
    expr.sub: operator.sub,
    expr.mul: operator.mul,
    expr.div: operator.floordiv,
    expr.logic_and: lambda a, b: bool(a and b),
    expr.logic_or: lambda a, b: bool(a or b),
    expr.index: lambda a, b: a >> b & 1,
    lambda a, _: expr.logic_not(a): lambda a, _: not a,
    lambda a, _: expr.bit_not(a): lambda a, _: ~a,
}


@pytest.mark.parametrize(("theirs", "meant"), BINARY.items())
def test_classical_expressions(theirs, meant):
    for a, b in itertools.product([0, 2, 7], [1, 2, 5]):
        out = ClassicalRegister(8)
        circuit = QuantumCircuit(out)
        left, right = (circuit.add_var(name, expr.lift(n, types.Uint(3))) for name, n in (("a", a), ("b", b)))
        circuit.store(out, expr.cast(theirs(left, right), types.Uint(8)))
        assert only_outcome(circuit) == meant(a, b) % 8


def test_loops_jumps_and_switches():
    out = ClassicalRegister(16)
    circuit = QuantumCircuit(QuantumRegister(1), out)
    count = circuit.add_var("count", expr.lift(0, types.Uint(16)))

    def note(digit):
        circuit.store(out, expr.add(expr.mul(out, 10), digit))

    with circuit.while_loop(expr.less(count, 9)):
        circuit.store(count, expr.add(count, 1))
        with circuit.switch(count) as case:
            with case(2, 3):
                circuit.continue_loop()
            with case(5):
                circuit.break_loop()
            with case(case.DEFAULT):
                note(count)
    with circuit.for_loop([7, 8, 9, 6, 5], expr.Var.new("digit", types.Uint(16))) as digit:
        with circuit.if_test(expr.equal(digit, 8)) as otherwise:
            circuit.continue_loop()
        with otherwise, circuit.if_test(expr.equal(digit, 6)):
            circuit.break_loop()
        with circuit.box():
            note(digit)
    assert only_outcome(circuit) == 1479


def test_a_loops_counter_in_an_angle():
    angle = qc.Parameter("angle")
    circuit = QuantumCircuit(1)
    with circuit.for_loop(range(1, 5)) as k:
        circuit.ry(angle * k, 0)
    state = ketseal.statevector(ketseal.compile(circuit, parameters={angle: 0.1}))
    assert state == pytest.approx([np.cos(0.5), np.sin(0.5)], abs=1e-8)


def test_wide_and_scattered_registers():
    circuit = QuantumCircuit(2, 70)
    scattered = ClassicalRegister(bits=[circuit.clbits[k] for k in (69, 1, 2)])
    circuit.add_register(scattered)
    circuit.store(scattered, 0b101)
    for value, qubit in ((2**69 + 4, 0), (4, 1)):
        with circuit.if_test((circuit.cregs[0], value)):
            circuit.x(qubit)
    circuit.measure([0, 1], [10, 11])
    assert only_outcome(circuit) == 2**69 + 2**10 + 4


@pytest.mark.parametrize("kind", [lib.XXPlusYYGate, lib.XXMinusYYGate, lib.RGate])
@pytest.mark.parametrize("annotated", [False, True])
def test_a_controlled_gate_that_is_bound_later(kind, annotated):
    def circuit(*angles):
        return on(entangled(3), kind(*angles).control(1, ctrl_state=0, annotated=annotated))

    angles = qc.ParameterVector("angles", 2)
    unbound, ideal = circuit(*angles), qi.Statevector(circuit(0.7, -1.1)).data
    assert_ideal(unbound.assign_parameters([0.7, -1.1]), ideal)
    assert ketseal.statevector(ketseal.compile(unbound, parameters={angles: [0.7, -1.1]})) == pytest.approx(
        ideal, abs=1e-6
    )
    with pytest.raises(ketseal.Error, match="a list of 2 values for angles"):
        ketseal.compile(unbound, parameters={angles: [0.7]})


@pytest.mark.parametrize("name", ["ry", "drive"])
@pytest.mark.parametrize(
    "change",
    [lambda gate: gate, lambda gate: gate.inverse(annotated=True), lambda gate: gate.control(2, annotated=False)],
)
def test_a_renamed_standard_gate_stays_what_it_was(name, change):
    ideal = qi.Statevector(on(entangled(3), change(lib.RXGate(0.3)))).data
    assert_ideal(on(entangled(3), change(lib.RXGate(0.3).copy(name=name))), ideal)


@pytest.mark.parametrize("name", ["box", "if_else", "break_loop", "kraus"])
def test_a_custom_gate_may_have_any_name(name):
    flip, circuit = QuantumCircuit(1, name=name), QuantumCircuit(1)
    flip.x(0)
    circuit.for_loop(range(3), None, on(QuantumCircuit(1), flip.to_gate()), [0], [])
    assert ketseal.statevector(circuit) == pytest.approx([0, 1])


def nested(depth):
    circuit = QuantumCircuit(1)
    for _ in range(depth):
        gate = qc.Gate("layer", 1, [])
        gate.definition, circuit = circuit, QuantumCircuit(1)
        circuit.append(gate, [0], copy=False)
    return circuit


def endless():
    circuit = QuantumCircuit(1, 1)
    with circuit.while_loop((0, 0)):
        circuit.measure(0, 0)
    return circuit


CHAIN = qi.SparsePauliOp(["Z" * 9, "I" * 8 + "X"])
REFUSED = {
    "noise": on(QuantumCircuit(1), noise.depolarizing_error(0.1, 1).to_instruction()),
    "noise or": on(QuantumCircuit(1), qi.Kraus(noise.amplitude_damping_error(0.1)).to_instruction()),
    "no definition": on(QuantumCircuit(1), qc.Gate("x", 1, [])),
    "not unitary": on(QuantumCircuit(1), lib.UnitaryGate(np.ones((2, 2)), check_input=False)),
    "decompose or transpile": on(QuantumCircuit(9), lib.PauliEvolutionGate(CHAIN)),
    "too long": on(QuantumCircuit(3), lib.PauliEvolutionGate(ISING, 1e200)),
    "angle has no value": custom(),
    "recursion limit": nested(600),
    "'hamiltonian'.*bind": on(QuantumCircuit(1), lib.HamiltonianGate(np.eye(2), qc.Parameter("a"))),
    "'annotated'.*bind": on(
        QuantumCircuit(1), qc.AnnotatedOperation(lib.RXGate(qc.Parameter("a")), qc.PowerModifier(0.5))
    ),
    "1001 trips": endless(),
}


@pytest.mark.parametrize(("message", "circuit"), REFUSED.items(), ids=REFUSED)
def test_what_cannot_be_run_as_meant_is_refused(message, circuit):
    with pytest.raises(ketseal.Error, match=message):
        ketseal.run(circuit)
