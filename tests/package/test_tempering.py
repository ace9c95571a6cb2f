"""ketseal.temper, against the command."""

import pickle
import re
from fractions import Fraction

import numpy as np
import pytest

import ketseal
from conftest import ROOT

BONDS = ROOT / "examples/temper/bonds.txt"
SMALL = {"lattice": (4, 4), "betas": [0.5, 1], "sweeps": 200}


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_a_run_gives_the_commands_results(command, tmp_path, device):
    asked = {"lattice": "4x6x4", "betas": "0.3:1:3", "field": "-1/3", "sweeps": 300, "warmup": 60, "period": 3}
    asked |= {"samples": 40, "first_sample": 30, "seed": 2**64 - 1, "disorder_seed": 5}
    words = [f"--{name.replace('_', '-')}={value}" for name, value in asked.items()]
    printed = command.json("temper", *words, "--csv", "theirs.csv")
    result = pickle.loads(pickle.dumps(ketseal.temper(**asked, csv=tmp_path / "ours.csv", device=device)))
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
    assert result.seed == int(printed.pop("seed"))
    assert result.device.id.startswith(device) and result.field == Fraction(-1, 3)
    assert "".join("+" if spin == 1 else "-" for spin in result.min_spins) == printed.pop("min_spins")
    assert {name: list(map(str, sums)) for name, sums in result.sums.items()} == printed.pop("sums")
    for name in printed.keys() - {"field", "backend", "device_name", "device_type", *vars(result.device)}:
        ours = getattr(result, name)
        np.testing.assert_array_equal(ours, np.array(printed[name], float if isinstance(ours, np.ndarray) else None))


def test_couplings_from_a_file_or_either_array():
    rows = np.loadtxt(BONDS)
    digests = {ketseal.temper(**SMALL, couplings=one, seed=1).state_digest for one in (BONDS, rows, rows.tolist())}
    assert len(digests) == 1

    sides = (4, 6, 8)
    couplings = np.random.default_rng(1).choice([-1, 1], (3, *sides))
    result = ketseal.temper(sides, couplings=couplings, field=0.25, betas=np.linspace(0.5, 2, 4), sweeps=200, seed=1)
    spins = result.min_spins.reshape(sides, order="F")
    bonds = sum((couplings[axis] * spins * np.roll(spins, -1, axis)).sum() for axis in range(3))
    assert result.min_energy == -bonds - 0.25 * spins.sum() < -1.5 * spins.size


def test_a_study_is_split_and_signed(tmp_path, keys):
    first = ketseal.temper(**SMALL, samples=32, key=keys.key, out=tmp_path / "a")
    rest = {"oplog": tmp_path / "a.oplog", "seed": first.seed, "key": keys.key}
    second = ketseal.temper(**rest, first_sample=32, samples=9, out=tmp_path / "b")
    whole = ketseal.temper(**SMALL, samples=41, seed=first.seed)
    assert whole.sums == {name: np.add(first.sums[name], second.sums[name]).tolist() for name in whole.sums}
    assert ketseal.verify(second.certificate, keys.pub).state_digest == second.state_digest
    assert len(ketseal.audit(tmp_path, keys.pub).passed) == 2
    with pytest.raises(ketseal.Error, match=r"b\.cert\.json"):
        ketseal.temper(**rest, out=tmp_path / "b")
    ketseal.temper(**rest, out=tmp_path / "b", force=True)


RESUMED = """
import ketseal, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
study = dict(lattice=(8, 8, 8), betas="0.5:1:8", sweeps=60000, samples=32, threads=1)
threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    ketseal.temper(**study, checkpoint="saved")
    raise SystemExit("the run was not stopped")
except KeyboardInterrupt:
    assert os.listdir("saved")
resumed = ketseal.temper(**study, checkpoint="saved")
assert resumed.state_digest == ketseal.temper(**study, seed=resumed.seed).state_digest and not os.listdir("saved")
"""


def test_ctrl_c_saves_and_the_same_call_resumes(python):
    assert "resuming from saved" in python("-c", RESUMED).stderr


@pytest.mark.parametrize(
    ("kind", "words", "options"),
    [
        ("usage", "needs lattice, betas and sweeps", {"sweeps": None}),
        ("usage", "even", {"lattice": (4, 5)}),
        ("usage", "sides such as", {"lattice": (4.5, 4)}),
        ("usage", "must rise", {"betas": [1, 0.5]}),
        ("usage", "betas", {"betas": [[1, 2]]}),
        ("usage", "sweeps", {"sweeps": -1}),
        ("usage", "sweep", {"sweeps": 0}),
        ("usage", "period", {"period": 0}),
        ("usage", "sample", {"samples": 0}),
        ("usage", "9 digits", {"field": 1 / 3}),
        ("usage", "not both", {"couplings": BONDS, "disorder_seed": 1}),
        ("usage", "expected (2, 4, 4)", {"couplings": np.ones((16, 16))}),
        ("usage", "real numbers", {"couplings": np.ones((2, 4, 4), complex)}),
        ("input", "couplings[1, 0, 0]: expected 1 or -1, found 0", {"couplings": [np.ones((4, 4)), np.zeros((4, 4))]}),
        ("input", "sites 0 and 2 are not neighbours", {"couplings": [[0, 1, 1], [0, 2, 1]]}),
        ("input", "missing", {"couplings": np.ones((0, 3))}),
        ("usage", "fixes the model", {"oplog": "a.oplog"}),
        ("usage", "key and out", {"out": "a"}),
        ("usage", "needs a folder", {"checkpoint_every": 5}),
    ],
)
def test_a_refusal(kind, words, options):
    with pytest.raises(ketseal.Error) as failure:
        ketseal.temper(**SMALL | options)
    assert failure.value.kind == kind and words in str(failure.value)


def test_the_couplings_file_is_never_replaced(command, tmp_path):
    bonds = tmp_path / command.write("bonds.txt", BONDS.read_text())
    with pytest.raises(ketseal.Error):
        ketseal.temper(**SMALL, couplings=bonds, csv=bonds, force=True)
    assert bonds.read_text() == BONDS.read_text()


def test_the_examples_binder_ratios_cross_near_the_transition(python):
    printed = python(ROOT / "examples/python/spin_glass_transition.py", "binder.png", "--samples", 4096).stdout
    table = np.loadtxt(printed.replace("+-", "").splitlines()[1:9])
    temperatures, ratios, errors = table[:, 0], table[:, 1::2], table[:, 2::2]
    gaps = -np.diff(ratios) / np.hypot(errors[:, 1:], errors[:, :-1])
    assert (gaps[temperatures > 1.3] > 2).all() and (ratios[:, 0] > ratios[:, 2])[temperatures > 1.2].all()
    assert (abs(gaps[abs(temperatures - 1.1) < 0.06]) < 3).all() and ratios[-1, 0] < ratios[-1, 2]
    best, low, high = map(float, re.search(r"4 and 8 cross at T = (\S+);.* (\S+) to (\S+)", printed).groups())
    assert 1.0 < best < 1.2 and low < 1.1 < high < 1.3
    assert (python.folder / "binder.png").read_bytes().startswith(b"\x89PNG")
