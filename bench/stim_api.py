"""Detector samplers in Python beside those of Stim's wheel, from a `stim.Circuit` to NumPy arrays."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import stim

from bench.harness import Bench, Table, timed
from bench.sampling import NOISE

LARGEST_ARRAY = 2**28  # Bytes. Past this, one call of Stim's takes tens of seconds.


def side_by_side(bench: Bench, ours: Callable[[], object], theirs: Callable[[], object]) -> dict[str, float]:
    best = bench.best({"Stim, ms": timed(theirs), "Ketseal, ms": timed(ours)})
    return {name: 1000 * time for name, time in best.items()} | {"times Stim": best["Stim, ms"] / best["Ketseal, ms"]}


def sampled(compile_sampler: Callable[[], Any], shots: int, packed: bool) -> object:
    return compile_sampler().sample(shots, bit_packed=packed, separate_observables=True)


def in_batches(compile_sampler: Callable[[], Any]) -> None:
    sampler = compile_sampler()
    for _ in range(100):
        sampler.sample(1024, bit_packed=True, separate_observables=True)


def stim_api(bench: Bench, options: Namespace) -> Iterator[Table]:
    sys.path.insert(0, str(bench.programs / "python"))
    ketseal = importlib.import_module("ketseal")
    table = Table(f"Compiling and sampling surface-code memory at p = 0.001, one thread, Stim {stim.__version__}")
    for d in (5, 11, 17):
        noise = dict.fromkeys(NOISE, 0.001)
        circuit = stim.Circuit.generated("surface_code:rotated_memory_z", distance=d, rounds=d, **noise)
        ours = partial(ketseal.compile_detector_sampler, circuit, seed=bench.seed, device=options.device, threads=1)
        theirs = partial(circuit.compile_detector_sampler, seed=bench.seed)
        for shots in (1000, 1_000_000):
            for packed in (True, False):
                if shots * circuit.num_detectors // (8 if packed else 1) <= LARGEST_ARRAY:
                    times = side_by_side(bench, *(partial(sampled, side, shots, packed) for side in (ours, theirs)))
                    table.add({"d": d, "shots": f"{shots:,}", "packed": "yes" if packed else "no", **times})
        times = side_by_side(bench, partial(in_batches, ours), partial(in_batches, theirs))
        table.add({"d": d, "shots": "100 calls of 1,024, as in sinter", "packed": "yes", **times})
    yield table
