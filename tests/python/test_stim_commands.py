"""`sample` and `detect` as commands: their streams, their files and their failures."""

import hashlib
import os
import re
import resource
import signal
import subprocess
import time

import pytest

from conftest import QASM2, ROOT

CIRCUIT = "X_ERROR(0.3) 0 1 2\nM 0 1 2\nDETECTOR rec[-1]\nDETECTOR rec[-2]\nOBSERVABLE_INCLUDE(0) rec[-3]\n"
ENDLESS = ("--shots", 10**15, "--seed", 1)


@pytest.fixture(autouse=True)
def circuit(ketseal):
    ketseal.write("c.stim", CIRCUIT)


def shots_of(ketseal, *options, **how):
    return ketseal("sample", "--shots", 200, "--seed", 5, *options, **how).stdout


def contents(ketseal):
    return {path.name: path.read_bytes() for path in ketseal.folder.iterdir()}


def start(ketseal, *words):
    command = [str(word) for word in (ketseal.path, *words)]
    return subprocess.Popen(command, cwd=ketseal.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_every_way_to_give_a_circuit_gives_the_same_shots(ketseal):
    due = shots_of(ketseal, "--in", "c.stim")
    assert len(set(due.split())) == 8
    compiled = ketseal.json("compile", ketseal.write("C.STIM", CIRCUIT), "-o", "c.OPLOG")
    oplog = (ketseal.folder / "c.OPLOG").read_text()
    assert compiled["oplog_digest"] == hashlib.sha256(oplog.encode()).hexdigest()
    assert [compiled[key] for key in ("qubits", "measurements", "detectors", "observables")] == [3, 3, 2, 1]
    assert shots_of(ketseal, "--in", "c.OPLOG") == due
    for text in ("\n" + oplog, CIRCUIT, "\ufeff# é\r\n\r\n" + CIRCUIT.replace("\n", "\r\n").strip()):
        assert shots_of(ketseal, input=text, stdin=None) == due
    assert shots_of(ketseal, "--in", "c.stim", "--out", "/dev/stdout") == due


def test_a_new_seed_is_printed_and_repeats_the_shots(ketseal):
    first, second = (ketseal("sample", "--in", "c.stim", "--shots", 200) for _ in range(2))
    assert first.stdout != second.stdout
    again = ketseal("sample", "--in", "c.stim", "--shots", 200, "--seed", re.search(r"\d+", first.stderr)[0])
    assert (again.stdout, again.stderr) == (first.stdout, "")


def test_parts_of_a_run_join_up(ketseal):
    parts = [
        ketseal("detect", "--in", "c.stim", "--seed", 5, "--first-shot", first, "--shots", shots).stdout
        for first, shots in ((0, 5000), (0, 1001), (1001, 0), (1001, 3999))
    ]
    assert parts[0] == "".join(parts[1:])


@pytest.mark.parametrize("threads", [1, 3])
def test_observables_can_come_first(ketseal, threads):
    words = ("detect", "--in", "c.stim", "--seed", 5, "--shots", 70001, "--threads", threads)
    due = [line[-1] + line[:-1] for line in ketseal(*words, "--append_observables").stdout.split()]
    assert ketseal(*words, "--prepend_observables").stdout.split() == due


def test_sweep_bits(ketseal):
    text = "CX sweep[0] 0 sweep[7] 1\nYCZ 2 sweep[9]\nM 0 1 2"
    assert ketseal("sample", "--sweep", "9,7", "--sweep", "7,100", input=text, stdin=None).stdout == "011\n"


@pytest.mark.parametrize("source", [("--in", "c.stim"), ()])
def test_signed_shots_verify(ketseal, ketseal_verify, source):
    ketseal("keygen", "k")
    flags = ("--shots", 3000, "--first-shot", 500, "--seed", 5, "--out", "shots", "--append_observables")
    done = ketseal.json("detect", *source, *flags, "--key", "k.key", "--cert", "r", input=CIRCUIT, stdin=None)
    assert (done["shots"], done["detectors"], done["certificate"]) == (3000, 2, "r.cert.json")
    assert (ketseal.folder / "r.stim").read_text() == CIRCUIT
    ketseal_verify("verify", "r.cert.json", "--pub", "k.pub", "--data", "shots")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sample --in c.stim --out ./c.stim", "already reads or writes"),
        ("sample --out c.stim", "already reads or writes"),
        ("sample --in c.stim --out link", "already reads or writes"),
        ("detect --in c.stim --out old --obs_out old", "already reads or writes"),
        ("sample --in c.stim --key k.key --cert r --out k.key --force", "already reads or writes"),
        ("detect --in c.stim --obs_out k.key", "holds a private key"),
        ("sample --in c.stim --key k.key --cert r --out r.oplog", "already reads or writes"),
        ("sample --in c.stim --key k.key --cert r --passphrase-file old --out old", "already reads or writes"),
        ("sample --in c.stim --key k.key --cert taken --out old", "--force replaces it"),
        ("sample --in c.stim --key k.key --cert r --shots 0", "at least one shot"),
        ("sample --in c.stim --key k.key", "both --key FILE and --cert BASE"),
        ("sample --in old --out c.stim", 'old:1:1: found "earlier"'),
        ("sample --in missing.stim --out old", "cannot read missing.stim"),
        ("sample --in c.stim --out old --out_format ptb64 --shots 65", "multiple of 64"),
        ("sample --in c.stim --out old --out_format b9", "01, b8, r8, ptb64, hits or dets"),
        (f"sample --in c.stim --out old --first-shot {2**63 - 1} --shots 2", "below 2^63"),
        ("sample --in c.stim --json", "share the standard output"),
        ("detect --in c.stim --append_observables --obs_out old", "one place for the observables"),
        ("detect --in c.stim --append_observables --prepend_observables", "one place for the observables"),
        ("detect --in c.stim --prepend_observables --key k.key --cert r --out old", "observables come first"),
        ("detect --in c.stim --out old --obs_out /dev/full", "No space left"),
        ("detect --in c.stim --out old --obs_out no/folder", "cannot write no/folder"),
        ("sample --in c.stim --out /dev/full --key k.key --cert r", "No space left"),
    ],
)
def test_a_refusal_changes_no_file(ketseal, words, message):
    ketseal("keygen", "k")
    ketseal.write("old", "earlier shots")
    ketseal.write("taken.cert.json", "{}")
    (ketseal.folder / "link").symlink_to("c.stim")
    before = contents(ketseal)
    with (ketseal.folder / "c.stim").open() as source:
        assert message in ketseal(*words.split(), stdin=source, status=2).stderr
    assert contents(ketseal) == before


def test_each_command_names_the_one_that_takes_the_file(ketseal):
    ketseal("compile", "c.stim", "-o", "frames.oplog")
    ketseal("compile", ketseal.write("c.qasm", QASM2 + "qreg q[1]; h q;"), "-o", "state.oplog")
    for file in ("c.stim", "frames.oplog"):
        assert "ketseal sample" in ketseal("run", file, status=2).stderr
    for file in ("c.qasm", "state.oplog"):
        assert "ketseal run" in ketseal("detect", "--in", file, status=2).stderr


def test_the_standard_output_is_checked_too(ketseal):
    for name, message in (("c.stim", "a file that this job reads"), ("/dev/full", "No space left")):
        with (ketseal.folder / name).open("a") as file:
            assert message in ketseal("sample", "--in", "c.stim", stdout=file, status=2).stderr
    assert contents(ketseal) == {"c.stim": CIRCUIT.encode()}
    ketseal("detect", "--in", "c.stim", "--out", "/dev/null", "--obs_out", "/dev/null")


def test_a_disk_that_fills_keeps_the_earlier_file(ketseal):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    ketseal.write("old", "earlier shots")
    before = contents(ketseal)
    done = ketseal("sample", "--in", "c.stim", *ENDLESS, "--out", "old", preexec_fn=limit, status=2)
    assert "cannot write old" in done.stderr
    assert contents(ketseal) == before


@pytest.mark.parametrize(("more", "status"), [((), -signal.SIGPIPE), (("--obs_out", "flips"), 2)])
def test_a_closed_pipe_ends_the_run(ketseal, more, status):
    with start(ketseal, "detect", "--in", "c.stim", *ENDLESS, *more) as process:
        assert len(process.stdout.readline()) == 3
        process.stdout.close()
        assert process.wait(60) == status
    assert list(contents(ketseal)) == ["c.stim"]


@pytest.mark.parametrize("text", ["X_ERROR(0.5) 0\nM 0", "REPEAT 100000000000 {\nH 0\nX_ERROR(0.1) 0\n}\nM 0"])
def test_ctrl_c_keeps_the_earlier_file(ketseal, text):
    """The second circuit's first block would take minutes."""
    ketseal.write("old", "earlier shots")
    ketseal.write("c.stim", text)
    before = contents(ketseal)
    with start(ketseal, "sample", "--in", "c.stim", *ENDLESS, "--out", "old", "--skip_reference_sample") as process:
        while len(os.listdir(ketseal.folder)) == len(before):
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert contents(ketseal) == before


@pytest.mark.parametrize("command", ["sample", "detect"])
def test_every_option_is_in_the_manual(ketseal, command):
    manual = (ROOT / "docs/sampling.md").read_text() + (ROOT / "docs/commands.md").read_text()
    assert set(re.findall(r"--[a-z_-]+", ketseal(command, "--help").stdout)) <= set(re.findall(r"--[a-z_-]+", manual))
