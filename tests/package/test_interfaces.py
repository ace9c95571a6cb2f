"""The backend, the sampler and the estimator against Qiskit's own primitives and Aer."""

import hashlib

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, transpile
from qiskit.circuit import Parameter
from qiskit.circuit import library as lib
from qiskit.primitives import BackendSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit.quantum_info import SparseObservable, SparsePauliOp, random_pauli_list, random_statevector
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel
from qiskit_aer.primitives import EstimatorV2 as AerEstimator

import ketseal
from ketseal.qiskit import Backend, Estimator, Sampler

SHOTS = 4000
RING = SparsePauliOp(["ZZII", "IZZI", "IIZZ", "ZIIZ"], [1, 0.5, -1, 2])


def evolution():
    circuit = QuantumCircuit(4)
    circuit.prepare_state(random_statevector(16, seed=1))
    circuit.append(lib.PauliEvolutionGate(RING, Parameter("t") / 2), range(4))
    circuit.h(range(4))
    return circuit


def grover():
    oracle = QuantumCircuit(4)
    oracle.mcp(np.pi, [0, 1, 2], 3)
    circuit = QuantumCircuit(4)
    circuit.h(range(4))
    return circuit.compose(lib.grover_operator(oracle))


CIRCUITS = {
    "efficient_su2": lib.efficient_su2(4, reps=2),
    "qaoa": lib.qaoa_ansatz(RING, reps=2),
    "feature map": lib.zz_feature_map(4),
    "excitation preserving": lib.real_amplitudes(4, reps=1).compose(
        lib.excitation_preserving(4, reps=1, parameter_prefix="x")
    ),
    "quantum volume": lib.quantum_volume(4, seed=1),
    "phase estimation": lib.phase_estimation(2, lib.quantum_volume(2, seed=2)),
    "grover": grover(),
    "evolution": evolution(),
}
library_circuits = pytest.mark.parametrize("circuit", CIRCUITS.values(), ids=CIRCUITS)


def values_for(circuit, *shape):
    return np.random.default_rng(5).uniform(-3, 3, (*shape, circuit.num_parameters))


def assert_alike(ours, theirs):
    assert sum(ours.values()) == sum(theirs.values())
    for key in ours.keys() | theirs.keys():
        a, b = ours.get(key, 0), theirs.get(key, 0)
        assert abs(a - b) <= 5 * (a + b) ** 0.5, key


def in_two_registers(circuit):
    circuit = circuit.copy()
    circuit.add_register(ClassicalRegister(1, "low"))
    circuit.add_register(ClassicalRegister(10, "high"))
    circuit.measure([2, 0, 3, 1], [0, 1, 10, 4])
    return circuit


@library_circuits
def test_the_sampler(circuit):
    pub = (in_two_registers(circuit), values_for(circuit, 2, 1), SHOTS)
    ours, theirs = (sampler(seed=1).run([pub]).result()[0] for sampler in (Sampler, StatevectorSampler))
    assert {name: bits.array.shape for name, bits in ours.data.items()} == {
        "low": (2, 1, SHOTS, 1),
        "high": (2, 1, SHOTS, 2),
    }
    assert ours.metadata.items() >= theirs.metadata.items()
    for place in np.ndindex(2, 1):
        assert_alike(ours.join_data().get_counts(place), theirs.join_data().get_counts(place))


@library_circuits
def test_the_estimator(circuit):
    sums = [SparsePauliOp(random_pauli_list(4, 6, seed=k, phase=False), np.arange(1, 7)) for k in range(2)]
    shape = (2, 1, 2) if circuit.parameters else ()
    pub = (circuit, [[sums[0]], [sums[1]], ["IXYZ"]], values_for(circuit, *shape))
    ours = Estimator().run([pub]).result()[0].data
    exact = StatevectorEstimator().run([pub]).result()[0].data
    aer = AerEstimator().run([(transpile(circuit, AerSimulator(), optimization_level=0), *pub[1:])]).result()[0].data
    assert ours.evs.shape == ours.stds.shape == exact.evs.shape == np.broadcast_shapes(shape, (3, 1))
    assert np.all(abs(ours.evs - exact.evs) <= ours.bounds) and np.all(abs(ours.evs - aer.evs) <= ours.bounds)
    assert ours.bounds.max() < 1e-4 and not ours.stds.any()


@library_circuits
@pytest.mark.parametrize("level", [None, 2])
def test_the_backend(circuit, level):
    circuit = in_two_registers(circuit.assign_parameters(values_for(circuit)))
    backend, aer = Backend(seed_simulator=1), AerSimulator(seed_simulator=1)
    given = circuit if level is None else transpile(circuit, backend, optimization_level=level, seed_transpiler=1)
    result = backend.run(given, shots=SHOTS, memory=True).result()
    assert_alike(
        result.get_counts(circuit),
        aer.run(transpile(circuit, aer, optimization_level=0), shots=SHOTS).result().get_counts(),
    )
    assert {key: result.get_memory().count(key) for key in result.get_counts()} == result.get_counts()


def repeat_until_success():
    flag, out = ClassicalRegister(2, "flag"), ClassicalRegister(2, "out")
    circuit = QuantumCircuit(QuantumRegister(4), flag, out)
    with circuit.while_loop((flag, 0)):
        circuit.reset([0, 1])
        circuit.ry(1.3, [0, 1])
        circuit.crx(0.9, 0, 2)
        circuit.ry(0.4, 2)
        circuit.measure([0, 1], flag)
    with circuit.switch(flag) as case:
        with case(1):
            circuit.h(3)
        with case(case.DEFAULT), circuit.for_loop(range(3)) as k:
            circuit.rx(0.3 * k, 3)
    circuit.initialize([0.6, 0.8j], 1)
    circuit.cx(1, 3)
    circuit.measure([2, 3], out)
    return circuit


def test_a_dynamic_circuit_through_all_three():
    circuit, backend = repeat_until_success(), Backend(seed_simulator=2)
    aer = AerSimulator(seed_simulator=2).run(circuit, shots=SHOTS).result().get_counts()
    assert_alike(backend.run(transpile(circuit, backend), shots=SHOTS).result().get_counts(), aer)
    for sampler in (Sampler(seed=2), BackendSamplerV2(backend=backend)):
        counts = sampler.run([circuit], shots=SHOTS).result()[0].join_data().get_counts()
        assert_alike(counts, {key.replace(" ", ""): count for key, count in aer.items()})
    data = Estimator(seed=2).run([(circuit, "ZIII")], precision=0.005).result()[0].data
    assert 0 < data.stds <= 0.005
    assert data.evs == pytest.approx(sum((-1) ** int(key[0]) * n for key, n in aer.items()) / SHOTS, abs=0.07)


def test_projectors_and_observables_in_the_plain_functions():
    circuit = QuantumCircuit(2)
    circuit.ry(1.0, 1)
    assert Estimator().run([(circuit, SparseObservable("1+"))]).result()[0].data.evs == pytest.approx(
        np.sin(0.5) ** 2 / 2
    )
    assert ketseal.expectation(circuit, SparsePauliOp("XI", 2)).value == pytest.approx(2 * np.sin(1))


def test_an_observable_keeps_its_small_terms():
    circuit = QuantumCircuit(2)
    circuit.h(0)
    program = ketseal.compile(circuit, width=64)
    found = ketseal.expectation(program, SparsePauliOp(["ZZ", "IX", "XI", "XI"], [1, 5e-9, 1j, -1j]))
    assert abs(found.value - 5e-9) <= found.bound < 1e-12


def test_registers_that_nothing_writes_and_sweeps_of_nothing():
    circuit = QuantumCircuit(2, 2)
    circuit.rx(Parameter("a"), 0)
    assert Sampler().run([(circuit, [3.0], 9)]).result()[0].data.c.get_counts() == {"00": 9}
    assert Sampler().run([(circuit, np.empty((0, 1)), 9)]).result()[0].data.c.array.shape == (0, 9, 1)
    assert Backend().run(circuit.assign_parameters([3.0])).result().data() == {}


def coins():
    circuit = QuantumCircuit(8)
    circuit.ry(Parameter("a"), range(8))
    return circuit.measure_all(inplace=False)


def test_each_call_circuit_and_point_has_a_seed_of_its_own(command):
    circuit = coins()

    def two_calls(**settings):
        sampler = Sampler(seed=7, default_shots=20, **settings)
        return [pub for _ in range(2) for pub in sampler.run([(circuit, [[1.5]] * 3)] * 2).result()]

    def shots(pubs):
        return [tuple(pub.data.meas.get_bitstrings(point)) for pub in pubs for point in range(3)]

    pubs = two_calls()
    assert len(set(shots(pubs))) == 12
    assert (
        shots(pubs) == shots(two_calls(threads=1)) == shots(two_calls(threads=5)) == shots(two_calls(device="vulkan"))
    )

    last = pubs[3].metadata["runs"][2]
    assert last["seed"] == int(hashlib.sha256(b"ketseal/sweep/1 7 1 1 2").hexdigest()[:16], 16) % 2**53
    file = command.write("coins.qasm", qasm2.dumps(circuit.assign_parameters([1.5])))
    printed = command.json("run", file, "--shots", 20, "--memory", "--seed", last["seed"])
    assert (printed["state_digest"], tuple(printed["memory"])) == (last["state_digest"], shots(pubs)[-1])


def test_a_point_of_a_sweep_is_the_bound_circuit_bit_for_bit():
    a, b = Parameter("a"), Parameter("b")
    circuit = QuantumCircuit(2, global_phase=b)
    for k, angle in enumerate([a, 0.7 * a, a / 3, a * b, 1 / (a - 1), (2 * a + 1).sin(), -b]):
        circuit.r(angle, k, k % 2)
    values = values_for(circuit, 8)
    runs = Estimator(width=64).run([(circuit, "ZZ", values)]).result()[0].metadata["runs"]
    programs = [ketseal.compile(circuit.assign_parameters(point), width=64) for point in values]
    assert [run["state_digest"] for run in runs] == [ketseal.run(program).state_digest for program in programs]


def test_the_backends_seeds_and_parameter_binds():
    circuit, backend = coins(), Backend(seed_simulator=7, shots=50)

    def counts(**options):
        return (
            backend.run(circuit, parameter_binds=[{circuit.parameters[0]: [1.5, 0]}], **options).result().get_counts()
        )

    first, second = counts(), counts()
    assert first[1] == {"0" * 8: 50}
    assert second != first == counts(seed_simulator=7) == counts(seed_simulator=7)
    backend.set_options(seed_simulator=7)
    assert counts() == first
    backend.options.seed_simulator = 5
    assert counts() == counts(seed_simulator=5) != counts()


def test_signed_jobs_pass_an_audit_and_load_again(command, tmp_path, keys):
    signing = {"key": keys.key, "folder": tmp_path / "new/archive"}
    sampled = Sampler(**signing).run([(coins(), [[1.0], [2.0]], 30)]).result()[0]
    estimated = Estimator(**signing).run([(CIRCUITS["evolution"], [RING, "XXII"], [0.3])]).result()[0]
    counted = Backend(**signing).run(repeat_until_success()).result()
    assert command.json("audit", "new/archive", "--pub", keys.pub).items() >= {"passed": 4, "failed": 0}.items()

    loaded = ketseal.load(signing["folder"], keys.pub)
    assert [result.memory for result in loaded[:2]] == [sampled.data.meas.get_bitstrings(k) for k in range(2)]
    assert [one.value for one in loaded[2].expectations] == estimated.data.evs.tolist()
    assert loaded[2].certificate == estimated.metadata["runs"]["certificate"]
    assert (loaded[3].counts, loaded[3].seed) == (counted.get_counts(), counted.results[0].seed)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("noise", lambda: Backend(noise_model=NoiseModel())),
        ("noise", lambda: Backend().run(QuantumCircuit(1), noise_model=NoiseModel())),
        ("noise", lambda: Backend().set_options(noise_model=NoiseModel())),
        ("noise", lambda: Sampler(noise_model=NoiseModel())),
        ("no option 'options'", lambda: Estimator(options={"backend_options": {"noise_model": NoiseModel()}})),
        ("both key and folder", lambda: Sampler(key="lab.key")),
        ("seed: found -1", lambda: Sampler(seed=-1).run([(coins(), [1])])),
        ("finite", lambda: Sampler().run([(coins(), [[1]] * 9 + [[np.nan]])])),
        ("a has no value", lambda: Backend().run(coins())),
        ("a real number", lambda: Backend().run(coins(), parameter_binds=[{"a": np.array([1, 1j])}])),
        ("a real number", lambda: ketseal.compile(coins(), parameters={"a": np.complex128(1j)})),
        ("a real number", lambda: ketseal.compile(coins(), parameters={"a": [1, 2]})),
        ("on 1 qubits", lambda: ketseal.expectation(QuantumCircuit(2), SparsePauliOp("Z"))),
        ("on 3 qubits", lambda: ketseal.expectation(QuantumCircuit(2), SparsePauliOp("IIZ"))),
        ("Hermitian", lambda: ketseal.expectation(QuantumCircuit(1), SparsePauliOp(["Z", "X"], [1, 5e-9j]))),
        ("no terms", lambda: ketseal.expectation(QuantumCircuit(1), SparseObservable.zero(1))),
        ("a Pauli sum", lambda: ketseal.expectation(QuantumCircuit(1), QuantumCircuit(1))),
        ("at least 1", lambda: Backend().run(QuantumCircuit(1), shots=0)),
        ("expected a QuantumCircuit", lambda: Backend().run(None)),
    ],
)
def test_bad_requests_are_refused(message, call):
    with pytest.raises(ketseal.Error, match=message):
        call()
