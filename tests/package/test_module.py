"""The package `ketseal` without Qiskit: it gives what the command line gives."""

import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import ketseal
from conftest import QASM3, ROOT
from ketseal import _core

EXAMPLES = ROOT / "examples"
BELL = EXAMPLES / "bell.qasm"
LONG = QASM3 + "qubit[22] q; for int k in [0:2000] { rx(0.1) q; for int j in [0:20] { cz q[j], q[j + 1]; } }"


@pytest.mark.parametrize("name", ["bell", "grover", "teleport"])
@pytest.mark.parametrize(("width", "device"), [(32, "cpu"), (64, "cpu"), (32, "vulkan")])
def test_a_run_gives_the_commands_results(command, name, width, device):
    file = EXAMPLES / f"{name}.qasm"
    asked = ("--shots", 300, "--seed", 2**63 + 5, "--memory", "--amplitudes", "0,3", "--observable", "Z0 - 0.5*X1")
    printed = command.json("run", file, *asked, "--width", width, "--state", "state.npy")
    program = ketseal.compile(file.read_text(), width=width)
    result = ketseal.run(
        program, shots=300, seed=2**63 + 5, memory=True, amplitudes=[0, 3], observables=["Z0 - 0.5*X1"], device=device
    )
    result = pickle.loads(pickle.dumps(result))
    for key in ("state_digest", "counts", "memory", "width", "error_bound"):
        assert getattr(result, key) == printed[key]
    assert {str(k): [z.real, z.imag] for k, z in result.amplitudes.items()} == printed["amplitudes"]
    assert [(one.value, one.bound) for one in result.expectations] == list(
        zip(printed["expectations"], printed["expectation_bounds"], strict=True)
    )
    state = ketseal.statevector(program, seed=result.seed, device=device)
    assert state.dtype == np.complex128
    assert np.array_equal(state, np.load(command.folder / "state.npy"))


def test_programs_parameters_and_defaults(command, tmp_path):
    program = ketseal.compile(EXAMPLES / "ising.qasm", parameters={"gamma": "pi/16", "beta": np.float64(0.4)})
    command("compile", EXAMPLES / "ising.qasm", "--param", "gamma=pi/16", "--param", "beta=0.4", "-o", "theirs.oplog")
    program.save(tmp_path / "ours.oplog")
    assert (tmp_path / "ours.oplog").read_bytes() == (tmp_path / "theirs.oplog").read_bytes()
    assert ketseal.compile(str(tmp_path / "ours.oplog")).digest == program.digest
    assert ketseal.run(program).likely == command.json("run", "ours.oplog")["likely"]
    unseeded = ketseal.run(program, shots=50)
    assert ketseal.sample(program, 50, seed=unseeded.seed) == unseeded.counts != ketseal.sample(program, 50)
    assert [one.id for one in ketseal.devices()] == [one["device"] for one in command.json("devices")["devices"]]


def test_signing_verifying_auditing_and_loading(command, tmp_path, keys):
    runs = tmp_path / "runs"
    runs.mkdir()
    asked = {"shots": 99, "memory": True, "observables": ["Z0"], "amplitudes": [1]}
    signed = ketseal.run(EXAMPLES / "teleport.qasm", key=keys.key, out=runs / "a", **asked)
    plain = ketseal.run(BELL, key=keys.key, out=runs / "b")
    command("run", BELL, "--state", "state.npy", "--key", keys.key, "--out", runs / "c")
    assert command.json("verify", signed.certificate, "--pub", keys.pub)["verified"]
    checked = ketseal.verify(signed.certificate, keys.pub, source=runs / "a.qasm")
    assert (checked.kind, checked.signer, checked.state_digest) == ("run", keys.fingerprint, signed.state_digest)
    assert len(ketseal.audit(runs, [keys.pub]).passed) == 3

    first, second, _ = ketseal.load(runs, keys.pub)
    for key in ("certificate", "seed", "counts", "memory", "expectations", "amplitudes", "likely", "error_bound"):
        assert (getattr(first, key), getattr(second, key)) == (getattr(signed, key), getattr(plain, key))

    def assert_fails(call, *arguments, **options):
        with pytest.raises(ketseal.Error) as failure:
            call(*arguments, **options)
        assert failure.value.kind == "check"

    stranger = ketseal.keygen(tmp_path / "stranger").pub
    assert_fails(ketseal.verify, signed.certificate, stranger)
    assert_fails(ketseal.verify, signed.certificate, keys.pub, source=BELL)
    assert_fails(ketseal.load, runs, stranger)
    assert not ketseal.audit(runs, keys.pub, revoked=keys.pub)
    shutil.copy(runs / "b.oplog", runs / "a.oplog")
    assert_fails(ketseal.load, runs)
    audit = ketseal.audit(runs, keys.pub)
    assert (bool(audit), [one.path.name for one in audit.failed]) == (False, ["a.cert.json"])


def test_a_certified_device_is_cited_by_a_run(tmp_path):
    keys = ketseal.keygen(tmp_path / "lab", passphrase="é")
    device = ketseal.certify(keys.key, tmp_path / "cpu", passphrase="é", device="cpu", seed=1)
    assert device.mutants_caught == device.mutants > 0
    run = ketseal.run(BELL, key=keys.key, out=tmp_path / "bell", passphrase="é", conformance=device.certificate)
    assert ketseal.verify(run.certificate, keys.pub, require_conformance=True).kind == "run"


def test_an_error_keeps_its_kind_and_position():
    with pytest.raises(ketseal.Error, match=r"<text>:4:3: .*'hadamard'") as failure:
        ketseal.run(QASM3 + "qubit q;\n  hadamard q;")
    error = pickle.loads(pickle.dumps(failure.value))
    assert (error.kind, error.file, error.line, error.column, error.op) == ("input", "<text>", 4, 3, None)


def built(*calls):
    builder = _core.new_builder(3, [("c", 2)])
    for name, *arguments in calls:
        getattr(builder, name)(*arguments)
    return _core.compile_circuit(builder, [], _core.CompileOptions())


PLAIN = _core.Modifiers([], False)
REFUSED = [
    ("usage", "shots: found -1", lambda: ketseal.run(BELL, shots=-1)),
    ("limit", "shots", lambda: ketseal.run(BELL, shots=2**40)),
    ("usage", "threads", lambda: ketseal.run(BELL, threads=10**6)),
    ("usage", "device", lambda: ketseal.run(BELL, device="gpu")),
    ("usage", "both key and out", lambda: ketseal.run(BELL, key="lab.key")),
    ("usage", "a list", lambda: ketseal.run(BELL, observables="Z0")),
    ("usage", "Z5", lambda: ketseal.expectation(BELL, "Z5")),
    ("usage", "width", lambda: ketseal.compile(BELL, width=17)),
    ("usage", "tolerance", lambda: ketseal.compile(BELL, tolerance=float("nan"))),
    ("usage", "found int", lambda: ketseal.compile(5)),
    ("usage", "needs a seed", lambda: ketseal.statevector(EXAMPLES / "teleport.qasm")),
    ("memory", "2^70", lambda: ketseal.statevector(QASM3 + "qubit[70] q;")),
    ("file", "absent", lambda: ketseal.run("absent\udcff.qasm")),
    ("file", "absent", lambda: ketseal.load("absent")),
    ("input", "no gate named", lambda: built(("gate", "hadamard", [0], [], PLAIN))),
    ("input", "1 qubits and 0 angles", lambda: built(("gate", "cx", [0], [], PLAIN))),
    ("input", "found qubit 3", lambda: built(("gate", "x", [3], [], PLAIN))),
    ("input", "stands twice", lambda: built(("gate", "x", [1], [], _core.Modifiers([1], False)))),
    ("input", "finite", lambda: built(("gate", "rx", [0], [float("inf")], PLAIN))),
    ("usage", "found 0 values", lambda: built(("gate", "rx", [0], [_core.Parameter(7)], PLAIN))),
    ("input", "found 3 numbers", lambda: built(("matrix", np.ones(3, complex), [0], PLAIN))),
    ("input", "not unitary", lambda: built(("matrix", np.full(64, np.nan, complex), [0, 1, 2], PLAIN))),
    ("input", "norm", lambda: built(("prepare", np.zeros(4, complex), [0, 1], PLAIN))),
    ("input", "X, Y or Z", lambda: _core.observable_of([("Q", [0], 1.0)])),
    ("input", "found qubit 9", lambda: built(("measure", 9, 0))),
    ("input", "found bit 2", lambda: built(("measure", 0, 2))),
    ("input", "fewer than two", lambda: built(("store", 0, 1, [1, "add"]))),
    ("input", "closes no block", lambda: built(("end",))),
    ("input", "inside a block", lambda: built(("begin_if", [1]))),
    ("input", "leaves 1 loops", lambda: built(("leave_loops", 1))),
]


@pytest.mark.parametrize(("kind", "message", "call"), REFUSED, ids=[row[1] for row in REFUSED])
def test_bad_input_is_refused(kind, message, call):
    with pytest.raises(ketseal.Error, match=re.escape(message)) as failure:
        call()
    assert failure.value.kind == kind


def test_notes_are_logged(caplog):
    assert ketseal.compile(BELL, tolerance=1e-12).width == 64
    assert "using width 64" in caplog.text


def test_a_notebook_gets_a_histogram():
    page = ketseal.run(BELL, shots=100, seed=1)._repr_html_()
    assert (re.findall("<code>(.*?)<", page), "width:20.00em" in page) == (["00", "11"], True)
    assert "and 32 rarer outcomes" in ketseal.run(QASM3 + "qubit[6] q; h q;", shots=9999, seed=1)._repr_html_()


def test_other_threads_run_meanwhile():
    program = ketseal.compile(LONG.replace("2000", "20"))
    worker = threading.Thread(target=ketseal.run, args=[program], kwargs={"threads": 1})
    ticks = 0
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        ticks += 1
    assert ticks > 10


INTERRUPTED = """
import ketseal, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
{job}
print(flush=True)
job()
"""
SWEEP = """
from ketseal.qiskit import Estimator
from qiskit.circuit.library import efficient_su2
circuit = efficient_su2(16, reps=8)
job = lambda: Estimator().run([(circuit, "Z" * 16, [[0.1] * circuit.num_parameters] * 20000)])
"""


@pytest.mark.parametrize(
    "job", [f"program = ketseal.compile({LONG!r}); job = lambda: ketseal.run(program)", SWEEP], ids=["run", "sweep"]
)
@pytest.mark.usefixtures("python")
def test_ctrl_c_stops_a_job(job):
    script = INTERRUPTED.format(job=job)
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=3)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            child.kill()


CHECKING = """
import ketseal, os, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    ketseal.{call}
except KeyboardInterrupt:
    spent = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - spent < 0.05, "the replay goes on"
else:
    raise SystemExit("the check was not stopped")
"""


@pytest.mark.parametrize("call", ["verify('long.cert.json', 'lab.pub')", "audit('.', 'lab.pub')"])
def test_ctrl_c_ends_a_replay(python, keys, call):
    program = ketseal.compile(QASM3 + "qubit[16] q; h q; for int k in [0:1000] { rz(0.1) q; }", fuse=False)
    ketseal.run(program, key=keys.key, out=python.folder / "long", device="cpu")
    python("-c", CHECKING.format(call=call))


def test_the_stub_is_that_of_the_extension(python):
    python("-m", "nanobind.stubgen", "-m", "ketseal._core", "-o", "_core.pyi")
    assert (python.folder / "_core.pyi").read_text() == (ROOT / "python/ketseal/_core.pyi").read_text()
