"""`detect` to b8 beside Stim, on one thread each.

Stim's wheel stops at SSE2, and is timed inside this process, without Python's start. A `stim` program built from its
source with -O3 -march=native is faster: name it in the environment variable STIM.
"""

import os
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import stim

from bench.harness import Bench, Table, Timer, progress, require, timed

# Enough for about a second of ours, so that neither side's start counts.
ERRORS = 200_000_000
STIM_SHARE = 4  # Stim takes this many times fewer shots, in about the same time.
NOISE = (
    "after_clifford_depolarization",
    "before_round_data_depolarization",
    "before_measure_flip_probability",
    "after_reset_flip_probability",
)


def detect(file: Path, shots: int, seed: int) -> list[str]:
    options = {"--in": file, "--shots": shots, "--seed": seed, "--out_format": "b8", "--out": os.devnull}
    return ["detect", *(str(word) for option in options.items() for word in option)]


def ours(bench: Bench, file: Path, shots: int, threads: int = 1) -> Timer:
    command = [bench.programs / "ketseal", *detect(file, shots, bench.seed)]
    return bench.process([*command, "--device", "cpu", "--threads", threads])


def stims(bench: Bench, file: Path, shots: int) -> dict[str, Timer]:
    arguments = detect(file, shots, bench.seed)
    timers = {
        "Stim's wheel": timed(lambda: require(stim.main(command_line_args=arguments) == 0, f"Stim refused {file}"))
    }
    if program := os.environ.get("STIM"):
        timers["Stim's program"] = bench.process([program, *arguments])
    return timers


def surface_codes(bench: Bench) -> Table:
    table = Table(f"Rotated surface-code memory with d rounds, beside Stim {stim.__version__}: million shots a second")
    for p in (0.001, 0.01):
        for d in (5, 11, 17):
            noise = dict.fromkeys(NOISE, p)
            circuit = stim.Circuit.generated("surface_code:rotated_memory_z", distance=d, rounds=d, **noise)
            file = bench.write("surface.stim", str(circuit))
            shots = round(ERRORS / (8 * d**3 * p))
            peers = stims(bench, file, shots // STIM_SHARE)
            seconds = bench.best(peers | {"Ketseal": ours(bench, file, shots), "two": ours(bench, file, shots, 2)})
            rates = {name: shots // STIM_SHARE / seconds[name] / 1e6 for name in peers}
            rate = shots / seconds["Ketseal"] / 1e6
            gains = {
                "times Stim": rate / max(rates.values()),
                "gain of two threads": seconds["Ketseal"] / seconds["two"],
            }
            table.add({"p": str(p), "d": d, **rates, "Ketseal": rate, **gains})
    return table


def files(bench: Bench, folder: Path, shots: int) -> Table:
    table = Table(f"{shots:,} shots of each file, ms; programs are timed whole")
    for file in sorted(folder.rglob("*.stim")):
        peers = stims(bench, file, shots)
        seconds = bench.best(peers | {"Ketseal": ours(bench, file, shots)})
        # In so short a run the start of a process counts, so a program is held to a program if there is one.
        gain = seconds.get("Stim's program", seconds["Stim's wheel"]) / seconds["Ketseal"]
        table.add({"file": file.stem, **{name: 1000 * time for name, time in seconds.items()}, "times Stim": gain})
    return table


def sampling(bench: Bench, options: Namespace) -> Iterator[Table]:
    if "STIM" not in os.environ:
        progress("STIM names no program, so only Stim's wheel is measured, which is not its fastest build")
    yield surface_codes(bench)
    if options.folder:
        # A run of milliseconds is mostly noise, and cheap to repeat.
        yield files(replace(bench, repeats=8 * bench.repeats), options.folder, 1000)
        yield files(bench, options.folder, 1_000_000)
