"""Certifies the CPU and two Vulkan drivers, and holds the certificates against other people's verifiers."""

import base64
import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

import spec_verifier
from conftest import PROGRAMS, ROOT, Program
from schemas import validator

SWIFTSHADER = {"VK_ICD_FILENAMES": "/usr/lib/chromium/vk_swiftshader_icd.json"}
DEVICES = {"cpu": ("cpu", {}), "lavapipe": ("vulkan:llvmpipe", {}), "swiftshader": ("vulkan:swiftshader", SWIFTSHADER)}
VECTORS = [json.loads(line) for path in sorted((ROOT / "specs/vectors").glob("*.jsonl")) for line in path.open()]


class Lab:
    """Certifies each device once."""

    def __init__(self, folder):
        self.folder, self.results = folder, {}
        self.ketseal, self.verify = Program(PROGRAMS / "ketseal", folder), Program(PROGRAMS / "ketseal-verify", folder)
        self.ketseal("keygen", "k")

    def certify(self, name):
        if name not in self.results:
            device, environment = DEVICES[name]
            options = ("--device", device, "--key", "k.key", "--out", name, "--seed", 7, "--junit", f"{name}.xml")
            self.results[name] = self.ketseal.json("certify", *options, env=os.environ | environment)
        return self.results[name]

    def envelope(self, name):
        self.certify(name)
        return json.loads((self.folder / f"{name}.cert.json").read_text())

    def statement(self, name):
        return json.loads(base64.b64decode(self.envelope(name)["payload"]))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("lab"))


@pytest.mark.parametrize("name", DEVICES)
def test_a_device_earns_a_certificate(lab, name):
    result, statement = lab.certify(name), lab.statement(name)
    assert result["certified"] and result["probe"]["cases"] > 2**24
    assert result["mutants"]["caught"] == result["mutants"]["total"] >= 50
    # Only what does not depend on the seed is sure to catch a mutant next time.
    assert set(result["mutants"]["caught_by"].values()) <= {vector["name"] for vector in VECTORS}
    assert ("buffer limit" in [part["name"] for part in result["parts"]]) == (name == "lavapipe")
    assert ("buffer limit" in result["skipped_parts"]) == (name == "swiftshader")
    validator("conformance-statement").validate(statement)
    assert statement["subject"][0]["digest"]["sha256"] == result["build_id"]
    assert lab.verify.json("verify", f"{name}.cert.json", "--pub", "k.pub")["verified"]
    suite = ElementTree.parse(lab.folder / f"{name}.xml").find("testsuite")
    assert (suite.get("failures"), int(suite.get("tests"))) == ("0", len(suite))
    assert {vector["name"] for vector in VECTORS} < {case.get("name") for case in suite}
    assert result["driver"].split(",")[0] in (ROOT / "docs/certifying.md").read_text()


def test_the_devices_agree_bit_for_bit(lab):
    results = [lab.certify(name) for name in DEVICES]
    assert len({result["device_name"] for result in results}) == 3
    assert len({result["answers_digest"] for result in results}) == 1
    for routine in ("mul_wide", "fx64", "fx128"):
        assert len({result["probe"]["answers_digests"][routine] for result in results}) == 1


def test_the_table_and_another_seed(lab):
    text = lab.ketseal("certify", "--device", "cpu", "--key", "k.key", "--out", "again").stdout
    rows = [line.split() for line in text.partition("\n\n")[0].splitlines()[1:]]
    assert [(row[0], row[-1]) for row in rows] == [(part["name"], "passed") for part in lab.certify("cpu")["parts"]]
    assert lab.certify("cpu")["suite_digest"] in text and lab.certify("cpu")["answers_digest"] not in text


def test_the_suite_digest_covers_the_vectors_and_the_sources(lab):
    patterns = ("specs/vectors/*.jsonl", "conformance/*.h", "conformance/*.cpp", "mutants/*.toml")
    patterns += ("oplog/**/random_oplog.cpp",)
    names = sorted(path.relative_to(ROOT).as_posix() for pattern in patterns for path in ROOT.glob(pattern))
    listing = "".join(f"{spec_verifier.sha256((ROOT / name).read_text())}  {name}\n" for name in names)
    assert lab.certify("cpu")["suite_digest"] == spec_verifier.sha256(listing)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (("--device", "vulkan:llvmpipe", "--require-hardware", "--out", "no"), 3, "expected a hardware GPU"),
        (("--device", "cpu", "--require-hardware", "--out", "no"), 3, "expected a hardware GPU"),
        (("--device", "vulkan:no such GPU", "--out", "no"), 3, "found no Vulkan device"),
        (("--device", "cpu", "--out", "no", "--junit", "k.key"), 2, "already reads or writes"),
        (("--device", "cpu", "--out", "no", "--junit", "k.pub"), 2, "--force replaces it"),
        (("--device", "cpu", "--out", "cpu"), 2, "--force replaces it"),
    ],
)
def test_refusals_come_before_the_suite(lab, options, status, words):
    lab.certify("cpu")
    done = lab.ketseal("certify", "--key", "k.key", *options, status=status)
    assert words in done.stderr and not done.stdout
    assert not list(lab.folder.glob("no.*"))


def probe_of(predicate, routine):
    return next(probe for probe in predicate["implementation"]["probes"] if probe["routine"] == routine)


def shorten_probe(predicate):
    cases, digest = spec_verifier.probe("fx64", 7, 4096)
    probe_of(predicate, "fx64").update(seeded_cases=4096, cases=cases, answers_digest=digest)


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        (lambda p: p.update(suite_digest="0" * 64, release="0.0.1", parts=[p["parts"][0] | {"name": "old"}]), 0, ""),
        (lambda p: probe_of(p, "fx128").update(answers_digest="0" * 64), 1, "the probe of fx128 are wrong"),
        (shorten_probe, 1, "no probe of fx64 with at least 16777216"),
        (lambda p: p.update(seed="8"), 1, "but the suite has 8"),
        (lambda p: p["mutants"].update(caught=3), 1, "caught 3 mutants of"),
        (lambda p: p["parts"][0].update(cases=0), 1, "has 0 cases"),
        (lambda p: p["implementation"].update(build_id="0" * 64), 2, "expected"),
        (lambda p: p.update(remark=""), 2, "unknown field"),
    ],
)
def test_a_signed_statement_is_still_checked(lab, change, status, words):
    statement = lab.statement("cpu")
    change(statement["predicate"])
    envelope = Envelope(json.dumps(statement).encode(), lab.envelope("cpu")["payloadType"], {})
    signature = load_pem_private_key((lab.folder / "k.key").read_bytes(), None).sign(envelope.pae())
    signed = envelope.to_dict() | {"signatures": [{"keyid": "", "sig": base64.b64encode(signature).decode()}]}
    name = lab.verify.write("changed.cert.json", json.dumps(signed))
    assert words in lab.verify("verify", name, "--pub", "k.pub", status=status).stderr


def test_securesystemslib_accepts_a_conformance_certificate(lab):
    envelope = lab.envelope("cpu")
    public = load_pem_public_key((lab.folder / "k.pub").read_bytes())
    key = SSlibKey.from_crypto(public, keyid=envelope["signatures"][0]["keyid"])
    assert Envelope.from_dict(envelope).verify([key], 1) == {key.keyid: key}


def test_cosign_accepts_both_kinds_of_certificate(lab):
    """With a key file and no transparency log, cosign needs no network."""
    cosign = shutil.which("cosign", path=f"{ROOT / '.tools/bin'}{os.pathsep}{os.environ['PATH']}")
    if not cosign and not os.environ.get("CI"):
        pytest.skip("./dev test installs cosign where Debian or micromamba has it")
    assert cosign, "CI needs cosign"
    lab.ketseal("keygen", "other")
    lab.ketseal("run", ROOT / "examples/bell.qasm", "--key", "k.key", "--out", "run")

    def accepts(name, kind, *subject, key="k.pub"):
        command = [cosign, "verify-blob-attestation", "--insecure-ignore-tlog", "--key", key]
        command += ["--type", f"urn:ketseal:{kind}:1", "--signature", f"{name}.cert.json", *subject]
        done = subprocess.run(command, cwd=lab.folder, env={"HOME": lab.folder}, capture_output=True, timeout=60)
        return done.returncode == 0

    build = ("--digestAlg", "sha256", "--digest", lab.certify("cpu")["build_id"])
    assert accepts("run", "run", "run.oplog")
    assert accepts("cpu", "conformance", *build)
    assert not accepts("run", "run", "run.qasm")
    assert not accepts("cpu", "conformance", *build[:-1], "0" * 64)
    assert not accepts("cpu", "conformance", *build, key="other.pub")


def test_the_vectors_fit_their_schema_and_the_verifier_written_from_the_specs():
    vectors, lines = validator("vector"), validator("oplog-line")
    for vector in VECTORS:
        vectors.validate(vector)
        if vector["name"].startswith("reader/") or "batch" in vector:
            continue
        lines.validate(json.loads(vector["oplog"].splitlines()[-1]))
        log = spec_verifier.Oplog(vector["oplog"])
        if "fault" in vector["answer"]:
            with pytest.raises(spec_verifier.Rejected):
                spec_verifier.replay(log, vector["request"])
        elif log.qubits <= 10:
            assert spec_verifier.replay(log, vector["request"]) == vector["answer"], vector["name"]


@pytest.mark.parametrize("kind", ["frames", "temper"])
def test_the_commands_sign_the_answers_of_the_batch_vectors(lab, kind):
    vectors, lines = [vector for vector in VECTORS if vector["name"].startswith(kind)], validator(f"{kind}-line")
    assert len(vectors) > 10
    for vector in vectors:
        lines.validate(json.loads(vector["oplog"].splitlines()[-1]))
        if kind == "temper" and vector["name"] != "temper/example":
            continue  # The command takes only the thresholds of a beta.
        oplog, batch, answer = lab.ketseal.write("v.oplog", vector["oplog"]), vector["batch"], dict(vector["answer"])
        common = ("--seed", batch["seed"], "--device", "cpu", "--key", "k.key", "--force")
        if kind == "temper":
            items = ("--first-sample", batch["first"], "--samples", batch["count"])
            lab.ketseal("temper", oplog, *items, *common, "--out", kind)
        else:
            items = ("--first-shot", batch["first"], "--shots", batch["count"], "--out", "b8", "--out_format", "b8")
            lab.ketseal(*sampling_words(**vector["request"]), "--in", oplog, *items, *common, "--cert", kind)
            assert (lab.folder / "b8").read_bytes().hex().startswith("".join(answer.pop("first_rows")))
        payload = json.loads((lab.folder / f"{kind}.cert.json").read_text())["payload"]
        assert answer.items() <= json.loads(base64.b64decode(payload))["predicate"].items(), vector["name"]


def sampling_words(output, skip_reference, sweep):
    words = {"measurements": ["sample"], "detectors": ["detect"]}.get(output, ["detect", "--append_observables"])
    return words + ["--skip_reference_sample"] * skip_reference + ["--sweep", ",".join(map(str, sweep))] * bool(sweep)
