"""What several test files share."""

import math

import numpy as np


def state_of(ketseal, file, *options):
    """The whole state in source order, and the run's JSON."""
    result = ketseal.json("run", file, "--state", "state.npy", "--force", *options)
    return np.load(ketseal.folder / "state.npy"), result


def counts_of(ketseal, file, shots=4000, *options):
    return ketseal.json("run", file, "--shots", shots, "--seed", 1, *options)["counts"]


def assert_sampled_from(counts, probabilities):
    """Each count is within six standard deviations, by its likelihood ratio, and no outcome is impossible."""
    shots = sum(counts.values())
    for key in counts.keys() | probabilities.keys():
        seen, due = counts.get(key, 0), shots * probabilities.get(key, 0)
        cells = ((seen, due), (shots - seen, shots - due))
        surprise = sum(2 * found * math.log(found / max(mean, 1e-300)) for found, mean in cells if found)
        assert surprise <= 36, f"{key!r} came {seen} times in {shots}, expected about {due:.1f}: {counts}"
