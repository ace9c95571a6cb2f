"""Private keys with a passphrase."""

import os
import pty
import subprocess
import termios
import time

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from conftest import ROOT

PASSPHRASE = "drüben im Labor "
SIGN = ("run", ROOT / "examples/bell.qasm", "--key", "k.key", "--out", "r")
PEM = serialization.Encoding.PEM


@pytest.fixture(autouse=True)
def no_passphrase_from_outside(monkeypatch):
    monkeypatch.delenv("KETSEAL_PASSPHRASE", raising=False)


@pytest.fixture
def foreign_key(ketseal):
    key = Ed25519PrivateKey.generate()
    encryption = serialization.BestAvailableEncryption(PASSPHRASE.encode())
    ketseal.write("k.key", key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, encryption))
    ketseal.write("k.pub", key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo))


def type_at_prompts(ketseal, arguments, lines):
    """Gives the exit status, and all that the terminal showed up to the last prompt."""
    deadline = time.monotonic() + 20
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen([ketseal.path, *arguments], cwd=ketseal.folder, start_new_session=True, **streams) as process:
        os.close(terminal)
        shown = b""
        for prompts, line in enumerate(lines, 1):
            while shown.count(b"Passphrase: ") < prompts:
                shown += os.read(keyboard, 4096)
            while termios.tcgetattr(keyboard)[3] & termios.ECHO and time.monotonic() < deadline:
                time.sleep(0.001)  # The echo goes off just after the prompt.
            os.write(keyboard, f"{line}\n".encode())
    os.close(keyboard)
    return process.returncode, shown.decode()


@pytest.mark.parametrize("form", ["{}", "{}\n", "\ufeff{}\r\nmore\r\n"])
def test_a_passphrase_from_a_file(ketseal, foreign_key, form, monkeypatch):
    monkeypatch.setenv("KETSEAL_PASSPHRASE", "the file comes first")
    ketseal(*SIGN, "--passphrase-file", ketseal.write("secret", form.format(PASSPHRASE)))
    ketseal("verify", "r.cert.json", "--pub", "k.pub")


@pytest.mark.parametrize(("given", "complaint"), [(None, "--passphrase-file"), ("", "not open"), ("x", "not open")])
def test_nothing_is_signed_without_the_passphrase(ketseal, foreign_key, given, complaint, monkeypatch):
    if given is not None:
        monkeypatch.setenv("KETSEAL_PASSPHRASE", given)
    assert complaint in ketseal(*SIGN, status=2).stderr
    assert sorted(os.listdir(ketseal.folder)) == ["k.key", "k.pub"]


def test_keygen_protects_a_key_only_on_request(ketseal, monkeypatch):
    monkeypatch.setenv("KETSEAL_PASSPHRASE", PASSPHRASE)
    ketseal("keygen", "k", "--protect")
    ketseal("keygen", "plain")
    ketseal("keygen", "filed", "--passphrase-file", ketseal.write("secret", "other\n"))
    for name, passphrase in {"k": PASSPHRASE.encode(), "plain": None, "filed": b"other"}.items():
        serialization.load_pem_private_key((ketseal.folder / f"{name}.key").read_bytes(), passphrase)
    ketseal(*SIGN)
    assert "empty" in ketseal("keygen", "open", "--passphrase-file", ketseal.write("secret", "\n"), status=2).stderr


def test_a_passphrase_is_typed_without_echo(ketseal):
    keygen = ("keygen", "k", "--protect")
    assert type_at_prompts(ketseal, keygen, [PASSPHRASE, "a slip"])[0] == 2
    status, shown = type_at_prompts(ketseal, keygen, [PASSPHRASE, PASSPHRASE])
    assert status == 0 and "Labor" not in shown
    assert type_at_prompts(ketseal, SIGN, [PASSPHRASE])[0] == 0
    ketseal("verify", "r.cert.json", "--pub", "k.pub")
