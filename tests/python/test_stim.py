"""Every instruction and every format against Stim itself."""

import math
import random
from collections import Counter

import numpy as np
import pymatching
import pytest
import stim

GATES = stim.gate_data()
FORMATS = ["01", "b8", "r8", "ptb64", "hits", "dets"]


def our_shots(ketseal, text, shots, verb="sample", *options):
    circuit = stim.Circuit(text)
    bits = circuit.num_measurements if verb == "sample" else circuit.num_detectors + circuit.num_observables
    options = (*options, *(["--append_observables"] if verb == "detect" else []))
    flags = ("--shots", shots, "--seed", 1, "--out", "out.b8", "--out_format", "b8")
    ketseal(verb, "--in", ketseal.write("in.stim", text), *flags, *options)
    rows = np.fromfile(ketseal.folder / "out.b8", np.uint8).reshape(shots, -1)
    return np.unpackbits(rows, axis=1, count=bits, bitorder="little").astype(bool)


def their_shots(text, shots, verb="sample"):
    if verb == "sample":
        return stim.Circuit(text).compile_sampler(seed=1).sample(shots)
    return stim.Circuit(text).compile_detector_sampler(seed=1).sample(shots, append_observables=True)


def affine_rank(shots):
    first, *rest = (int.from_bytes(row.tobytes(), "big") for row in np.packbits(shots, axis=1))
    basis = {}
    for row in rest:
        row ^= first
        while row and basis.setdefault(row.bit_length(), row) != row:
            row ^= basis[row.bit_length()]
    return len(basis)


def assert_same_shots_are_possible(ours, theirs, text):
    """With no noise but what is certain, shots are uniform on an affine space, which enough of them span."""
    assert affine_rank(ours) == affine_rank(theirs) == affine_rank(np.vstack([ours, theirs])), text


def assert_same_rate(ours, theirs, shots):
    pooled = (ours + theirs) / (2 * shots)
    assert abs(ours - theirs) <= 5 * math.sqrt(2 * shots * pooled * (1 - pooled))


def measure(paulis, first):
    factors = [f"{'_XYZ'[pauli]}{first + k}" for k, pauli in enumerate(paulis) if pauli]
    return f"MPP {'!' if paulis.sign == -1 else ''}{'*'.join(factors)}" if factors else "MPAD 0"


@pytest.mark.parametrize("error", ["I_ERROR", "X_ERROR", "Z_ERROR"])
def test_every_name_has_the_flows_of_stims_gate_reference(ketseal, error):
    """Each flow runs on halves of Bell pairs. An error before the gate must come out as the flow says."""
    products = {"MPP": "X{0}*Y{1}*Z{2} X{3}*X{4}", "SPP": "X{0}*Y{1}*Z{2}", "SPP_DAG": "X{0}*Y{1}*Z{2}"}
    cases = [(gate, name, flow) for gate in GATES.values() for name in gate.aliases for flow in gate.flows or []]
    circuit, parities = stim.Circuit(), []
    lines = []
    for number, (gate, name, flow) in enumerate(cases):
        qubits = range(10 * number, 10 * number + max(len(flow.input_copy()), len(flow.output_copy())))
        targets = products.get(gate.name, " ".join(["{}"] * len(qubits))).format(*qubits)
        before = [f"H {q}\nCX {q} {q + 5}" for q in qubits] + [measure(flow.input_copy(), qubits[0])]
        case = [*before, f"{error}(1) {qubits[0]}", f"{name} {targets}", measure(flow.output_copy(), qubits[0])]
        start = circuit.num_measurements
        circuit += stim.Circuit("\n".join(case))
        last = circuit.num_measurements - 1
        flipped = not flow.input_copy().commutes(stim.PauliString(error[0]))
        parities.append(([start, last, *(last + back for back in flow.measurements_copy())], flipped))
        lines += case
    shots = our_shots(ketseal, "\n".join(lines), 64)
    for (_, name, flow), (records, flipped) in zip(cases, parities, strict=True):
        assert (np.logical_xor.reduce(shots[:, records], axis=1) == flipped).all(), f"{name}: {flow}"


def test_the_flows_cover_every_tableau():
    for gate in GATES.values():
        if gate.is_unitary and not gate.takes_pauli_targets:
            assert len(gate.flows) == 2 * len(gate.tableau)
            assert all(gate.tableau(flow.input_copy()) == flow.output_copy() for flow in gate.flows)


class RandomCircuit:
    """Any instruction on a few sparse qubits that often repeat, with noise of probability 0 or 1."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.qubits = self.rng.sample(range(60), 6)

    def invert(self, target):
        return self.rng.choice(["", "", "!"]) + str(target)

    def paulis(self, count):
        return [self.rng.choice("XYZxyz") + str(self.rng.choice(self.qubits)) for _ in range(count)]

    def product(self):
        while True:
            factors = self.paulis(self.rng.randint(1, 4))
            if math.prod((stim.PauliString(f.upper()) for f in factors), start=stim.PauliString()).sign.imag == 0:
                return "*".join(map(self.invert, factors))

    def record(self):
        return f"rec[-{self.rng.randint(1, 4)}]"

    def pair(self, gate):
        pair = self.rng.sample(self.qubits, 2)
        if gate.takes_measurement_record_targets and self.rng.random() < 0.5:
            place = {"CZ": self.rng.randrange(2), "XCZ": 1, "YCZ": 1}.get(gate.name, 0)
            pair[place] = self.rng.choice([self.record(), "sweep[3]"])
        return pair

    def targets(self, gate):
        count = self.rng.randint(0, 4)
        if gate.name in ("MPP", "SPP", "SPP_DAG"):
            return [self.product() for _ in range(count)]
        if gate.name in ("DETECTOR", "OBSERVABLE_INCLUDE"):
            return [self.record() for _ in range(count)] + self.paulis(self.rng.randrange(1 + gate.takes_pauli_targets))
        if gate.takes_pauli_targets:
            return self.paulis(count)
        if gate.name == "MPAD":
            return self.rng.choices([0, 1], k=count)
        qubits = self.rng.choices(self.qubits, k=0 if gate.name in ("TICK", "SHIFT_COORDS") else count)
        if gate.is_two_qubit_gate:
            qubits = [target for _ in range(count) for target in self.pair(gate)]
        return [self.invert(qubit) for qubit in qubits] if gate.produces_measurements else qubits

    def instruction(self, name):
        gate = stim.gate_data(name)
        if gate.name == "REPEAT":
            body = (self.instruction(self.rng.choice([*GATES, "REPEAT", "M"])) for _ in range(3))
            return "\n".join([f"REPEAT {self.rng.randint(1, 3)} {{", *body, "}"])
        arguments = [0] * self.rng.choice(gate.num_parens_arguments_range[:3])
        if arguments and not gate.name.startswith("DEPOLARIZE"):
            arguments[self.rng.randrange(len(arguments))] = self.rng.choice([0, 1, 1])
        parentheses = f"({', '.join(map(str, arguments))})" if arguments else ""
        name = self.rng.choice([name, name.lower()]) + self.rng.choice(["", r"[a tag # \C é]"])
        return " ".join([name + parentheses, *map(str, self.targets(gate))])

    def text(self, names):
        lines = ["MPAD 0 1 1 0"]
        for name in names:
            lines.append(self.instruction(name))
            if self.rng.random() < 0.3:
                lines.append(self.instruction(self.rng.choice(["M", "MPP", "R", "DETECTOR", "ELSE_CORRELATED_ERROR"])))
        return "\n".join([*lines, f"M {' '.join(map(str, self.qubits))}"])


@pytest.mark.parametrize("seed", range(6))
def test_random_circuits_can_give_just_what_stim_can(ketseal, seed):
    names = [name for gate in GATES.values() for name in gate.aliases]
    random.Random(seed).shuffle(names)
    for start in range(0, len(names), 16):
        text = RandomCircuit(1000 * seed + start).text([*names[start : start + 16], "DETECTOR"])
        for verb in ("sample", "detect"):
            assert_same_shots_are_possible(our_shots(ketseal, text, 300, verb), their_shots(text, 300, verb), text)


NOISE = [
    "X_ERROR(0.1) 0\nY_ERROR(0.7) 1",
    "Z_ERROR(0.3) 0 1 0\nI_ERROR(0.5) 0\nII_ERROR(0.2, 0.3) 0 1",
    "DEPOLARIZE1(0.3) 0\nDEPOLARIZE1(1) 1",
    "DEPOLARIZE2(0.4) 0 1",
    "PAULI_CHANNEL_1(0.05, 0.15, 0.3) 0\nPAULI_CHANNEL_1(0.5, 0.5, 0.00000005) 1",
    f"PAULI_CHANNEL_2({', '.join(str(k / 150) for k in range(1, 16))}) 1 0",
    "HERALDED_ERASE(0.3) 0 !1",
    "HERALDED_PAULI_CHANNEL_1(0.05, 0.1, 0.2, 0.3) 0 0",
    "E(0.2) X0 Y1\nELSE_CORRELATED_ERROR(0.3) Z0\nM(0.1) 4\nELSE_CORRELATED_ERROR(0.5) X1\nCORRELATED_ERROR(0.1) Z1",
    "REPEAT 3 {\nELSE_CORRELATED_ERROR(0.4) X4\nM 4\n}\nE(0) X0\nELSE_CORRELATED_ERROR(0.2) X0",
    "M(0.1) 4 !4\nMR(0.2) 4\nCX rec[-1] 0\nCY rec[-3] 1",
    "RX 4\nRY 5\nMX(0.1) 4\nMY(0.2) 5\nMRX(0.3) 4\nMRY(0.4) !5",
    "MXX(0.1) 0 2\nMYY(0.2) 0 2\nMZZ(0.3) 0 !2\nMPP(0.15) X1*X3 Z1*Z1\nMPAD(0.25) 1",
]


def on_bell_pairs(noise):
    """The measurements show which Pauli happened."""
    return f"H 0 1\nCX 0 2 1 3\n{noise}\nCX 0 2 1 3\nH 0 1\nMR 0 1 2 3"


@pytest.mark.parametrize("noise", NOISE)
def test_noise_has_stims_distribution(ketseal, noise):
    text, shots = on_bell_pairs(noise), 200_000
    ours, theirs = (
        Counter((rows @ (1 << np.arange(rows.shape[1]))).tolist())
        for rows in (our_shots(ketseal, text, shots), their_shots(text, shots))
    )
    for outcome in ours.keys() | theirs.keys():
        assert_same_rate(ours[outcome], theirs[outcome], shots)


@pytest.mark.parametrize("name", ["PAULI_CHANNEL_1", "PAULI_CHANNEL_2", "HERALDED_PAULI_CHANNEL_1"])
def test_each_argument_of_a_channel_is_stims_pauli(ketseal, name):
    count = GATES[name].num_parens_arguments_range.start
    noises = (f"{name}({', '.join(str(int(k == certain)) for k in range(count))}) 0 1" for certain in range(count))
    text = "\n".join(map(on_bell_pairs, noises))
    assert (our_shots(ketseal, text, 4) == their_shots(text, 4)).all()


ODD_SPELLINGS = r"""X_ERROR( +.1e0 ) 0|X_ERROR(1.) 0|X_ERROR(-0) 0|X_ERROR(1e-999) 0|X_ERROR (0.1) 0|X_ERROR(0.1)0
X_ERROR(nan) 0|X_ERROR(0x1p-1) 0|M() 0|DETECTOR(1,)|DETECTOR(1e999)|H [a] 0|H[a]0|H[\x] 0|H[] 0|H 0#a|H 01|H +1|H
H 0;H 1|H 0,1|H 16777216|REPEAT 2 { H 0 }|REPEAT 2{}|REPEAT[a] 2 {} H 0|REPEAT 0 {}|}|MPP X0 * Y1|MPP X0**X1|MPP X0*
MPP X0*Z0|MPP I0|MPP X 0|SPP X0*X0|SPP rec[-1]|E(1) !X0*X1|MPAD !0|MPAD 2|R !0|MZZ !0 0|MZZ 0 0|CX 0 rec[-1]|CX 0 1 2
CZ rec[-1] sweep[0]|CZ rec[-1] rec[-1]|CX sweep[0] sweep[1]|XCZ rec[-1] 0|XCX rec[-1] 0|CX !rec[-1] 0|DETECTOR rec[-0]
DETECTOR rec[-2]|DETECTOR rec[1]|DETECTOR sweep[0]|OBSERVABLE_INCLUDE(1.0) !Z0|OBSERVABLE_INCLUDE(1.5)|TICK 0|TICK(1)
OBSERVABLE_INCLUDE(0) Z0*Z1|OBSERVABLE_INCLUDE(0) !rec[-1]|QUBIT_COORDS(-1) 0 1|I_ERROR(0.9, 0.9) 0|II_ERROR 0 0"""


def test_we_accept_just_the_lines_that_stim_does(ketseal):
    lines = ODD_SPELLINGS.replace("\n", "|").split("|")
    for gate in GATES.values():
        counts = gate.num_parens_arguments_range
        if counts.start > 0:
            lines.append(f"{gate.name}({', '.join('0' * (counts.start - 1))})".removesuffix("()"))
        if counts.stop < 256 and not gate.is_unitary:
            lines.append(f"{gate.name}({', '.join('0' * counts.stop)})")
    for line in lines:
        text = f"M 0\n{line}\n"
        try:
            their_shots(text, 1), their_shots(text, 1, "detect")
            status = 0
        except (ValueError, IndexError):
            status = 2
        done = ketseal("sample", "--seed", 1, input=text, stdin=None, status=status)
        assert status == 0 or done.stderr.startswith("error: <stdin>:2:"), line


def certain_circuit(detectors, ones):
    lines = ["X_ERROR(1) 0", *(f"M {int(k not in ones)}\nDETECTOR rec[-1]" for k in range(detectors))]
    return "\n".join([*lines, "M 0 1", "OBSERVABLE_INCLUDE(9) rec[-2]", "OBSERVABLE_INCLUDE(1) rec[-2] rec[-1]"])


@pytest.mark.parametrize("form", FORMATS)
def test_the_commands_write_stims_bytes(ketseal, form, monkeypatch):
    monkeypatch.chdir(ketseal.folder)
    commands = [["sample"], ["sample", "--skip_reference_sample"], ["detect"], ["detect", "--append_observables"]]
    commands += [["detect", "--prepend_observables"], ["detect", "--obs_out", "obs", "--obs_out_format", form]]
    for text in (certain_circuit(1021, {0, 255, 511, 512, 766}), certain_circuit(0, set()), "H 0"):
        ketseal.write("in.stim", "X 1\n" + text)
        for command in commands:
            flags = [] if "--obs_out" in command else ["--out_format", form]
            command = [*command, *flags, "--in", "in.stim", "--out", "out", "--shots", "128", "--seed", "1"]
            files = [ketseal.folder / name for name in ("out", "obs") if name in command]
            assert stim.main(command_line_args=command) == 0
            theirs = [file.read_bytes() for file in files]
            ketseal(*command)
            assert [file.read_bytes() for file in files] == theirs, command


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("threads", "first"), [(1, 0), (3, 0), (3, 1000)])
def test_every_format_holds_the_same_shots(ketseal, form, threads, first):
    text, shots = str(surface_code(5, 0.01)), 64 * 300
    rows = our_shots(ketseal, text, first + shots, "detect")[first:]
    flags = ("--out", "ours", "--out_format", form, "--obs_out", "our_flips", "--obs_out_format", form)
    ketseal(
        "detect", "--in", "in.stim", "--shots", shots, "--seed", 1, "--first-shot", first, "--threads", threads, *flags
    )
    for name, data, kind in (("ours", rows[:, :-1], "num_detectors"), ("our_flips", rows[:, -1:], "num_observables")):
        path = ketseal.folder / "theirs"
        stim.write_shot_data_file(data=data.copy(), path=path, format=form, **{kind: data.shape[1]})
        assert (ketseal.folder / name).read_bytes() == path.read_bytes()


def surface_code(distance, rate):
    kinds = ("after_clifford_depolarization", "before_measure_flip_probability", "after_reset_flip_probability")
    noise = dict.fromkeys((*kinds, "before_round_data_depolarization"), rate)
    return stim.Circuit.generated("surface_code:rotated_memory_x", distance=distance, rounds=distance, **noise)


@pytest.mark.parametrize(("distance", "rate", "shots"), [(3, 0.005, 200_000), (5, 0.008, 30_000)])
def test_pymatching_fails_as_often_as_on_stims_shots(ketseal, distance, rate, shots):
    circuit = surface_code(distance, rate)
    matching = pymatching.Matching.from_detector_error_model(circuit.detector_error_model(decompose_errors=True))
    ours, theirs = (
        np.count_nonzero(matching.decode_batch(rows[:, :-1])[:, 0] != rows[:, -1])
        for rows in (our_shots(ketseal, str(circuit), shots, "detect"), their_shots(str(circuit), shots, "detect"))
    )
    assert theirs > 1000
    assert_same_rate(ours, theirs, shots)
