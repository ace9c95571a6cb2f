"""The wheel, the .deb and the tarball, each used away from the checkout, and the Python examples."""

import gzip
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from conftest import PROGRAMS, ROOT, Program

USE_THE_WHEEL = """
import ketseal, pathlib, sys
assert ketseal.__file__.startswith(sys.prefix)
assert {"py.typed", "_core.pyi", "qiskit"} <= {path.name for path in pathlib.Path(ketseal.__file__).parent.iterdir()}
keys = ketseal.keygen("lab")
result = ketseal.run("bell.qasm", shots=100, key=keys.key, out="signed")
assert result.counts.keys() == {"00", "11"} and abs(ketseal.statevector("bell.qasm")[3] - 0.5**0.5) < 1e-8
print(ketseal.verify(result.certificate, keys.pub).state_digest, *(device.id for device in ketseal.devices()))
"""


def cached(name):
    return re.search(rf"^{name}:\w+=(.*)$", (PROGRAMS / "CMakeCache.txt").read_text(), re.MULTILINE)[1]


def test_the_wheel_in_a_clean_environment_with_no_vulkan(command, tmp_path):
    # Beside the main build and with its settings, ccache has every object.
    names = ("CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER_LAUNCHER", "KETSEAL_WERROR")
    settings = [f"-Ccmake.define.{name}={cached(name)}" for name in names]
    python = Program(sys.executable, tmp_path)
    python("-m", "pip", "wheel", "--no-build-isolation", "--no-deps", f"-Cbuild-dir={PROGRAMS}-wheel", *settings, ROOT)
    python("-m", "venv", "--without-pip", "clean")
    python("-m", "pip", "--python", "clean/bin/python", "install", "--no-index", "--no-deps", *tmp_path.glob("*.whl"))
    (packages,) = tmp_path.glob("clean/lib/*/site-packages")
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / folder.name).symlink_to(folder)

    # The loader's own names lead to files that are no libraries.
    for name in ("libvulkan.so", "libvulkan.so.1"):
        command.write(f"broken/{name}", "")
    bare = {"env": {"LD_LIBRARY_PATH": str(tmp_path / "broken")}}
    shutil.copy(ROOT / "examples/bell.qasm", tmp_path)
    printed = Program(tmp_path / "clean/bin/python", tmp_path)("-I", "-c", USE_THE_WHEEL, **bare).stdout
    assert printed.split() == [command.json("run", "bell.qasm")["state_digest"], "cpu"]
    for name in ("ketseal", "ketseal-verify"):
        installed = Program(tmp_path / "clean/bin" / name, tmp_path)
        assert installed.json("verify", "signed.cert.json", "--pub", "lab.pub", **bare)["verified"]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    Program("cpack", folder)("--config", PROGRAMS / "CPackConfig.cmake", "-B", folder)
    (deb,), (tarball,) = folder.glob("*.deb"), folder.glob("*.tar.gz")
    Program("dpkg-deb", folder)("--extract", deb, "deb")
    (folder / "tar").mkdir()
    Program("tar", folder)("--extract", "--strip-components=1", "--directory=tar", "--file", tarball)
    return folder


def test_the_deb_and_the_tarball(packages, command):
    depends = Program("dpkg-deb", packages)("--field", *packages.glob("*.deb"), "Depends").stdout
    assert "libssl" in depends and "vulkan" not in depends and "-dev" not in depends
    expected = command.json("run", ROOT / "examples/bell.qasm")["state_digest"]
    for prefix in (packages / "deb/usr", packages / "tar"):
        installed = Program(prefix / "bin/ketseal", prefix / "share/doc/ketseal/examples")
        assert installed.json("run", "bell.qasm")["state_digest"] == expected


@pytest.mark.parametrize("name", ["ketseal", "ketseal-verify"])
def test_the_man_page_and_the_completions_have_every_option(packages, name):
    program, share = Program(PROGRAMS / name, packages), packages / "deb/usr/share"
    page = share / f"man/man1/{name}.1.gz"
    assert (
        Program("man", packages)("--warnings", "--local-file", page, env={**os.environ, "MANWIDTH": "80"}).stderr == ""
    )
    source = gzip.decompress(page.read_bytes()).decode().replace("\\-", "-")

    def completed(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _${1//-/_}; echo "${COMPREPLY[@]}"'
        return Program("bash", packages)(
            "-c", script, share / "bash-completion/completions" / name, name, *words
        ).stdout.split()

    commands = re.findall(r"^  ([a-z]+)  ", program("--help").stdout.partition("Examples:")[0], re.MULTILINE)
    assert "verify" in commands and completed("") == [*commands, "--help", "--version"]
    for one in commands:
        options = set(re.findall(r"^  (?:-\w,)?(--[a-z_-]+)", program(one, "--help").stdout, re.MULTILINE))
        assert set(completed(one, "--")) == options
        assert [option for option in options if f"{option}\\fR" not in source] == []


@pytest.mark.parametrize(
    ("name", "shown"), [("ising_ground_state", "certified energy -11.3922"), ("certified_sampling", "loaded  {'00000'")]
)
def test_an_example(python, command, name, shown):
    assert shown in python(ROOT / f"examples/python/{name}.py", "out").stdout
    assert command.json("audit", "out", "--pub", "out/lab.pub")["passed"] == 1


@pytest.mark.parametrize("page", ["python.md", "qiskit.md", "stim.md"])
def test_the_code_of_a_page_runs(python, page):
    (python.folder / "examples").symlink_to(ROOT / "examples")
    python("-c", "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)))
