"""Runs sinter's workers and decoders on Ketseal's shots. Decoding is not certified.

`collect` stands for `sinter.collect`. `Sampler` is for sinter's own `custom_decoders`, and `samplers` for its command:

    sinter collect --decoders ketseal-pymatching --custom_decoders_module_function ketseal.sinter:samplers ...
"""

import fcntl
import hashlib
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import sinter

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, device_options, filled
from ketseal._samplers import DetectorSampler
from ketseal._shots import Bits

__all__ = ["Sampler", "collect", "samplers", "task_seed"]


def task_seed(seed: int, strong_id: str) -> int:
    """The seed of one task's shots, so that tasks are independent of each other."""
    return int.from_bytes(hashlib.sha256(f"{seed} {strong_id}".encode()).digest()[:8], "little")


def _seed_key(seed: int) -> str:
    """The custom count by which statistics say how many of their shots came from a seed."""
    return f"shots_of_seed={seed}"


class _Ledger:
    """How many shots of a task have been handed out, in a file that all workers and later runs share.

    sinter tells a worker how many shots to take, but neither which ones nor how many were taken before.
    """

    def __init__(self, folder: Path, seed: int, strong_id: str) -> None:
        self.path = folder / f"{seed}-{strong_id}"

    def claim(self, shots: int) -> int:
        """Gives the number of the first. The claim comes before the work, so a killed run loses shots, at worst."""
        with self._locked() as file:
            text = file.read()
            if text and not text.rstrip().isdigit():
                raise Error("input", f"{self.path} is damaged: expected a number of shots")
            first = int(text or 0)
            file.seek(0)
            file.write(b"%d\n" % (first + shots))
            return first

    @contextmanager
    def _locked(self) -> Iterator[BinaryIO]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield file
        except OSError as error:
            raise Error("file", f"cannot keep the ledger {self.path}: {error.strerror}") from None


class Sampler(sinter.Sampler):
    """Samples with Ketseal and then decodes.

    Args:
        decoder: The name of one of sinter's, or a `sinter.Decoder` that has `compile_decoder_for_dem`.
        seed: Fixes the shots of each task. With none, each worker draws a new seed for each task.
        ledger: Needed with a seed: a folder that records which shots are spent. Keep it as long as the statistics.
        count_detection_events, count_observable_error_combos: As sinter's, which it refuses for a custom sampler.
        device, threads: Of each worker.
    """

    def __init__(
        self,
        decoder: str | sinter.Decoder = "pymatching",
        *,
        seed: int | None = None,
        ledger: PathLike | None = None,
        count_detection_events: bool = False,
        count_observable_error_combos: bool = False,
        device: str = "cpu",
        threads: int | None = 1,
    ) -> None:
        self.decoder = sinter.BUILT_IN_DECODERS.get(decoder) if isinstance(decoder, str) else decoder
        if not hasattr(self.decoder, "compile_decoder_for_dem"):
            names = ", ".join(sinter.BUILT_IN_DECODERS)
            raise Error("usage", f"found the decoder {decoder!r}, expected a sinter.Decoder or one of {names}")
        if (seed is None) != (ledger is None):
            raise Error("usage", "seed and ledger go together, so that workers and resumed runs never share a shot")
        device_options(device, threads)  # Faults show here, and not in a worker.
        self.seed = filled(_core.SampleOptions(), seed=seed).seed
        self.ledger = None if ledger is None else Path(ledger).absolute()
        self.count_detection_events = count_detection_events
        self.count_observable_error_combos = count_observable_error_combos
        self.device, self.threads = device, threads

    def compiled_sampler_for_task(self, task: sinter.Task) -> sinter.CompiledSampler:
        return _CompiledSampler(self, task)


class _CompiledSampler(sinter.CompiledSampler):
    def __init__(self, options: Sampler, task: sinter.Task) -> None:
        self.options, self.task = options, task
        try:
            self.decoder = options.decoder.compile_decoder_for_dem(dem=task.detector_error_model)
        except NotImplementedError:
            name = type(options.decoder).__name__
            raise Error("usage", f"{name} decodes only through files; it needs compile_decoder_for_dem") from None
        seed, self.ledger = None, None
        if options.seed is not None and options.ledger is not None:
            seed = task_seed(options.seed, task.strong_id())
            self.ledger = _Ledger(options.ledger, options.seed, task.strong_id())
        self.sampler = DetectorSampler(task.circuit, seed=seed, device=options.device, threads=options.threads)

    def sample(self, suggested_shots: int) -> sinter.AnonTaskStats:
        # Just the shots that are asked for, so that all workers together take the first `max_shots`.
        start, shots, counts = time.monotonic(), suggested_shots, Counter[str]()
        if self.ledger is not None and self.options.seed is not None:
            self.sampler.next_shot = self.ledger.claim(shots)
            counts[_seed_key(self.options.seed)] = shots
        detectors, flips = self.sampler.sample(shots, separate_observables=True, bit_packed=True)
        if self.options.count_detection_events:
            counts["detectors_checked"] = shots * self.sampler.num_detectors
            counts["detection_events"] = int(np.bitwise_count(detectors).sum())
        mistakes = self._mistakes(detectors, flips)
        wrong = mistakes[mistakes.any(axis=1)]
        if self.options.count_observable_error_combos:
            for row in np.unpackbits(wrong, axis=1, count=self.sampler.num_observables, bitorder="little"):
                counts["obs_mistake_mask=" + "".join("E" if bit else "_" for bit in row)] += 1
        return sinter.AnonTaskStats(
            shots=shots,
            errors=len(wrong),
            discards=shots - len(mistakes),
            seconds=time.monotonic() - start,
            custom_counts=counts,
        )

    def _mistakes(self, detectors: Bits, flips: Bits) -> Bits:
        """For each shot that is not discarded, the observables that the decoder gets wrong."""
        if self.task.postselection_mask is not None:
            kept = ~(detectors & self.task.postselection_mask).any(axis=1)
            detectors, flips = detectors[kept], flips[kept]
        predicted = self.decoder.decode_shots_bit_packed(bit_packed_detection_event_data=detectors)
        shots, width = flips.shape
        if getattr(predicted, "dtype", None) != np.uint8 or predicted.shape not in (flips.shape, (shots, width + 1)):
            raise Error("usage", f"expected the decoder to give uint8 of shape {flips.shape}, or with one more column")
        mistakes: Bits = predicted[:, :width] ^ flips
        discarded = predicted[:, width:].any(axis=1)  # By that column a decoder gives up.
        if self.task.postselected_observables_mask is not None:
            discarded |= (mistakes & self.task.postselected_observables_mask).any(axis=1)
        return mistakes[~discarded] if discarded.any() else mistakes


def samplers() -> dict[str, Sampler]:
    """Each of sinter's decoders on unseeded shots, under names such as "ketseal-pymatching"."""
    return {f"ketseal-{name}": Sampler(name) for name in sinter.BUILT_IN_DECODERS}


def _require_ledger(folder: Path, seed: int, files: list[PathLike]) -> None:
    for stats in sinter.read_stats_from_csv_files(*files):
        spent = stats.custom_counts[_seed_key(seed)]
        if spent and _Ledger(folder, seed, stats.strong_id).claim(0) < spent:
            message = f"the saved statistics hold {spent} shots of seed {seed} that its ledger does not record"
            raise Error("usage", f"{message}, and they would be repeated; restore the ledger, or use another seed")


def collect(
    *,
    tasks: Iterable[sinter.Task],
    seed: int | None = None,
    ledger: PathLike | None = None,
    save_resume_filepath: PathLike | None = None,
    existing_data_filepaths: Iterable[PathLike] = (),
    custom_decoders: Mapping[str, sinter.Decoder] | None = None,
    count_detection_events: bool = False,
    count_observable_error_combos: bool = False,
    device: str = "cpu",
    threads: int | None = 1,
    **options: Any,
) -> list[sinter.TaskStats]:
    """Stands for `sinter.collect`, and takes its options. Every decoder keeps its name and gets Ketseal's shots.

    With a seed and no `max_errors`, the counts are the same for any number of workers. The ledger is by default
    beside `save_resume_filepath`, with ".ledger" added to the name; with no such file it lasts for this call.
    """
    tasks, existing = list(tasks), list(existing_data_filepaths)
    named = options.get("decoders") or []
    options["decoders"] = ([named] if isinstance(named, str) else list(named)) or None
    names = {task.decoder for task in tasks if task.decoder is not None} | set(options["decoders"] or ())
    with tempfile.TemporaryDirectory(prefix="ketseal-") as scratch:
        if seed is not None and ledger is None:
            ledger = scratch if save_resume_filepath is None else f"{os.fspath(save_resume_filepath)}.ledger"
        ours = {
            name: Sampler(
                (custom_decoders or {}).get(name, name),
                seed=seed,
                ledger=ledger,
                count_detection_events=count_detection_events,
                count_observable_error_combos=count_observable_error_combos,
                device=device,
                threads=threads,
            )
            for name in names
        }
        if seed is not None and ledger is not None:
            resumed = [save_resume_filepath] if save_resume_filepath and Path(save_resume_filepath).exists() else []
            _require_ledger(Path(ledger), seed, [*existing, *resumed])
        stats: list[sinter.TaskStats] = sinter.collect(
            tasks=tasks,
            custom_decoders=ours,
            save_resume_filepath=save_resume_filepath,
            existing_data_filepaths=existing,
            **options,
        )
        return stats
