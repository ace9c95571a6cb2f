"""Plots the Binder ratios of the cubic Edwards-Anderson model for L = 4, 6 and 8, and says where they cross.

The transition is near T = 1.1. Below it the curves stay close together, so a crossing is known far less well than
any one ratio. The intervals are statistical, and leave out the shift that comes from such small lattices.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import ketseal

Floats = NDArray[np.float64]

SWEEPS = {4: 2000, 6: 4000, 8: 10_000}
BETAS = np.linspace(0.6, 1.09, 8).round(2)
GROUPS, RESAMPLES = 32, 2000


def binder_ratios(side: int, samples: int, seed: int) -> tuple[Floats, Floats]:
    """The ratio at each beta, and the same for bootstrap resamples.

    A sample's temperatures are correlated, which error bars do not show. So whole groups of samples are resampled.
    """
    size = samples // GROUPS
    study = [
        ketseal.temper(
            (side, side, side), betas=BETAS, sweeps=SWEEPS[side], period=10, seed=seed, samples=size, first_sample=first
        )
        for first in range(0, samples, size)
    ]
    for part in study:
        for doubt in part.doubts:
            print(f"L = {side}, from sample {part.first_sample}, DOUBTFUL: {doubt}")
    shares = np.random.default_rng(seed).multinomial(GROUPS, np.full(GROUPS, 1 / GROUPS), RESAMPLES) / GROUPS
    weights = np.vstack([np.full(GROUPS, 1 / GROUPS), shares])
    q2, q4 = weights @ [part.overlap2 for part in study], weights @ [part.overlap4 for part in study]
    ratios = (3 - q4 / q2**2) / 2
    return ratios[0], ratios[1:]


def crossing(gap: Floats) -> float:
    """The highest temperature at which the smaller lattice's lead is gone, or 0 if it lasts to the coldest."""
    if (gap > 0).all():
        return 0.0
    after = int(np.argmax(gap <= 0))
    pair = [after, max(after - 1, 0)]
    return 1 / float(np.interp(0, gap[pair], BETAS[pair]))


def shown(temperature: float) -> str:
    return f"{temperature:.2f}" if temperature else f"below {1 / BETAS[-1]:.2f}"


def plot(ratios: dict[int, Floats], errors: dict[int, Floats], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    whole, close = figure.subplots(1, 2)
    for side in SWEEPS:
        whole.errorbar(1 / BETAS, ratios[side], errors[side], marker=".", label=f"L = {side}")
        close.errorbar(1 / BETAS, ratios[side] - ratios[6], errors[side], marker=".")
    whole.set(xlabel="T", ylabel="Binder ratio", title="Cubic Edwards-Anderson model")
    close.set(xlabel="T", ylabel="difference from L = 6", xlim=(0.9, 1.4), ylim=(-0.03, 0.03), title="Near T = 1.1")
    close.axvline(1.1, color="grey", linestyle=":")
    whole.legend()
    figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path, help="the picture to write, such as binder.png")
    parser.add_argument("--samples", type=int, default=16384, help="of each lattice: a multiple of 1024")
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    # Each 32 samples share their random numbers, and must stay in one group.
    if options.samples <= 0 or options.samples % (32 * GROUPS):
        parser.error(f"--samples must be a multiple of {32 * GROUPS}")

    ratios, resampled = {}, {}
    for side in SWEEPS:
        ratios[side], resampled[side] = binder_ratios(side, options.samples, options.seed + side)
    errors = {side: resampled[side].std(axis=0) for side in SWEEPS}

    print("T    ", *(f"L = {side:<12}" for side in SWEEPS))
    for k, beta in enumerate(BETAS):
        print(f"{1 / beta:.3f}", *(f"{ratios[side][k]:.4f} +- {errors[side][k]:.4f}" for side in SWEEPS))
    for small, large in itertools.combinations(SWEEPS, 2):
        best = crossing(ratios[small] - ratios[large])
        others = [crossing(gap) for gap in resampled[small] - resampled[large]]
        low, high = np.quantile(others, [0.025, 0.975], method="nearest")
        print(f"L = {small} and {large} cross at T = {shown(best)}; 95% interval: {shown(low)} to {shown(high)}")
    plot(ratios, errors, options.plot)


if __name__ == "__main__":
    main()
