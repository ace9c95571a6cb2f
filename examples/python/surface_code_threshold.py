"""Draws the threshold of the rotated surface code under circuit noise: Ketseal samples, and PyMatching decodes.

One seed gives the same counts for any number of workers. Run it again with more --shots, and it adds new ones to
those in FOLDER/stats.csv. The decoding is not certified.
"""

import argparse
import os
from pathlib import Path

import sinter
import stim
from matplotlib.figure import Figure

import ketseal.sinter


def memory_task(distance: int, p: float) -> sinter.Task:
    circuit = stim.Circuit.generated(
        "surface_code:rotated_memory_z",
        distance=distance,
        rounds=distance,
        after_clifford_depolarization=p,
        before_round_data_depolarization=p,
        before_measure_flip_probability=p,
        after_reset_flip_probability=p,
    )
    return sinter.Task(circuit=circuit, json_metadata={"d": distance, "p": p})


def plot(stats: list[sinter.TaskStats], path: Path) -> None:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    sinter.plot_error_rate(
        ax=axes,
        stats=stats,
        x_func=lambda one: one.json_metadata["p"],
        group_func=lambda one: f"d = {one.json_metadata['d']}",
    )
    axes.set(xscale="log", yscale="log", title="Rotated surface-code memory")
    axes.set(xlabel="physical error rate", ylabel="logical error rate in d rounds")
    axes.grid(which="both", alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for stats.csv, its ledger and threshold.png")
    parser.add_argument("--distances", type=int, nargs="+", default=[3, 5, 7])
    parser.add_argument("--rates", type=float, nargs="+", default=[0.003, 0.004, 0.005, 0.006, 0.007, 0.008, 0.01])
    parser.add_argument("--shots", type=int, default=20_000, help="of each point")
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    # With max_errors, where a task stops would depend on the workers' timing.
    stats = ketseal.sinter.collect(
        tasks=[memory_task(distance, p) for distance in options.distances for p in options.rates],
        decoders=["pymatching"],
        max_shots=options.shots,
        num_workers=options.workers,
        seed=options.seed,
        save_resume_filepath=options.folder / "stats.csv",
    )
    for one in sorted(stats, key=lambda one: (one.json_metadata["d"], one.json_metadata["p"])):
        print(f"d = {one.json_metadata['d']}, p = {one.json_metadata['p']}: {one.errors} errors in {one.shots} shots")
    plot(stats, options.folder / "threshold.png")


# Each worker imports this file.
if __name__ == "__main__":
    main()
