"""Reads certificates, and signs altered ones, without the product's help."""

import base64
import functools
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.serialization import load_pem_private_key

from conftest import PROGRAMS, Program


def read_statement(path):
    return json.loads(base64.b64decode(json.loads(path.read_text())["payload"]))


def forge(path, change, key, to=None):
    """Changes the statement, and signs it with the key at that path. With no key the old signature stays."""
    envelope, statement = json.loads(path.read_text()), read_statement(path)
    change(statement)
    payload, kind = json.dumps(statement).encode(), envelope["payloadType"].encode()
    envelope["payload"] = base64.b64encode(payload).decode()
    if key:
        message = b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(payload), payload)
        signature = load_pem_private_key(key.read_bytes(), None).sign(message)
        envelope["signatures"][0]["sig"] = base64.b64encode(signature).decode()
    (to or path).write_text(json.dumps(envelope))


@functools.cache
def certified_files():
    """A key pair and the CPU's conformance certificate, which is earned once for all tests."""
    with tempfile.TemporaryDirectory() as folder:
        ketseal = Program(PROGRAMS / "ketseal", Path(folder))
        ketseal("keygen", "k")
        ketseal("certify", "--device", "cpu", "--key", "k.key", "--out", "cpu")
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def certify(ketseal):
    """Puts k.key, k.pub and cpu.cert.json in the test's folder."""
    for name, content in certified_files().items():
        ketseal.write(name, content)


class Kind(NamedTuple):
    item: str
    block: int


KINDS = {"frames": Kind("shot", 1024), "temper": Kind("sample", 32)}
# Nine detectors, so that the observable neither starts a byte nor lies in the first.
CODE = """\
CX sweep[0] 0 sweep[2] 1
REPEAT 3 {
    DEPOLARIZE1(0.1) 0 1 2
    M(0.05) 0 1 2
    DETECTOR rec[-1] rec[-2]
    DETECTOR rec[-2] rec[-3]
    DETECTOR rec[-3]
}
OBSERVABLE_INCLUDE(0) rec[-1]
"""
BONDS = "".join(
    f"{i} {i - i % 4 + (i + 1) % 4} {1 if i % 3 else -1}\n{i} {(i + 4) % 16} {1 if i % 5 else -1}\n" for i in range(16)
)


def sign_batch(ketseal, kind, name="r", *options, first=0, count=40, seed=7, device="cpu"):
    """Signs some shots, which go to the file "shots", or some disorder samples, with k.key."""
    if kind == "frames":
        job = ("detect", "--in", ketseal.write("in.stim", CODE), "--append_observables", "--out", "shots", "--cert")
    else:
        model = ("--lattice", "4x4", "--couplings", ketseal.write("bonds.txt", BONDS), "--field", 0.5)
        job = ("temper", *model, "--betas", "0.3,0.5", "--sweeps", 40, "--out")
    item = KINDS[kind].item
    batch = (f"--first-{item}", first, f"--{item}s", count, "--seed", seed)
    ketseal(*job, name, *batch, "--device", device, "--key", "k.key", *options)
