"""Whatever goes wrong, and whenever: no half-written file, no earlier file lost, and nothing signed."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from dataclasses import dataclass

import pytest

from conftest import QASM3, ROOT, Program

SIGNED = ("run", "in.qasm", "--shots", 20, "--seed", 1, "--key", "k.key", "--out", "out/r", "--state", "out/r.npy")
CERTIFICATE = "r.cert.json"


def circuit(angle):
    return f"{QASM3}qubit[3] q; bit[3] c; h q; c[0] = measure q[0]; if (c[0]) rx({angle}) q[1]; c = measure q;"


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    path = tmp_path_factory.mktemp("shim") / "shim.so"
    subprocess.run(
        ["c++", "-std=c++20", "-shared", "-fPIC", ROOT / "tests/faults/shim/shim.cpp", "-o", path], check=True
    )
    return path


def with_fault(ketseal, shim, kind, at, *arguments):
    """Nothing if the program ended before it made that many calls."""
    environment = {**os.environ, "LD_PRELOAD": str(shim), "FAULT": kind, "FAULT_AT": str(at)}
    command = [str(word) for word in (ketseal.path, *arguments)]
    done = subprocess.run(command, cwd=ketseal.folder, env=environment, capture_output=True, text=True, timeout=60)
    if "fault injected" in done.stderr:
        return done
    assert done.returncode == 0, done.stderr
    return None


@dataclass
class Scene:
    """A signed run into out/, which may hold another circuit's files."""

    ketseal: Program
    command: tuple
    before: dict
    after: dict

    def files(self):
        return {path.name: path.read_bytes() for path in (self.ketseal.folder / "out").iterdir()}

    def reset(self):
        shutil.rmtree(self.ketseal.folder / "out")
        (self.ketseal.folder / "out").mkdir()
        for name, content in self.before.items():
            self.ketseal.write(f"out/{name}", content)

    def faults(self, shim, kind, moments=None, *more):
        """Gives the ended program, for each moment at which the fault can strike."""
        for at in moments or itertools.count(1):
            self.reset()
            done = with_fault(self.ketseal, shim, kind, at, *self.command, *more)
            if done is None:
                return
            yield done

    def assert_finished(self):
        files = {name: content for name, content in self.files().items() if name[0] != "."}
        assert files.pop(CERTIFICATE) != self.before.get(CERTIFICATE)
        assert files == self.after
        self.ketseal("verify", f"out/{CERTIFICATE}", "--pub", "k.pub")

    def check_after_sudden_end(self):
        """Gives whether the run was signed, which it may only be with all its files in place."""
        files = self.files()
        if files.get(CERTIFICATE) != self.before.get(CERTIFICATE):
            self.assert_finished()
            return True
        assert set(self.before.values()) <= set(files.values())  # Some may have hidden names.
        for name in self.after:
            assert files.get(name) in (self.before.get(name), self.after[name])
        return False


@pytest.fixture(params=["fresh", "replacing"])
def scene(ketseal, request):
    ketseal("keygen", "k")
    (ketseal.folder / "out").mkdir()
    scene = Scene(ketseal, (*SIGNED, "--force") if request.param == "replacing" else SIGNED, {}, {})
    ketseal.write("in.qasm", circuit(0.1))
    ketseal(*SIGNED)
    scene.before = scene.files() if request.param == "replacing" else {}
    ketseal.write("in.qasm", circuit(0.2).replace("h q", "ry(1) q"))
    ketseal(*SIGNED, "--force")
    scene.after = {name: content for name, content in scene.files().items() if name != CERTIFICATE}
    return scene


def test_a_kill_at_any_moment(scene, shim):
    signed = []
    for done in scene.faults(shim, "kill"):
        assert done.returncode == -signal.SIGKILL
        signed.append(scene.check_after_sudden_end())
        if not signed[-1]:
            scene.ketseal(*SIGNED, "--force")
    assert len(signed) > 15 and signed.count(True) == 1  # Only the last sync comes after the certificate.


def test_a_full_disk_at_any_moment(scene, shim):
    failures = 0
    for done in scene.faults(shim, "disk"):
        if done.returncode == 0:  # Not every file system can sync a folder.
            scene.assert_finished()
            continue
        assert done.returncode == 2 and "No space left" in done.stderr
        assert scene.files() == scene.before
        failures += 1
    assert failures > 15


@pytest.mark.parametrize("size", [0, 200, 1000])
def test_a_limit_on_the_size_of_files(scene, size):
    scene.reset()
    limit = (resource.RLIMIT_FSIZE, (size, size))
    done = scene.ketseal(*scene.command, status=2, preexec_fn=lambda: resource.setrlimit(*limit))
    assert "File too large" in done.stderr and scene.files() == scene.before


@pytest.mark.parametrize("kind", ["malloc", "memory"])
def test_a_failed_allocation_at_any_moment(scene, shim, kind):
    """A run makes thousands. Set FAULT_STRIDE=1 to fail each in turn."""
    failures = 0
    for done in scene.faults(shim, kind, itertools.count(1, int(os.environ.get("FAULT_STRIDE", 149)))):
        assert done.returncode == 0 or (done.returncode == 3 and "memory" in done.stderr), done.stderr
        if not scene.check_after_sudden_end():  # A signed run has failed, if at all, only in printing.
            assert done.returncode == 3
            failures += 1
    assert failures > 20


def test_a_lost_device_at_any_moment(scene, shim):
    failures = 0
    for done in scene.faults(shim, "device", itertools.count(1, 3), "--device", "vulkan"):
        assert done.returncode == 3 and "lost" in done.stderr.lower(), done.stderr
        assert scene.files() == scene.before
        failures += 1
    assert failures > 5


def test_no_state_is_written_if_a_later_shot_fails(ketseal):
    source = ketseal.write("in.qasm", f"{QASM3}qubit q; bit c; ry(0.3) q; c = measure q; while (c) c = measure q;")
    ketseal("run", source, "--shots", 1, "--seed", 1)
    ketseal("run", source, "--shots", 1000, "--seed", 1, "--state", "s.npy", status=2)
    assert os.listdir(ketseal.folder) == [source]


@pytest.mark.parametrize("command", [("keygen", "out/k"), ("compile", "in.qasm", "-o", "out/a.oplog")])
def test_the_other_commands_leave_nothing_on_a_full_disk(ketseal, shim, command):
    ketseal.write("in.qasm", circuit(0.1))
    (ketseal.folder / "out").mkdir()
    scene = Scene(ketseal, command, {}, {})
    left = [scene.files() for done in scene.faults(shim, "disk") if done.returncode != 0]
    assert len(left) >= 4 and not any(left)
