"""Kinds of fault that circuit simulators are prone to, each over a range of inputs."""

import cmath
import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Statevector

from checks import assert_sampled_from, counts_of, state_of
from conftest import QASM2, QASM3

SEEDS = range(4)


def assert_as_in_qiskit(ketseal, body):
    """The whole state of an OpenQASM 2 circuit, global phase included."""
    state, result = state_of(ketseal, ketseal.write("in.qasm", QASM2 + body))
    due = Statevector(qasm2.loads(QASM2 + body, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS))
    assert np.linalg.norm(state - due.data) <= result["error_bound"] + 1e-13 < 1e-3


def sample(ketseal, text, shots=4000):
    return counts_of(ketseal, ketseal.write("in.qasm", text), shots)


@pytest.mark.parametrize("seed", SEEDS)
def test_order_of_bits_and_registers_with_bits_written_twice_or_never(ketseal, seed):
    rng = random.Random(seed)
    names = rng.sample("abdefgwv", 6)
    qregs, cregs = ({name: rng.randint(1, 5) for name in part} for part in (names[:3], names[3:]))
    qubits = {f"{name}[{k}]": rng.randrange(2) for name, size in qregs.items() for k in range(size)}
    bits = {f"{name}[{k}]": 0 for name, size in cregs.items() for k in range(size)}
    text = QASM2 + "".join(f"qreg {name}[{size}];\n" for name, size in qregs.items())
    text += "".join(f"x {qubit};\n" for qubit, value in qubits.items() if value)
    assert sample(ketseal, text, 5) == {"".join(map(str, qubits.values()))[::-1]: 5}

    text += "".join(f"creg {name}[{size}];\n" for name, size in cregs.items())
    for _ in range(len(bits)):
        qubit, bit = rng.choice(list(qubits)), rng.choice(list(bits))
        text += f"measure {qubit} -> {bit};\n"
        bits[bit] = qubits[qubit]
    key = " ".join("".join(str(bits[f"{name}[{k}]"]) for k in range(size)) for name, size in cregs.items())
    assert sample(ketseal, text, 5) == {key[::-1]: 5}


def test_one_qubit_measured_twice_gives_one_outcome(ketseal):
    twice = (
        f"{QASM2}qreg q[2];\ncreg c[3];\nh q;\nmeasure q[0] -> c[0];\nmeasure q[1] -> c[1];\nmeasure q[0] -> c[2];\n"
    )
    assert_sampled_from(sample(ketseal, twice), dict.fromkeys(("000", "010", "101", "111"), 0.25))


@pytest.mark.parametrize(
    "call", ["cx a,b", "cx k[0],b", "cry(0.4) a,k[0]", "ccx a,k[0],b", "cswap k[0],a,b", "own b,a"]
)
def test_broadcasts(ketseal, call):
    own = "gate own p,r { h p; crz(0.3) p,r; }\n"
    assert_as_in_qiskit(
        ketseal, f"{own}qreg a[3];\nqreg k[1];\nqreg b[3];\nry(0.5) a;\nry(0.9) k;\nrx(1.3) b;\n{call};\n"
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("qubits", [1, 2, 3, 16])
def test_diagonals_keep_their_place_and_their_phase(ketseal, seed, qubits):
    rng = random.Random(seed)
    gates = ["t #", "s #", "z #", "rz(@) #", "u1(@) #", "sx #", "x #", "y #", "h #"]
    gates += ["cp(@) #,#", "crz(@) #,#", "rzz(@) #,#", "cz #,#", "cx #,#", "swap #,#", "cu(@,1,2,3) #,#", "ccx #,#,#"]
    body = f"qreg q[{qubits}];\nh q;\n"
    for gate in rng.choices([gate for gate in gates if gate.count("#") <= qubits], k=120):
        call = gate.replace("@", str(rng.uniform(-4, 4))).replace("#", "q[{}]")
        body += call.format(*rng.sample(range(qubits), gate.count("#"))) + ";\n"
    assert_as_in_qiskit(ketseal, body)


@pytest.mark.parametrize("gate", ["rx(@) #", "ry(@) #", "rz(@) #", "u3(@,-@,pi/2) #", "crx(@) q[0],#", "rzz(@) q[0],#"])
def test_multiples_of_a_right_angle(ketseal, gate):
    for turns in (range(-9, 0), range(9)):
        calls = (gate.replace("@", f"({k}*pi/2)").replace("#", f"q[{q + 1}]") for q, k in enumerate(turns))
        assert_as_in_qiskit(ketseal, f"qreg q[10];\nu3(0.5,0.3,0) q;\n{';'.join(calls)};\n")


@pytest.mark.parametrize("seed", SEEDS)
def test_idle_qubits_cost_nothing_and_keep_their_numbers(ketseal, seed):
    a, b, flipped, idle = random.Random(seed).sample(range(300), 4)
    gates = f"reset q;\nx q;\nbarrier q;\nx q;\nry(0.8) q[{a}];\ncx q[{a}],q[{b}];\nx q[{flipped}];\n"
    values = {f"Z{a}": math.cos(0.8), f"X{a}*X{b}*Z{idle}": math.sin(0.8), f"Z{flipped}": -1, f"Y{idle}*Z{a}": 0}
    amplitudes = {2**flipped: math.cos(0.4), 2**flipped + 2**a + 2**b: math.sin(0.4), 2**flipped + 2**idle: 0}
    options = ["--amplitudes", ",".join(map(str, amplitudes)), *(f"--observable={text}" for text in values)]
    result = ketseal.json("run", ketseal.write("in.qasm", f"{QASM2}qreg q[300];\n{gates}"), *options)
    assert result["qubits"] <= 3
    assert result["expectations"] == pytest.approx(list(values.values()), abs=1e-7)
    assert [complex(*pair) for pair in result["amplitudes"].values()] == pytest.approx(list(amplitudes.values()))


def test_a_circuit_that_qiskit_has_scheduled_for_a_wide_device(ketseal):
    circuit = QuantumCircuit(3, 3)
    circuit.ry(2 * math.pi / 3, 0)
    circuit.cx(0, [1, 2])
    circuit.measure(range(3), range(3))
    line = [[k + step, k + 1 - step] for k in range(126) for step in (0, 1)]
    device = GenericBackendV2(127, coupling_map=line, seed=1)
    scheduled = transpile(circuit, device, initial_layout=[104, 105, 107], scheduling_method="alap", seed_transpiler=1)
    for exporter in (qasm2.dumps, qasm3.dumps):
        assert_sampled_from(sample(ketseal, exporter(scheduled)), {"000": 0.25, "111": 0.75})


@pytest.mark.parametrize(("header", "name"), [*itertools.product([QASM2], ["sx", "ecr", "p"]), ("", "h"), ("", "t")])
def test_a_files_own_gate_wins_over_a_known_name(ketseal, header, name):
    text = f"{header or 'OPENQASM 2.0;'}\ngate {name} a {{ U(pi,0,pi) a; }}\nqreg q[2];\n{name} q[1];\n"
    assert sample(ketseal, text, 50) == {"10": 50}


@pytest.mark.parametrize(
    ("header", "expression", "value"),
    [
        (QASM2, "-2^2/3", -4 / 3),
        (QASM2, "2^3^0.5 - 1 - 2", 2**3**0.5 - 3),
        (QASM2, "2^-1*3", 1.5),
        (QASM2, "pi/2/4 - -1/2", math.pi / 8 + 0.5),
        (QASM2, "-(1/2)*-sqrt(2) + ln(exp(.25e0)) * cos(0)", 0.5**0.5 + 0.25),
        (QASM3, "-2.0**2/3", -4 / 3),
        (QASM3, "2.0**3**0.5 - 1 - 2", 2**3**0.5 - 3),
        (QASM3, "(6 ^ 5) * 0.5", 1.5),
        (QASM3, "(1 << 1 + 1) * 0.25 + 7 % 4 * 0.5", 2.5),
        (QASM3, "τ / 4 - arccos(0) + euler", math.e),
    ],
)
def test_precedence(ketseal, header, expression, value):
    state, _ = state_of(ketseal, ketseal.write("in.qasm", f"{header}qreg q[1];\nry({expression}) q[0];\n"))
    assert state == pytest.approx([math.cos(value / 2), math.sin(value / 2)], abs=1e-8)


@pytest.mark.parametrize("angle", [0.7, -2.9])
@pytest.mark.parametrize(
    ("statement", "phases"),
    [
        ("gphase(A);", [1, 1, 1, 1]),
        ("inv @ gphase(A);", [-1, -1, -1, -1]),
        ("ctrl @ gphase(A) q[1];", [0, 0, 1, 1]),
        ("gate turn a { gphase(A); } ctrl @ turn q[0], q[1];", [0, 1, 0, 1]),
        ("gate turn a { gphase(A); } negctrl @ pow(2) @ turn q[0], q[1];", [2, 0, 2, 0]),
        ("cu(0, 0, 0, A) q[0], q[1];", [0, 1, 0, 1]),
        ("ctrl @ rz(2 * A) q[0], q[1];", [0, -1, 0, 1]),
    ],
)
def test_a_control_makes_a_global_phase_relative(ketseal, statement, phases, angle):
    file = ketseal.write("in.qasm", f"{QASM3}qubit[2] q;\nh q;\n{statement.replace('A', f'({angle})')}\n")
    assert state_of(ketseal, file)[0] == pytest.approx([cmath.rect(0.5, k * angle) for k in phases], abs=1e-8)


@pytest.mark.parametrize("reset", ["reset q[0];", "gate prepare a { reset a; x a; }\nprepare q[0];\nx q[0];"])
@pytest.mark.parametrize("angle", [0.6, 2.2])
def test_a_reset_of_an_entangled_qubit_is_drawn_for_each_shot(ketseal, reset, angle):
    pair = f"{QASM2}qreg q[2];\ncreg c[2];\nry({angle}) q[1];\ncx q[1],q[0];\n{reset}\n"
    one = math.sin(angle / 2) ** 2
    assert_sampled_from(sample(ketseal, f"{pair}measure q -> c;\n"), {"00": 1 - one, "10": one})
    # The partner has lost its coherence too.
    assert_sampled_from(sample(ketseal, f"{pair}h q[1];\nmeasure q -> c;\n"), {"00": 0.5, "10": 0.5})


def test_draws_are_independent_within_a_shot_and_between_shots(ketseal):
    coins = "".join(f"reset q;\nh q;\nmeasure q[0] -> c[{k}];\n" for k in range(3))
    file = ketseal.write("in.qasm", f"{QASM2}qreg q[1];\ncreg c[3];\n{coins}")
    memory = ketseal.json("run", file, "--shots", 40_000, "--seed", 1, "--memory")["memory"]
    pairs = Counter(first + second for first, second in zip(memory[::2], memory[1::2], strict=True))
    assert_sampled_from(pairs, {f"{k:06b}": 1 / 64 for k in range(64)})


@pytest.mark.parametrize("bit", [0, 31, 32, 63, 64, 129])
def test_a_condition_reads_the_whole_register(ketseal, bit):
    tests = "".join(f"if (c=={value}) x q[{k}];\n" for k, value in enumerate((0, 2**bit, 2**bit + 2**100)))
    text = f"{QASM2}qreg q[3];\nqreg one[1];\ncreg c[130];\ncreg r[3];\nh one;\nmeasure one[0] -> c[{bit}];\n{tests}"
    counts = sample(ketseal, f"{text}measure q -> r;\n")
    assert_sampled_from(counts, {f"001 {0:0130b}": 0.5, f"010 {2**bit:0130b}": 0.5})


@pytest.mark.parametrize("again", [0.2, 0.5, 0.9])
def test_a_loop_on_a_measurement_ends_in_every_shot(ketseal, again):
    toss = f"reset q[0];\nry({2 * math.asin(again**0.5)}) q[0];\nagain = measure q[0];\n"
    text = f"{QASM3}qubit[2] q;\nbit again;\nbit odd;\n{toss}while (again) {{\nx q[1];\n{toss}}}\nodd = measure q[1];\n"
    assert_sampled_from(sample(ketseal, text), {"0 0": 1 / (1 + again), "1 0": again / (1 + again)})


@pytest.mark.parametrize("angle", ["pi/2", "0.3", "2.9"])
def test_collapses_do_not_drain_the_precision(ketseal, angle):
    tosses = f"ry({angle}) q[0];\nmeasure q[0] -> c[0];\n" * 300
    file = ketseal.write("in.qasm", f"{QASM2}qreg q[2];\ncreg c[1];\nry(1) q[1];\n{tosses}h q[0];\n")
    result = ketseal.json("run", file, "--shots", 20, "--seed", 1, "--observable", "X1")
    assert result["width"] == 32
    assert abs(result["expectations"][0] - math.sin(1)) <= min(result["expectation_bounds"][0], 1e-6)


def test_a_thousand_rounds_of_syndrome_measurement_run_at_width_32(ketseal):
    code = f"""{QASM3}qubit[3] data; qubit[2] check; bit[2] syndrome;
        ry(1) data[0]; cx data[0], data[1]; cx data[0], data[2];
        for int round in [1:1000] {{
          rx(0.6) data[round % 3];
          reset check;
          cx data[0:1], check; cx data[1:2], check;
          syndrome = measure check;
          if (syndrome == 1) x data[0];
          if (syndrome == 3) x data[1];
          if (syndrome == 2) x data[2];
        }}"""
    logical = ("--observable", "Z0", "--observable", "X0*X1*X2", "--observable", "Z0*Z1 + Z1*Z2")
    result = ketseal.json("run", ketseal.write("in.qasm", code), "--shots", 50, "--seed", 1, *logical)
    assert (result["width"], len(result["counts"])) == (32, 2)
    assert result["error_bound"] < 0.1
    assert result["expectations"] == pytest.approx([math.cos(1), math.sin(1), 2], abs=1e-5)
