"""`ketseal temper` from outside: its reports, its evidence, and its specification."""

import base64
import csv
import hashlib
import json
import math
import re
import signal

import pytest

from conftest import ROOT
from schemas import validator
from spec_verifier import draw
from test_faults import shim, with_fault  # noqa: F401

GLASS = ("temper", "--lattice", "4x4x4", "--betas", "0.3:0.9:4", "--field", "1/3", "--sweeps", 400)
SPEC = (ROOT / "specs/temper.md").read_text()


def results(report):
    """All but what says where it ran."""
    keys = list(report)
    return {key: report[key] for key in keys[: keys.index("sums") + 1]}


def piece_by_the_spec(text, seed, sample):
    """The bytes of a piece of one sample, for an op-log with no couplings line."""
    header, *ladder = map(json.loads, text.splitlines())
    sides, (p, q), period = header["lattice"], header.get("field", (0, 1)), header["period"]
    sites, strides = range(math.prod(sides)), [math.prod(sides[:axis]) for axis in range(len(sides))]

    def word(k, place, time, purpose, t):
        return draw(seed, sample // 32 + (place << 32), time, purpose + 256 * t) >> 32 * k & 0xFFFFFFFF

    def sign(*where):
        return -1 if word(*where) >> sample % 32 & 1 else 1

    def integers(size, values):
        return b"".join(value.to_bytes(size, "little", signed=True) for value in values)

    def packed(spins):
        return sum(1 << i for i in sites if spins[i] < 0).to_bytes((len(sites) + 7) // 8, "little")

    bonds = [
        (i, i + stride * ((i // stride + 1) % side - i // stride % side), sign(axis, i, 0, 5, 0))
        for i in sites
        for axis, (side, stride) in enumerate(zip(sides, strides, strict=True))
    ]
    colours = [sum(i // stride % side for side, stride in zip(sides, strides, strict=True)) % 2 for i in sites]
    spins = {(t, r): [sign(r, i, 0, 6, t) for i in sites] for t in range(len(ladder)) for r in (0, 1)}
    marks, lowest, trips = dict.fromkeys(spins), (math.inf, b""), 0
    rounds, warmup = -(-header["sweeps"] // period), header["warmup"] // period
    bins = [[[0] * 8 for _ in ladder] for _ in range(16)]
    for n in range(rounds):
        energy = {}
        for (t, r), s in spins.items():
            for sweep in range(n * period, min((n + 1) * period, header["sweeps"])):
                for i in sorted(sites, key=colours.__getitem__):
                    broken = sum(coupling * s[a] * s[b] < 0 for a, b, coupling in bonds if i in (a, b))
                    drawn = word(i // 2 % 2 * 2 + r, i // 4 * 2 + colours[i], sweep, 7, t)
                    s[i] *= -1 if drawn < ladder[t]["flips"][s[i] < 0][broken] else 1
            energy[t, r] = -q * sum(coupling * s[a] * s[b] for a, b, coupling in bonds) - p * sum(s)
            lowest = (energy[t, r], packed(s)) if energy[t, r] < lowest[0] else lowest
        added = []
        for t in range(len(ladder)):
            (e, f), (m, k) = (energy[t, 0], energy[t, 1]), (sum(spins[t, 0]), sum(spins[t, 1]))
            overlap = sum(spins[t, 0][i] * spins[t, 1][i] for i in sites)
            added.append([e + f, e * e + f * f, m + k, abs(m) + abs(k), overlap, overlap**2, overlap**4, 0])
        for t, r in [(t, r) for t, r in spins if t % 2 == n % 2 and t + 1 < len(ladder)]:
            chance, rise = 2**32, max(energy[t, r] - energy[t + 1, r], 0)
            for k, factor in enumerate([*ladder[t]["exchange"], *[0] * 32]):
                chance = chance * factor >> 32 if rise >> k & 1 else chance
            if word(r, 0, n, 8, t) < chance:
                added[t][7] += 1
                for held in (spins, marks):
                    held[t, r], held[t + 1, r] = held[t + 1, r], held[t, r]
        for r in (0, 1) if len(ladder) > 1 else ():
            trips += marks[0, r] == "cold"
            marks[0, r], marks[len(ladder) - 1, r] = "hot", marks[len(ladder) - 1, r] and "cold"
        if n >= warmup:
            b = max(b for b in range(16) if (rounds - warmup) * b // 16 <= n - warmup)
            bins[b] = [list(map(sum, zip(*pair, strict=True))) for pair in zip(bins[b], added, strict=True)]
    sums = (sum(one[t][k] for one in bins) for t in range(len(ladder)) for k in range(8))
    own = integers(8, (sample, 1, lowest[0], trips)) + integers(16, sums) + lowest[1]
    return own + b"".join(map(packed, spins.values())) + integers(16, (x for one in bins for row in one for x in row))


def digest_by_the_spec(text):
    """Of samples 31 and 32, with seed 7."""
    leaves = [hashlib.sha256(b"\0" + piece_by_the_spec(text, 7, sample)).digest() for sample in (31, 32)]
    return hashlib.sha256(b"\1" + b"".join(leaves)).hexdigest()


def test_the_specification_is_enough_to_replay_a_run(ketseal):
    request = ("--seed", 7, "--first-sample", 31, "--samples", 2)
    example = SPEC.split("```\n")[1]
    digest = ketseal.json("temper", ketseal.write("in.oplog", example), *request)["state_digest"]
    assert digest == digest_by_the_spec(example) and digest in SPEC

    ketseal("keygen", "k")
    model = ("--lattice", "6x4", "--betas", "0.1,0.2,0.4", "--field", -0.75, "--sweeps", 59, "--period", 2)
    report = ketseal.json("temper", *model, "--warmup", 7, *request, "--key", "k.key", "--out", "r")
    assert report["state_digest"] == digest_by_the_spec((ketseal.folder / "r.oplog").read_text())
    assert report["round_trips"] > 0


def test_a_signed_run_verifies_and_its_op_log_runs_again(ketseal, ketseal_verify):
    ketseal("keygen", "k")
    model = ("--lattice", "4x4", "--couplings", ROOT / "examples/temper/bonds.txt", "--betas", "0.5,1", "--sweeps", 99)
    report = ketseal.json("temper", *model, "--samples", 3, "--key", "k.key", "--out", "r", "--csv", "r.csv")
    assert ketseal_verify.json("verify", "r.cert.json", "--pub", "k.pub")["verified"]
    for line in (ketseal.folder / "r.oplog").read_text().splitlines():
        validator("temper-line").validate(json.loads(line))
    again = ketseal.json("temper", "r.oplog", "--samples", 3, "--seed", report["seed"], "--device", "vulkan")
    assert results(again) == results(report)

    rows = list(csv.DictReader((ketseal.folder / "r.csv").read_text().splitlines()))
    for name in rows[0]:
        assert [float(row[name]) if row[name] else None for row in rows] == report["betas" if name == "beta" else name]


def test_the_parts_of_a_study_add_up_to_the_whole(ketseal):
    whole, *parts = (
        ketseal.json(*GLASS, "--seed", 3, "--first-sample", first, "--samples", count)
        for first, count in ((0, 70), (0, 21), (21, 49))
    )
    for name, sums in whole["sums"].items():
        assert sums == [str(sum(int(part["sums"][name][t]) for part in parts)) for t in range(4)]
    assert whole["min_energy"] == min(part["min_energy"] for part in parts)


def test_a_disorder_seed_stands_in_for_the_seed_in_the_couplings_alone(ketseal):
    seeds = (("--seed", 3), ("--seed", 3, "--disorder-seed", 3), ("--seed", 4, "--disorder-seed", 3))
    plain, same, other = (ketseal.json(*GLASS, *options) for options in seeds)
    assert plain["state_digest"] == same["state_digest"] != other["state_digest"]


def test_the_printed_couplings_are_those_of_the_sample(ketseal):
    study = ketseal.json(*GLASS, "--seed", 3, "--first-sample", 33, "--samples", 40)
    sample = (*GLASS, "--seed", 3, "--first-sample", study["min_sample"])
    text = ketseal(*sample, "--print-couplings").stdout
    spins = [int(sign + "1") for sign in study["min_spins"]]
    bonds = [map(int, line.split()) for line in text.splitlines()]
    energy = -sum(coupling * spins[i] * spins[j] for i, j, coupling in bonds) - sum(spins) / 3
    assert energy == pytest.approx(study["min_energy"])
    assert results(ketseal.json(*sample, "--couplings", ketseal.write("in.txt", text))) == results(
        ketseal.json(*sample)
    )


def test_a_run_resumes_on_another_device_and_both_are_certified(ketseal, shim):  # noqa: F811
    ketseal("keygen", "k")
    run = (*GLASS, "--samples", 70, "--checkpoint", "saved")
    for saves, device in ((22, "cpu"), (3, "vulkan")):
        how = ("--checkpoint-every", 0, "--device", device, "--threads", 1)
        assert with_fault(ketseal, shim, "term", saves, *run, *how).returncode == -signal.SIGTERM
    assert "other results" in ketseal(*run, "--first-sample", 1, status=2).stderr
    assert "another op-log" in ketseal(*run, "--period", 4, status=2).stderr

    resumed = ketseal.json(*run, "--device", "cpu", "--key", "k.key", "--out", "r")
    assert results(resumed) == results(ketseal.json(*GLASS, "--samples", 70, "--seed", resumed["seed"]))
    assert list((ketseal.folder / "saved").iterdir()) == []
    statement = json.loads(base64.b64decode(json.loads((ketseal.folder / "r.cert.json").read_text())["payload"]))
    assert [one["backend"] for one in statement["predicate"]["implementations"]] == ["vulkan", "cpu"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (GLASS[:3], "needs --lattice, --betas and --sweeps"),
        (("temper", "--lattice", "4x5"), "the side 5 is odd"),
        ((*GLASS, "in.oplog"), "fixes the model"),
        ((*GLASS, "--warmup", 400), "leaves none"),
        ((*GLASS, "--couplings", "in.txt"), "in.txt:1:1: sites 0 and 2 are not neighbours"),
        ((*GLASS, "--couplings", "in.txt", "--disorder-seed", 1), "not both"),
        ((*GLASS, "--first-sample", 2**37 - 1, "--samples", 2), "limit"),
        ((*GLASS, "--csv", "in.txt"), "--force"),
        ((*GLASS, "--print-couplings"), "needs the run's --seed"),
        ((*GLASS, "--print-couplings", "--seed", 1, "--samples", 2), "runs nothing"),
    ],
)
def test_refusals_name_their_cause(ketseal, arguments, cause):
    ketseal.write("in.txt", "0 2 1\n")
    assert cause in ketseal(*arguments, status=2).stderr


def test_every_option_and_key_is_in_the_manual(ketseal):
    manual = (ROOT / "docs/tempering.md").read_text()
    assert set(re.findall(r"--[a-z-]+", ketseal("temper", "--help").stdout)) <= set(re.findall(r"--[a-z-]+", manual))
    assert [key for key in results(ketseal.json(*GLASS)) if f"`{key.removesuffix('_error')}`" not in manual] == []
