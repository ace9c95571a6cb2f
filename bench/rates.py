"""How near the kernels come to the machine's own rates."""

import re
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from bench.costs import PLAIN, each_family
from bench.harness import Bench, Cell, Table, timed

SIDE = 3072
STREAM_BYTES = 1 << 30
UNITS = {"bytes": 0, "KiB": 10, "MiB": 20, "GiB": 30, "TiB": 40}


def machine_rates(bench: Bench) -> tuple[float, float]:
    """Products a second in NumPy's product of double matrices, and bytes a second in a pass that negates in place."""
    matrix = np.ones((SIDE, SIDE))
    parts = np.array_split(np.ones(STREAM_BYTES // 8), bench.threads)
    with ThreadPoolExecutor(bench.threads) as pool:
        stream = timed(lambda: list(pool.map(lambda part: np.negative(part, out=part), parts)))
        best = bench.best({"multiply": timed(lambda: matrix @ matrix), "stream": stream})
    return SIDE**3 / best["multiply"], 2 * STREAM_BYTES / best["stream"]


def rates(bench: Bench, options: Namespace) -> Iterator[Table]:
    """The work that --profile counts, over the time of the simulation and its digest."""
    most_products, most_bytes = machine_rates(bench)
    machine = Table("The machine")
    machine.add({"products, G/s": most_products / 1e9, "memory, GB/s": most_bytes / 1e9})
    yield machine

    def measure(file: Path) -> dict[str, Cell]:
        command = bench.run_command(file, *PLAIN)
        work = re.search(r"(\d+) passes: (\d+) products .*, (\S+) (\w+) moved", bench.call([*command, "--profile"]))
        assert work
        products = int(work[2]) * 2 ** bench.ask(command)["qubits"]
        moved = float(work[3]) * 2 ** UNITS[work[4]]
        seconds = bench.best({"simulate": bench.stages(command, "simulate")})["simulate"]
        return {
            "passes": int(work[1]),
            "products an amplitude": int(work[2]),
            "of the multiply rate": products / seconds / most_products,
            "of the memory rate": moved / seconds / most_bytes,
        }

    yield from each_family(bench, options, "Rates", measure)
