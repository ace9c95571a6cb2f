"""The tests drive the built programs from outside. KETSEAL_BIN names their folder (default: build/)."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("KETSEAL_BIN", ROOT / "build")).resolve()
QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
QASM3 = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'


@dataclass
class Program:
    path: Path
    folder: Path

    def __call__(self, *args, status=0, **how):
        """Runs the program in the test's folder and requires the exit status. `how` goes to subprocess.run."""
        command = [str(word) for word in (self.path, *args)]
        how = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
        done = subprocess.run(command, cwd=self.folder, encoding="utf-8", timeout=300, **how)
        assert done.returncode == status, f"{' '.join(command)[:400]}\n{done.stderr}{(done.stdout or '')[:2000]}"
        return done

    def json(self, *args, **how):
        return json.loads(self(*args, "--json", **how).stdout)

    def write(self, name, content):
        """Puts a file in the test's folder, and returns its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name


@pytest.fixture
def ketseal(tmp_path):
    return Program(PROGRAMS / "ketseal", tmp_path)


@pytest.fixture
def ketseal_verify(tmp_path):
    return Program(PROGRAMS / "ketseal-verify", tmp_path)
