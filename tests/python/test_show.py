"""show explains a file, and says that it has not verified it."""

import hashlib

import pytest

from conftest import ROOT
from forging import certify, forge

TELEPORT = ROOT / "examples/teleport.qasm"
SIGN = ("--key", "k.key", "--out", "r")


@pytest.mark.parametrize("circuit", [TELEPORT, ROOT / "examples/grover.qasm"], ids=["dynamic", "static"])
def test_a_run_certificate_shows_what_the_run_printed(ketseal, ketseal_verify, circuit):
    key = ketseal.json("keygen", "k")
    run = ketseal.json("run", circuit, "--shots", 500, "--observable", "3*Z2 - X1", "--amplitudes", 1, *SIGN)
    (ketseal.folder / "r.oplog").unlink()
    shown = ketseal_verify.json("show", "r.cert.json")
    assert (shown["verified"], shown["kind"], shown["key_ids"]) == (False, "run", [key["fingerprint"]])
    assert shown["claims"]["expectations"] == pytest.approx(run["expectations"])
    for field in ("counts", "state_digest", "error_bound", "seed"):
        assert shown["claims"][field] == run[field]
    text = ketseal("show", "r.cert.json").stdout
    assert "NOT VERIFIED" in text.splitlines()[0]
    assert all(word in text for word in (run["state_digest"], run["device_name"], *run["counts"]))


def test_an_oplog_is_known_by_its_content(ketseal):
    ketseal("compile", TELEPORT, "-o", "t.oplog")
    text = (ketseal.folder / "t.oplog").read_bytes()
    shown = ketseal.json("show", ketseal.write("renamed", text.replace(b"\n", b"\r\n")))
    assert (shown["verified"], shown["kind"], shown["qubits"], shown["dynamic"]) == (False, "oplog", 3, True)
    assert shown["digest"] == hashlib.sha256(text).hexdigest()
    assert shown["op_counts"]["measure"] == 2 and sum(shown["op_counts"].values()) == text.count(b"\n") - 1
    assert "NOT VERIFIED" in ketseal("show", "t.oplog").stdout


def test_the_other_kinds(ketseal):
    certify(ketseal)
    ketseal("audit", ".", "--pub", "k.pub", "--key", "k.key", "--out", "audit")
    conformance, audit = (ketseal.json("show", f"{name}.cert.json") for name in ("cpu", "audit"))
    assert (conformance["kind"], audit["kind"]) == ("conformance", "audit")
    assert audit["claims"]["certificates"][0]["digest"] == conformance["digest"]
    assert conformance["claims"]["suite_digest"] in ketseal("show", "cpu.cert.json").stdout
    assert "1 of 1" in ketseal("show", "audit.cert.json").stdout


def test_claims_that_make_no_sense_are_shown_without_harm(ketseal):
    ketseal("keygen", "k")
    ketseal("run", TELEPORT, "--observable", "Z2", "--observable", "Z1", "--observable", "Z0", *SIGN)
    sums = [{"sum": "9" * 999, "sum_of_squares": ""}, {"term_sums": []}]
    bound = {"rounding": -1, "translation": 1.7976931348623157e308, "total": 5e-324}
    nonsense = {"expectations": sums, "weight": "x", "counts": {"": 0}, "width": 0, "error_bound": bound}
    forge(ketseal.folder / "r.cert.json", lambda statement: statement["predicate"].update(nonsense), None)
    ketseal("show", "r.cert.json")
    assert ketseal.json("show", "r.cert.json")["claims"]["expectations"] == [None] * 3


@pytest.mark.parametrize("file", [TELEPORT, ROOT / "README.md", ROOT / "absent", ROOT], ids=lambda path: path.name)
def test_anything_else_is_refused(ketseal, file):
    assert file.name in ketseal("show", file, status=2).stderr
