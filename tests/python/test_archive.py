"""tests/archive holds evidence that earlier versions wrote. Every later version must verify it as it stands."""

import pytest

from conftest import ROOT
from forging import read_statement

ARCHIVE = ROOT / "tests/archive"
CERTIFICATES = sorted(ARCHIVE.rglob("*.cert.json"))
KEYS = [word for key in sorted(ARCHIVE.rglob("*.pub")) for word in ("--pub", key)]


def test_it_holds_every_kind_of_certificate():
    specified = (ROOT / "specs/certificate.md").read_text().split("`")
    kinds = {word for word in specified if word.startswith("urn:ketseal:") and " " not in word}
    assert {read_statement(path)["predicateType"] for path in CERTIFICATES} == kinds


@pytest.mark.parametrize("path", CERTIFICATES, ids=lambda path: path.name)
def test_each_certificate_verifies(ketseal, ketseal_verify, path):
    predicate = read_statement(path)["predicate"]
    ketseal_verify("verify", path, *KEYS, *(["--require-conformance"] if "conformance" in predicate else []))
    ketseal_verify("show", path)
    if "source" in predicate:
        ketseal("verify", path, *KEYS, "--source", path.parent / predicate["source"]["name"])


@pytest.mark.parametrize(
    "device", [(), ("--device", "cpu"), ("--device", "vulkan")], ids=["reference", "cpu", "vulkan"]
)
def test_the_audit_passes(ketseal, device):
    report = ketseal.json("audit", ARCHIVE, *KEYS, *device, "--require-device", "cpu")
    assert (report["passed"], report["uncovered_oplogs"]) == (len(CERTIFICATES), [])
