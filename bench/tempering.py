"""Attempted flips a second, beside the simulated annealer of dwave-samplers. Both sides get one thread."""

import argparse
import random
from collections.abc import Iterator

import dimod
from dwave.samplers import SimulatedAnnealingSampler

from bench.harness import Bench, Table, Timer, require, timed

SIDE = 16
SITES = SIDE**3
BETAS = (0.5, 1.0)  # Either side of the transition.
REPLICAS = 2
ANNEALER_SWEEPS = 10_000
# Samples, temperatures, field and sweeps. Two temperatures leave most of a vector idle.
CASES = [
    (512, 16, "0", 1000),
    (1, 16, "0", 16_000),
    (512, 16, "0.1", 1000),
    (1, 16, "0.1", 16_000),
    (1, 2, "0", 32_000),
]


def random_bonds(seed: int) -> dict[tuple[int, int], int]:
    rng = random.Random(seed)
    return {
        (site, site + stride * (1 if site // stride % SIDE < SIDE - 1 else 1 - SIDE)): rng.choice((1, -1))
        for site in range(SITES)
        for stride in (1, SIDE, SIDE**2)
    }


def annealer(bonds: dict[tuple[int, int], int], field: float, seed: int) -> Timer:
    """Times the sampling alone, over the same range of betas. Its energy has the other sign."""
    couplings = {bond: -coupling for bond, coupling in bonds.items()}
    model = dimod.BinaryQuadraticModel.from_ising(dict.fromkeys(range(SITES), -field), couplings)
    sampler = SimulatedAnnealingSampler()
    return timed(lambda: sampler.sample(model, num_reads=1, num_sweeps=ANNEALER_SWEEPS, beta_range=BETAS, seed=seed))


def tempering(bench: Bench, options: argparse.Namespace) -> Iterator[Table]:
    """Our time is the whole process, with its measurements, exchanges and digest."""
    bonds = random_bonds(bench.seed)
    file = bench.write("bonds.txt", "".join(f"{i} {j} {coupling}\n" for (i, j), coupling in bonds.items()))
    table = Table(f"Tempering a {SIDE}x{SIDE}x{SIDE} lattice on one thread")
    for samples, temperatures, field, sweeps in CASES:
        command: list[object] = [bench.programs / "ketseal", "temper", "--lattice", f"{SIDE}x{SIDE}x{SIDE}"]
        command += ["--betas", f"{BETAS[0]}:{BETAS[1]}:{temperatures}", "--field", field, "--sweeps", sweeps]
        command += ["--samples", samples, "--seed", bench.seed, "--device", options.device, "--threads", 1, "--json"]
        command += ["--couplings", file] if samples == 1 else []
        command += ["--instruction-set", "AVX2"] if options.avx2 else []
        seconds = bench.best({"ours": bench.process(command), "annealer": annealer(bonds, float(field), bench.seed)})
        require(-1.8 < bench.last_output()["mean_energy"][-1] < -1.65, "the coldest energy is not a spin glass's")
        ours = seconds["ours"] / (samples * temperatures * REPLICAS * SITES * sweeps)
        theirs = seconds["annealer"] / (SITES * ANNEALER_SWEEPS)
        row = {"ps a flip": ours * 1e12, "annealer, ps a flip": theirs * 1e12, "ratio": theirs / ours}
        table.add({"samples": samples, "temperatures": temperatures, "field": field, **row})
    yield table
