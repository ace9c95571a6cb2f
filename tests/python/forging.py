"""Reads certificates, and signs altered ones, without the product's help."""

import base64
import functools
import json
import tempfile
from pathlib import Path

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
