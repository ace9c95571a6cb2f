"""An installed tree works away from the checkout: its programs, and its library through find_package."""

import shutil
import subprocess

from conftest import PROGRAMS, Program


def cmake(*args):
    done = subprocess.run(["cmake", *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_installed_programs_and_library(tmp_path):
    cmake("--install", PROGRAMS, "--prefix", tmp_path / "staged")
    prefix = shutil.move(tmp_path / "staged", tmp_path / "moved")
    examples = prefix / "share/doc/ketseal/examples"

    cmake("-S", examples / "library", "-B", tmp_path / "app", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    cmake("--build", tmp_path / "app")
    printed = Program(tmp_path / "app/bell", tmp_path)().stdout
    assert printed.startswith("ZZ + XX = 2 within ")

    ketseal, ketseal_verify = (Program(prefix / "bin" / name, tmp_path) for name in ("ketseal", "ketseal-verify"))
    digest = ketseal.json("run", "pair.qasm", "--device", "vulkan")["state_digest"]
    assert f"verified {digest}" in printed
    assert ketseal_verify.json("verify", "pair.cert.json", "--pub", "lab.pub")["verified"]
