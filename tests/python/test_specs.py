"""Holds real output against specs/: its schemas, its known answers, and a verifier written from its pages."""

import base64
import hashlib
import json
import random
import re

import jsonschema
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey

import spec_verifier
from conftest import QASM2, QASM3, ROOT
from forging import certify, read_statement

SPECS = ROOT / "specs"
STATIC = f"""{QASM2}qreg q[6]; creg a[2]; creg b[3];
u3(0.4,0.2,0.9) q[0]; h q[1]; cx q[0],q[3]; crx(1.1) q[1],q[5]; rzz(0.3) q[3],q[5]; swap q[0],q[5]; ry(2) q[4];
measure q[0] -> a[1]; measure q[3] -> b[0]; measure q[5] -> b[2];
"""
UNMEASURED = f"{QASM2}qreg q[15];\nh q; cx q[0],q[14]; t q[14]; h q[14];\n"
DYNAMIC = f"""{QASM3}qubit[4] q; bit[2] c; bit θ;
ry(1.2) q[0]; cx q[0], q[1]; c[0] = measure q[0];
if (c[0]) {{ rx(0.7) q[3]; }} else {{ h q[3]; reset q[1]; }}
h q[0]; θ = measure q[0];
while (θ) {{ h q[0]; rz(0.3) q[3]; θ = measure q[0]; }}
c[1] = measure q[1];
"""
SHOTS = ("--shots", 60, "--seed", 2**64 - 1, "--memory")
READINGS = ("--amplitudes", "0,2,4,9", "--observable", "0.5*Z0*Z1 - X3 + 1e-5*Y0*X3*Z2 + X2 - 2")
RUNS = {
    "no request": (STATIC, ()),
    "static": (STATIC, SHOTS + READINGS),
    "static at width 64": (STATIC, SHOTS + READINGS + ("--width", 64)),
    "several leaves": (UNMEASURED, ("--shots", 3)),
    "dynamic": (DYNAMIC, SHOTS + READINGS),
    "dynamic at width 64": (DYNAMIC, SHOTS + READINGS + ("--width", 64)),
}


def conforms(value, schema):
    jsonschema.validate(value, json.loads((SPECS / "schemas" / f"{schema}.json").read_text()))


def sign(ketseal, file, *options):
    ketseal("keygen", "k")
    return ketseal.json("run", file, *options, "--device", "cpu", "--key", "k.key", "--out", "r")


def check_against_specs(ketseal):
    """Returns the predicate."""
    folder = ketseal.folder
    envelope = json.loads((folder / "r.cert.json").read_text())
    statement = json.loads(base64.b64decode(envelope["payload"]))
    conforms(envelope, "envelope")
    conforms(statement, "run-statement")
    lines = jsonschema.Draft202012Validator(json.loads((SPECS / "schemas/oplog-line.json").read_text()))
    for line in (folder / "r.oplog").read_bytes().splitlines():
        lines.validate(json.loads(line))
    spec_verifier.verify(folder / "r.cert.json", folder / "k.pub")
    ketseal("verify", "r.cert.json", "--pub", "k.pub")
    return statement["predicate"]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_verifies_by_the_specs_alone(ketseal, name):
    source, options = RUNS[name]
    printed = sign(ketseal, ketseal.write("in.qasm", source), *options)
    predicate = check_against_specs(ketseal)
    assert predicate["state_digest"] == printed["state_digest"]
    assert predicate.get("counts") == printed.get("counts")
    assert predicate["source"]["sha256"] == hashlib.sha256(source.encode()).hexdigest()


def test_every_operator_and_block_follows_the_specs(ketseal):
    rng = random.Random(1)
    values = [str(value) for value in (1, -1, 2, -7, 63, 64, 2**63 - 1, -(2**63))]
    operators = ["add", "sub", "mul", "div", "divu", "rem", "remu"]
    operators += ["and", "or", "xor", "shl", "shr", "shru", "eq", "lt", "ltu"]
    pairs = [
        [a, b, name] for name in operators for a, b in [(values[-1], "-1"), *(rng.sample(values, 2) for _ in range(6))]
    ]
    registers = [{"bits": 3, "name": 'é"\n\x01\x7f'}, {"name": "all", "bits": 64 * len(pairs)}]
    half = 2**29
    lines = [
        {"registers": registers, "qubits": 1, "format": "ketseal/oplog/1", "width": 32, "layout": [None, 0]},
        *({"op": "set", "bits": [3 + 64 * k, 64], "value": pair} for k, pair in enumerate(pairs)),
        *[{"op": "loop", "limit": 200}] * 2,
        {
            "op": "gate",
            "targets": [0],
            "controls": [],
            "matrices": [[half, half, half, -half, half, -half, half, half]],
        },
        {"op": "measure", "qubit": 0, "bit": 0},
        {"op": "set", "bits": [1, 2], "value": [[1, 2], "1", "add"]},
        {"op": "if", "test": [[0, 1]]},
        {"op": "break", "loops": 2},
        {"op": "else"},
        {"op": "break", "loops": 1},
        *[{"op": "end"}] * 3,
    ]
    sign(
        ketseal,
        ketseal.write("in.oplog", "".join(json.dumps(line) + "\r\n" for line in lines)),
        "--shots",
        20,
        "--seed",
        1,
    )
    assert len(check_against_specs(ketseal)["counts"]) > 1
    (ketseal.folder / "in.oplog").replace(ketseal.folder / "r.oplog")
    check_against_specs(ketseal)


def test_the_spec_verifier_rejects_forgeries(ketseal):
    sign(ketseal, ketseal.write("in.qasm", STATIC), *SHOTS)
    certificate, folder = ketseal.folder / "r.cert.json", ketseal.folder
    ketseal("keygen", "other")
    with pytest.raises(spec_verifier.Rejected, match="signature"):
        spec_verifier.verify(certificate, folder / "other.pub")

    envelope = json.loads(certificate.read_text())
    payload = base64.b64decode(envelope["payload"]).replace(str(2**64 - 1).encode(), b"1")
    forged = Envelope(payload, envelope["payloadType"], {})
    forged.sign(CryptoSigner(load_pem_private_key((folder / "k.key").read_bytes(), None)))
    certificate.write_text(json.dumps(forged.to_dict()))
    with pytest.raises(spec_verifier.Rejected, match="counts"):
        spec_verifier.verify(certificate, folder / "k.pub")
    assert "counts" in ketseal("verify", certificate, "--pub", "k.pub", status=1).stderr


def test_a_citation_and_an_audit_follow_the_specs(ketseal):
    certify(ketseal)
    signing = ("--device", "cpu", "--key", "k.key", "--out")
    ketseal("run", ketseal.write("in.qasm", STATIC), "--conformance", "cpu.cert.json", *signing, "r")
    payloads = (json.loads((ketseal.folder / f"{name}.cert.json").read_text())["payload"] for name in ("cpu", "r"))
    digests = [hashlib.sha256(base64.b64decode(payload)).hexdigest() for payload in payloads]
    assert check_against_specs(ketseal)["conformance"] == digests[:1]

    ketseal.write("bad.cert.json", "")
    ketseal("audit", ".", "--pub", "k.pub", "--withdrawn-release", "0.0.1", *signing, "audit", status=1)
    statement = read_statement(ketseal.folder / "audit.cert.json")
    conforms(statement, "audit-statement")
    lines = "".join(f"{digest}\n" for digest in sorted(digests))
    assert statement["subject"][0]["digest"]["sha256"] == hashlib.sha256(lines.encode()).hexdigest()


def test_securesystemslib_accepts_the_envelope(ketseal):
    sign(ketseal, ketseal.write("in.qasm", STATIC))
    key = load_pem_public_key((ketseal.folder / "k.pub").read_bytes())
    wire = b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + key.public_bytes_raw()
    keyid = "SHA256:" + base64.b64encode(hashlib.sha256(wire).digest()).decode().rstrip("=")
    envelope = Envelope.from_dict(json.loads((ketseal.folder / "r.cert.json").read_text()))
    assert list(envelope.verify([SSlibKey.from_crypto(key, keyid)], 1)) == [keyid]


def test_the_implementation_id_follows_from_the_sources(ketseal):
    files = (ROOT / "kernels/cpu").rglob("*")
    sources = [path for path in files if re.fullmatch(r"[^.].*\.(h|cpp|glsl|comp|cmake|txt)", path.name)]
    records = sorted(
        (path.relative_to(ROOT).as_posix().encode(), path.read_bytes().replace(b"\r\n", b"\n")) for path in sources
    )
    expected = hashlib.sha256(b"".join(b"%d:%s" % (len(piece), piece) for record in records for piece in record))
    printed = ketseal.json("run", ketseal.write("in.qasm", STATIC), "--device", "cpu")
    assert printed["implementation_id"] == expected.hexdigest()


def test_the_known_answers_in_the_specs_hold(ketseal):
    states = re.findall(r"\| (\d+) qubits?, width (\d+) \| `(\w+)`", (SPECS / "state-digest.md").read_text())
    probes = re.findall(r"\| `(\w+)` \| ([\d,]+) \| `(\w{64})`", (SPECS / "probe.md").read_text())
    examples = re.findall(r"```\n(\{\"format.*?)```", (SPECS / "oplog.md").read_text(), re.DOTALL)
    assert (len(states), len(probes), len(examples)) == (3, 5, 2)
    for qubits, width, digest in states:
        header = json.dumps({"format": "ketseal/oplog/1", "qubits": int(qubits), "width": int(width)})
        assert ketseal.json("run", ketseal.write("in.oplog", header))["state_digest"] == digest
    for routine, cases, digest in probes:
        assert spec_verifier.probe(routine, 0, 4096) == (int(cases.replace(",", "")), digest)
    for example, keys in zip(examples, ({"00", "11"}, {"0"}), strict=True):
        assert (
            set(ketseal.json("run", ketseal.write("in.oplog", example), "--shots", 64, "--seed", 1)["counts"]) == keys
        )
    assert f"`{spec_verifier.draw(0, 0, 0, 0):#x}`" in (SPECS / "results.md").read_text()
