"""Alters each field of a certificate in turn, signs it again, and holds docs/trust.md to what gets through."""

import functools
import operator
import re
import subprocess

import pytest

from conftest import QASM3, ROOT
from forging import KINDS, certify, forge, read_statement, sign_batch

GATES = "input float a;\nqubit[3] q;\nbit[2] c;\nU(a,0.2,0.9) q[0];\ncx q[0],q[2];\nry(0.7) q[1];\nrx(1) q[2];\n"
STATIC = f"{QASM3}{GATES}c[0] = measure q[0];\nc[1] = measure q[1];\n"
DYNAMIC = f"{STATIC}if (c[0]) h q[2];\nry(0.3) q[0];\n"
REQUEST = ("--param", "a=1.4", "--shots", 200, "--seed", 1, "--memory", "--amplitudes", "0,5", "--observable", "Z2")
VERIFY = ("verify", "forged.cert.json", "--pub", "k.pub")


def documented(heading):
    """The fields in the first column of the table below that heading, each with the rest of its row."""
    section = (ROOT / "docs/trust.md").read_text().split(f"{heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| (`.*?) \|(.*)", section, re.MULTILINE)
    return {field: rest for fields, rest in rows for field in re.findall(r"`(.+?)`", fields)}


def places(value, path=()):
    """The path of every member and item, with its value."""
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key), child
        yield from places(child, (*path, key))


def name_of(path):
    return "/".join(key for key in path if isinstance(key, str) and key != "predicate")


def altered(value):
    """The nearest value that is still of its form, so that no reader can refuse it for its spelling."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return 64 if value in (0, 32) else value + 1 if isinstance(value, int) else value * 1.001
    if re.fullmatch(r"[0-9a-f]{64}|[01 ]+", value):
        return value[:-1] + "01"[value[-1] == "0"]
    if re.fullmatch(r"-?\d+", value):
        return str(int(value) + 1)
    swaps = {"fx64": "mul_wide", "fx128": "fx64", "yes": "differs", "pass": "fail", "1.4": "1.5"}
    swaps |= {"mul_wide": "fx64", "detectors_and_observables": "detectors"}
    return swaps.get(value, value.replace("Z", "X") if "Z2" in value else value + "x")


def accepts(ketseal, path, change, *options):
    """Whether the certificate verifies after change(parent, key) at that path."""
    folder = ketseal.folder
    at_path = lambda statement: change(functools.reduce(operator.getitem, path[:-1], statement), path[-1])  # noqa: E731
    forge(folder / "r.cert.json", at_path, folder / "k.key", folder / "forged.cert.json")
    status = subprocess.run([ketseal.path, *VERIFY, *options], cwd=folder, capture_output=True).returncode
    assert status in (0, 1, 2), path
    return status == 0


def alter(parent, key):
    parent[key] = altered(parent[key])


def leaves_of(ketseal):
    statement = read_statement(ketseal.folder / "r.cert.json")
    return [path for path, value in places(statement) if not isinstance(value, dict | list)]


@pytest.mark.parametrize(
    ("source", "more"), [(STATIC, ("--likely", 2)), (DYNAMIC, ("--width", 64))], ids=["static", "dynamic"]
)
def test_every_field_of_a_run_is_checked_or_listed(ketseal, source, more):
    certify(ketseal)
    signing = ("--device", "cpu", "--key", "k.key", "--out", "r", "--conformance", "cpu.cert.json")
    ketseal("run", ketseal.write("in.qasm", source), *REQUEST, *more, *signing)
    checks = {
        "--source": ("--source", "in.qasm", "--oplog", "r.oplog"),
        "--require-conformance": ("--require-conformance",),
    }
    leaves = leaves_of(ketseal)
    assert accepts(ketseal, leaves[0], lambda *_: None, *checks["--source"], "--require-conformance")

    passing = [path for path in leaves if accepts(ketseal, path, alter, "--oplog", "r.oplog")]
    listed = documented("### Fields that replay cannot check")
    assert {name_of(path).removesuffix("/a") for path in passing} == set(listed)
    for path in passing:
        row = listed[name_of(path).removesuffix("/a")]
        for option, arguments in checks.items():
            if row.strip(" |") == f"`{option}`":
                assert not accepts(ketseal, path, alter, *arguments), path

    # Leaving something out forges nothing either, if it is a result or what a result rests on.
    every = [path for path, _ in places(read_statement(ketseal.folder / "r.cert.json"))]
    optional = {name_of(path) for path in every if accepts(ketseal, path, operator.delitem, "--oplog", "r.oplog")}
    assert optional <= {"conformance", "implementations/probes", "source/options/parameters/a"}


@pytest.mark.parametrize("kind", KINDS)
def test_every_field_of_a_batch_is_checked_or_listed(ketseal, kind):
    certify(ketseal)
    sign_batch(ketseal, kind, "r", "--conformance", "cpu.cert.json", first=1000, count=100)
    passing = [path for path in leaves_of(ketseal) if accepts(ketseal, path, alter, "--oplog", "r.oplog")]
    listed = documented("### Fields that replay cannot check")
    absent = "source/options"
    assert set(map(name_of, passing)) == {field for field in listed if not field.startswith(absent)}
    for path in passing:
        if "--require-conformance" in listed[name_of(path)]:
            assert not accepts(ketseal, path, alter, "--oplog", "r.oplog", "--require-conformance"), path

    every = dict(places(read_statement(ketseal.folder / "r.cert.json")))
    optional = {name_of(path) for path in every if accepts(ketseal, path, operator.delitem, "--oplog", "r.oplog")}
    assert optional <= {"conformance", "source"}
    for path in (path for path, value in every.items() if isinstance(value, dict)):
        assert not accepts(ketseal, path, lambda parent, key: parent[key].update(more=1), "--oplog", "r.oplog"), path


def test_the_request_for_measurements_is_checked(ketseal):
    ketseal("keygen", "k")
    circuit = ketseal.write("in.stim", "X 0\nCX sweep[0] 1 sweep[1] 2\nM 0 1 2\n")
    ketseal("sample", "--in", circuit, "--sweep", 0, "--key", "k.key", "--cert", "r")
    for path in (("skip_reference",), ("sweep", 0)):
        assert not accepts(ketseal, ("predicate", "request", *path), alter, "--oplog", "r.oplog")


def test_the_translation_bound_falls_only_to_the_source(ketseal):
    ketseal("keygen", "k")
    ketseal("run", ketseal.write("in.qasm", STATIC), *REQUEST, "--key", "k.key", "--out", "r")

    def deny(predicate, key):
        predicate[key].update(translation=0, total=predicate[key]["rounding"])

    assert accepts(ketseal, ("predicate", "error_bound"), deny)
    assert not accepts(ketseal, ("predicate", "error_bound"), deny, "--source", "in.qasm")


def test_an_audit_cannot_contradict_its_own_findings(ketseal):
    ketseal("keygen", "k")
    (ketseal.folder / "a").mkdir()
    ketseal("run", ketseal.write("in.qasm", STATIC), *REQUEST, "--key", "k.key", "--out", "a/r")
    ketseal("audit", "a", "--pub", "k.pub", "--key", "k.key", "--out", "r")
    passing = {name_of(path) for path in leaves_of(ketseal) if accepts(ketseal, path, alter)}
    assert passing == {
        "subject/name",
        "release",
        "certificates/path",
        "policy/trusted_keys",
        "policy/require_conformance",
    }
