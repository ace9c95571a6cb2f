"""Long runs: stopping, resuming, and the progress bar."""

import base64
import contextlib
import json
import os
import pty
import re
import signal
import subprocess

import pytest

from conftest import QASM3
from test_faults import shim, with_fault  # noqa: F401

SAVING = ("--checkpoint", "saved", "--checkpoint-every", 0)
RESULTS = ("state_digest", "counts", "memory", "amplitudes", "expectations", "seed")


def circuit(qubits, layers, between=""):
    layer = f"for int i in [0:{qubits - 2}] {{ ry(0.1 + i + k) q[i]; cx q[i], q[i + 1]; }}"
    return f"{QASM3}qubit[{qubits}] q; bit[2] c; for int k in [1:{layers}] {{ {layer} {between} }} c[1] = measure q[1];"


def results(report):
    return {key: report.get(key) for key in RESULTS}


def stop_early(ketseal, shim, *arguments):  # noqa: F811
    done = with_fault(ketseal, shim, "term", 1, *arguments, *SAVING, "--json")
    assert done.returncode == -signal.SIGTERM and json.loads(done.stdout)["error"]["kind"] == "stopped"


@pytest.fixture
def fault(ketseal, shim):  # noqa: F811
    return lambda *arguments: with_fault(ketseal, shim, *arguments)


@pytest.fixture
def stopped(ketseal, fault):
    """The arguments of a run that has left a checkpoint in saved/."""
    run = ("run", ketseal.write("in.qasm", circuit(16, 60)), "--shots", 100, "--device", "cpu")
    assert fault("term", 1, *run, "--seed", 5, *SAVING) and (ketseal.folder / "saved/run.checkpoint").exists()
    return run


@pytest.mark.parametrize("between", ["", "c[0] = measure q[0]; if (c[0]) h q[3];"], ids=["static", "dynamic"])
def test_a_run_resumes_on_another_device_and_both_are_certified(ketseal, shim, between):  # noqa: F811
    ketseal("keygen", "k")
    run = ("run", ketseal.write("in.qasm", circuit(18, 4 if between else 60, between)), "--shots", 30, "--memory")
    run += ("--amplitudes", "0,77", "--observable", "Z0*X5")
    stop_early(ketseal, shim, *run, "--device", "vulkan")
    stop_early(ketseal, shim, *run, "--device", "vulkan")
    signing = ("--key", "k.key", "--out", "r", "--state", "r.npy")
    resumed = ketseal.json(*run, "--checkpoint", "saved", "--device", "cpu", "--threads", 3, *signing)

    assert results(resumed) == results(ketseal.json(*run, "--seed", resumed["seed"], "--state", "whole.npy"))
    assert (ketseal.folder / "r.npy").read_bytes() == (ketseal.folder / "whole.npy").read_bytes()
    assert os.listdir(ketseal.folder / "saved") == []
    ketseal("verify", "r.cert.json", "--pub", "k.pub")
    statement = json.loads(base64.b64decode(json.loads((ketseal.folder / "r.cert.json").read_text())["payload"]))
    implementations = statement["predicate"]["implementations"]
    assert [one["backend"] for one in implementations] == ["vulkan", "cpu"]
    assert all(one["probes"] for one in implementations)


@pytest.mark.parametrize("between", ["", "if (k == 60) { c[0] = measure q[0]; h q[0]; }"], ids=["static", "dynamic"])
def test_a_state_file_may_be_added_to_a_run_with_default_results(ketseal, shim, between):  # noqa: F811
    run = ("run", ketseal.write("in.qasm", circuit(16, 60, between)), "--device", "cpu", "--seed", 5)
    stop_early(ketseal, shim, *run)
    assert results(ketseal.json(*run, "--checkpoint", "saved", "--state", "r.npy")) == results(ketseal.json(*run))
    ketseal(*run, "--state", "whole.npy")
    assert (ketseal.folder / "r.npy").read_bytes() == (ketseal.folder / "whole.npy").read_bytes()


def test_the_seed_is_kept(ketseal, stopped):
    done = ketseal(*stopped, "--checkpoint", "saved", "--json")
    assert "resuming" in done.stderr
    assert results(json.loads(done.stdout)) == results(ketseal.json(*stopped, "--seed", 5))


@pytest.mark.parametrize(
    ("change", "reason"),
    [(("--seed", 6), "the seed 5"), (("--memory",), "other results"), (("--width", 64), "another op-log")],
)
def test_another_run_is_refused_and_the_checkpoint_kept(ketseal, stopped, change, reason):
    assert reason in ketseal(*stopped, *change, "--checkpoint", "saved", status=2).stderr
    assert "resuming" in ketseal(*stopped, "--checkpoint", "saved").stderr


@pytest.mark.parametrize("at", [40, -1])
def test_a_damaged_checkpoint_is_refused(ketseal, stopped, at):
    content = bytearray((ketseal.folder / "saved/run.checkpoint").read_bytes())
    content[at] ^= 0x10
    ketseal.write("saved/run.checkpoint", content)
    assert "is damaged" in ketseal(*stopped, "--checkpoint", "saved", status=2).stderr


@pytest.mark.parametrize(("kind", "status"), [("kill", -signal.SIGKILL), ("disk", 0)])
def test_a_fault_while_saving_never_loses_the_last_checkpoint(ketseal, fault, stopped, kind, status):
    saved = (ketseal.folder / "saved/run.checkpoint").read_bytes()
    expected = results(ketseal.json(*stopped, "--seed", 5))
    for at in range(1, 19):
        ketseal.write("saved/run.checkpoint", saved)
        done = fault(kind, at, *stopped, *SAVING, "--json")
        assert done.returncode == status
        if kind == "kill":
            done = ketseal(*stopped, "--checkpoint", "saved", "--json")
        assert "resuming" in done.stderr and results(json.loads(done.stdout)) == expected
        assert os.listdir(ketseal.folder / "saved") == []


def test_the_checkpoint_outlasts_results_that_cannot_be_printed(ketseal, stopped):
    with open("/dev/full", "w") as full:
        ketseal(*stopped, "--checkpoint", "saved", status=2, stdout=full)
    assert "resuming" in ketseal(*stopped, "--checkpoint", "saved").stderr


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_a_terminal_shows_progress_and_ctrl_c_saves(ketseal, device):
    loop = "c[0] = measure q[0]; while (c[0]) { h q; c[0] = measure q[0]; }"
    source = ketseal.write("in.qasm", circuit(16, 40, loop))
    run = ("run", source, "--shots", "100000", "--device", device, "--checkpoint", "saved")
    screen, terminal = pty.openpty()
    with subprocess.Popen([ketseal.path, *run], cwd=ketseal.folder, stderr=terminal) as process:
        os.close(terminal)
        try:
            shown = ""
            while not re.search(r"\r\[[#.]+\] +\d+%  \d+ [a-z].* left", shown):
                shown += os.read(screen, 4096).decode()
            assert "another run is using" in ketseal(*run, status=2).stderr
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    with contextlib.suppress(OSError):  # A closed terminal has no end of file.
        while True:
            shown += os.read(screen, 4096).decode()
    os.close(screen)
    assert re.search(r"\r\x1b\[Kerror: stopped at \d+% and saved in saved", shown)
    assert os.listdir(ketseal.folder / "saved") == ["run.checkpoint"]
