"""The layers of docs/architecture.md, and the ids that tie a program to its sources."""

import hashlib
import re

import pytest

from conftest import ROOT

BASE = ("support/", "oplog/")
# What each folder may include besides itself. The engine may hash and answer probes, but never sign.
MAY_INCLUDE = {
    "support": (),
    "oplog": BASE,
    "compiler": BASE,
    "kernels": BASE,
    "certs": BASE,
    "verifier": (*BASE, "certs/"),
    "engine": (*BASE, "kernels/", "certs/sha256.h", "certs/implementation.h"),
    "mutants": (*BASE, "kernels/", "engine/"),
    "proof": (),
    "conformance": (*BASE, "compiler/gates.h", "certs/", "verifier/", "engine/", "mutants/", "proof/"),
    "api": (*BASE, "compiler/", "certs/", "verifier/", "engine/", "conformance/"),
    "mpi": (*BASE, "certs/", "verifier/", "engine/", "api/", "cli/"),
    "python": (*BASE, "api/"),
    # Besides the library, only the plain records that its functions take and give.
    "cli": (*BASE, "api/", "compiler/source.h", "certs/implementation.h", "certs/run_statement.h"),
}


def includes(folder):
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp")]
    assert sources
    for path in sources:
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
            if name.startswith("../") or (ROOT / name).is_file():
                yield path.relative_to(ROOT), name


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_folder_includes_only_the_layers_below_it(folder):
    allowed = (f"{folder}/", *MAY_INCLUDE[folder])
    assert [f"{path} includes {name}" for path, name in includes(folder) if not name.startswith(allowed)] == []


def test_the_verifier_program_holds_no_engine_compiler_or_vulkan(ketseal, ketseal_verify):
    cpu = ketseal.json("devices")["devices"][0]
    for mark in (cpu["build_id"], "qelib1.inc", "mpfr", "vkCreateInstance"):
        assert mark.encode() in ketseal.path.read_bytes()
        assert mark.encode() not in ketseal_verify.path.read_bytes()


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
def test_the_implementation_id_covers_every_source_of_the_kernels(ketseal, backend):
    paths = (path for path in (ROOT / "kernels" / backend).rglob("*") if path.is_file() and path.name[0] != ".")
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(ROOT).as_posix() for path in paths):
        for part in (name.encode(), (ROOT / name).read_bytes().replace(b"\r\n", b"\n")):
            digest.update(b"%d:%s" % (len(part), part))
    ids = {device["implementation_id"] for device in ketseal.json("devices")["devices"] if device["backend"] == backend}
    assert ids == {digest.hexdigest()}
