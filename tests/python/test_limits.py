"""Past a limit comes a refusal that names it. Below it, the work grows no faster than the job."""

import os
import resource

import pytest

from conftest import QASM3

ONE = f"{QASM3}qubit q; bit c;"
HEADER = '{"format":"ketseal/oplog/1","qubits":1}\n'
MIB = 1 << 20


def each(count, text, between=""):
    return between.join(text.replace("#", str(k)) for k in range(count))


def doubling(count):
    return "gate g0 a { rx(1) a; }" + "".join(f"gate g{k + 1} a {{ g{k} a; g{k} a; }}" for k in range(count))


def capped(address_space, cpu_seconds=20):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))

    return {"preexec_fn": set_limits}


# The file's name, how to make its text, and the limit that the refusal names.
PAST_A_LIMIT = [
    ("brackets.qasm", lambda: f"{ONE} rx({'(' * 300}1{')' * 300}) q;", "256"),
    ("blocks.qasm", lambda: f"{ONE} {'if (c) {' * 300}{'}' * 300}", "256"),
    ("calls.qasm", lambda: f"{ONE} def f(qubit a) {{ f(a); }} f(q);", "512"),
    ("expansion.qasm", lambda: f"{ONE} {doubling(60)} g60 q;", "200000000"),
    ("for.qasm", lambda: f"{ONE} for int i in [0:4000000000000] {{ h q; }}", "limit of"),
    ("while.qasm", lambda: f"{ONE} while (true) {{ }}", "1048576"),
    ("trips.qasm", lambda: f"{ONE} x q; c = measure q; while (c) {{ c = measure q; }}", "1000 trips"),
    ("qubits.qasm", lambda: f"{QASM3}qubit[65537] q;", "65536"),
    ("bits.qasm", lambda: f"{QASM3}bit[1048577] c;", "1048576"),
    ("number.qasm", lambda: f"{ONE} rx(0.{'1' * 400_001}) q;", "400000"),
    ("qubits.oplog", lambda: HEADER.replace(":1}", ":57}"), "56"),
    ("line.oplog", lambda: HEADER + " " * (32 * MIB + 1), "33554432"),
    ("json.oplog", lambda: HEADER + "[" * 33, "32"),
    ("blocks.oplog", lambda: HEADER + '{"op":"loop","limit":1}\n' * 257, "256"),
    ("trips.oplog", lambda: HEADER + '{"op":"loop","limit":16777217}\n', "16777216"),
]


@pytest.mark.parametrize(("name", "text", "limit"), PAST_A_LIMIT, ids=[case[0] for case in PAST_A_LIMIT])
def test_a_file_past_a_limit(ketseal, name, text, limit):
    error = ketseal.json("run", ketseal.write(name, text()), status=2, **capped(1024 * MIB, 5))["error"]
    assert error["kind"] == "limit" and limit in error["message"]


def test_a_file_too_large_to_read(ketseal):
    ketseal("keygen", "k")
    os.truncate(ketseal.folder / ketseal.write("huge", ""), (2 << 30) + 1)
    assert "limit of 2 GiB" in ketseal("run", "huge", status=2, **capped(256 * MIB)).stderr
    assert "limit of 1 GiB" in ketseal("verify", "huge", "--pub", "k.pub", status=2, **capped(256 * MIB)).stderr


def test_a_request_past_a_limit(ketseal):
    run = ("run", ketseal.write("in.qasm", f"{ONE} h q;"))
    for option, limit in {"--shots": 1 << 30, "--likely": 1024, "--threads": 1024}.items():
        assert f"to {limit}" in ketseal(*run, option, limit + 1, status=2).stderr


@pytest.mark.parametrize(
    ("body", "options", "complaint"),
    [
        ("qubit[26] q; h q;", (), "a state of 26 qubits at width 32 needs 5"),
        ("qubit[60] q; h q;", (), "60 qubits"),
        ("qubit q; h q;", ("--shots", 10**8), "100000000 shots needs"),
        ("qubit q; for int i in [1:4000000] { h q; t q; }", (), "out of memory"),
    ],
)
def test_a_job_too_large_for_the_address_space(ketseal, body, options, complaint):
    run = ("run", ketseal.write("in.qasm", QASM3 + body), "--device", "cpu", *options)
    error = ketseal.json(*run, status=3, **capped(256 * MIB))["error"]
    assert error["kind"] == "memory" and complaint in error["message"]


def test_little_address_space_costs_threads_and_copies_but_not_the_results(ketseal):
    body = "qubit[22] q; bit[3] c; h q; for int i in [0:2] { c[i] = measure q[i]; if (c[i]) h q[i + 9]; }"
    run = ("run", ketseal.write("in.qasm", QASM3 + body), "--device", "cpu", "--shots", 8, "--seed", 1)
    assert ketseal.json(*run, "--threads", 64, **capped(128 * MIB)) == ketseal.json(*run)


# Each is so large that work which grew with its square would pass the cap on processor time.
LARGE = {
    "gates": lambda: (f"{QASM3}qubit[2] q;" + each(100_000, "rx(0.5) q[0]; cx q[0], q[1];"), "Z0"),
    "registers": lambda: (QASM3 + each(60_000, "qubit q#; bit c#; c# = measure q#;") + "h q0;", "Z0"),
    "wide register": lambda: (f"{QASM3}qubit q; bit[1000000] c; h q; c[0] = measure q; if (c == 1) x q;", "Z0"),
    "definitions": lambda: (ONE + each(50_000, "gate g# a { h a; } g# q;"), "Z0"),
    "expression": lambda: (f"{ONE} rx({each(200_000, '0.1', '+')}) q;", "Z0"),
    "observable": lambda: (f"{QASM3}qubit[2] q; h q;", each(300_000, "#*X0*Z1", " + ")),
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_job_below_the_limits(ketseal, name):
    source, observable = LARGE[name]()
    ketseal.write("sum", observable)
    ketseal("run", ketseal.write("in.qasm", source), "--shots", 10, "--observable", "@sum", **capped(1024 * MIB, 5))
