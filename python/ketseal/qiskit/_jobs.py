"""What the three interfaces share: their options, and a job's seeds and folder."""

import itertools
import uuid
from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from qiskit.primitives import BasePrimitiveJob
from qiskit.providers import JobStatus, JobV1

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, filled, run_options
from ketseal.qiskit._circuits import Translation


class Settings(TypedDict, total=False):
    """With `key` and `folder`, each job is signed into a new folder below that one.

    The others are those of `ketseal.run` and `ketseal.compile`.
    """

    key: PathLike | None
    folder: PathLike | None
    passphrase: str | None
    conformance: PathLike | None
    device: str
    threads: int | None
    width: int | None
    tolerance: float | None
    max_trips: int | None


def check_settings(settings: Settings) -> None:
    for name, value in settings.items():
        if name == "noise_model" and value is not None:
            raise Error("usage", "found a noise model, and these circuits run without noise")
        if name != "noise_model" and name not in Settings.__annotations__:
            raise Error("usage", f"there is no option '{name}'")
    signing = {settings.get("key") is None, settings.get("folder") is None}
    if len(signing) > 1 or (settings.get("conformance") is not None and True in signing):
        raise Error("usage", "signing needs both key and folder")


class Calls:
    """Numbers the calls that share a seed, so that each has seeds of its own."""

    def __init__(self, seed: Any) -> None:
        self.seed: int | None = int(seed.integers(1 << 53)) if isinstance(seed, np.random.Generator) else seed
        self.count = 0

    def next(self) -> tuple[int, int]:
        self.count += 1
        return (_core.fresh_seed(), 0) if self.seed is None else (self.seed, self.count - 1)


class Batch:
    """The runs of one job, circuit by circuit."""

    def __init__(self, settings: Settings, calls: Calls) -> None:
        check_settings(settings)
        self.seed, self.call = calls.next()
        self.circuits = itertools.count()
        self.compile = filled(
            _core.CompileOptions(), **{name: settings.get(name) for name in ("width", "tolerance", "max_trips")}
        )
        self.run = run_options(settings.get("device", "auto"), settings.get("threads"), seed=self.seed)
        key, archive = settings.get("key"), settings.get("folder")
        self.folder = None if archive is None else _core.new_job_folder(archive)
        if key is not None and self.folder is not None:
            self.run.signing = _core.Signing(key, self.folder, settings.get("conformance"), settings.get("passphrase"))

    def sweep(
        self,
        circuit: Translation,
        points: NDArray[np.float64],
        observables_of_points: Sequence[Sequence[int]] = (),
        precision: float = 0,
        **request: object,
    ) -> list[_core.RunRecord]:
        place = _core.SweepPlace(self.call, next(self.circuits))
        options = filled(_core.SweepOptions(), compile=self.compile, run=self.run, place=place, precision=precision)
        filled(options.run, **request)
        return _core.sweep(circuit.builder, circuit.values(points), observables_of_points, options)

    def metadata(self) -> dict[str, Any]:
        return {"seed": self.seed, "call": self.call, "folder": self.folder}


def evidence_of(record: _core.RunRecord) -> dict[str, Any]:
    run = record.run
    return {
        "seed": run.seed,
        "state_digest": run.state_digest,
        "error_bound": record.error_bound,
        "certificate": run.certificate,
    }


class Job(JobV1, BasePrimitiveJob):
    """A job that has run. The call that makes it does the work, so that errors and Ctrl-C reach the caller."""

    _async = False

    def __init__(self, result: Any, backend: Any = None) -> None:
        super().__init__(backend, getattr(result, "job_id", None) or str(uuid.uuid4()))
        self._result = result

    def submit(self) -> None:
        """Does nothing."""

    def cancel(self) -> bool:
        return False

    def status(self) -> Any:
        return JobStatus.DONE

    def result(self, timeout: float | None = None) -> Any:
        return self._result
