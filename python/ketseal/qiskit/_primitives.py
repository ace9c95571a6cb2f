import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray
from qiskit.primitives import (
    BaseEstimatorV2,
    BaseSamplerV2,
    BitArray,
    DataBin,
    PrimitiveResult,
    PubResult,
    SamplerPubResult,
)
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.primitives.containers.sampler_pub import SamplerPub

from ketseal import _core
from ketseal.qiskit._circuits import Translation
from ketseal.qiskit._jobs import Batch, Calls, Job, Settings, check_settings, evidence_of
from ketseal.qiskit._observables import pauli_sum


def points_of(pub: Any, circuit: Translation) -> NDArray[np.float64]:
    values = pub.parameter_values
    return np.reshape(values.as_array(circuit.parameters), (values.size, len(circuit.parameters)))


def metadata_of(pub: Any, records: Sequence[_core.RunRecord]) -> dict[str, Any]:
    """Each run's evidence, in the shape of the parameter values."""
    runs = np.array([evidence_of(record) for record in records], dtype=object).reshape(pub.parameter_values.shape)
    return {"circuit_metadata": pub.circuit.metadata, "runs": runs.tolist()}


class Sampler(BaseSamplerV2):
    """Qiskit's sampler, with reproducible shots. It takes any circuit as it is, with no transpiling.

    Args:
        default_shots: For pubs and calls that give none.
        seed: Each call, pub and parameter set derives a seed of its own from this one.
        settings: `key` and `folder` to sign each job; `device`, `threads`, `width`, `tolerance` and others.
    """

    def __init__(
        self, *, default_shots: int = 1024, seed: int | np.random.Generator | None = None, **settings: Unpack[Settings]
    ) -> None:
        check_settings(settings)
        self.default_shots, self._calls, self._settings = default_shots, Calls(seed), settings

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> Job:
        """Samples each pub, and returns when all are done."""
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        if any(not pub.circuit.cregs for pub in coerced):
            warnings.warn("a circuit has no classical registers, so its result is empty", stacklevel=2)
        circuits = [Translation(pub.circuit) for pub in coerced]
        batch = Batch(self._settings, self._calls)
        results = [self._sample(pub, circuit, batch) for pub, circuit in zip(coerced, circuits, strict=True)]
        return Job(PrimitiveResult(results, metadata={"version": 2, **batch.metadata()}))

    @staticmethod
    def _sample(pub: Any, circuit: Translation, batch: Batch) -> Any:
        records = batch.sweep(circuit, points_of(pub, circuit), shots=pub.shots, memory=True)
        arrays = {}
        for register in pub.circuit.cregs:
            bits = [pub.circuit.find_bit(clbit).index for clbit in register]
            packed = np.array([record.pack_shots(bits) for record in records], dtype=np.uint8)
            arrays[register.name] = BitArray(packed.reshape(*pub.shape, pub.shots, (len(bits) + 7) // 8), len(bits))
        return SamplerPubResult(DataBin(**arrays, shape=pub.shape), {"shots": pub.shots, **metadata_of(pub, records)})


class Estimator(BaseEstimatorV2):
    """Qiskit's estimator. Beside `evs` and `stds`, its results have `bounds`, which are proven.

    Values come from the state itself, with no sampling and no added noise, so `stds` is 0. Only a dynamic circuit
    is averaged over shots: as many as the precision needs, or 1024 if that is 0. Its `bounds` leave out the
    sampling error, which `stds` estimates.

    A bound is for the observable as Qiskit coerces it in a pub, which drops terms below 1e-8.

    Args:
        default_precision: For pubs and calls that give none.
        seed, settings: As for `Sampler`.
    """

    def __init__(
        self,
        *,
        default_precision: float = 0.0,
        seed: int | np.random.Generator | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        check_settings(settings)
        self.default_precision, self._calls, self._settings = default_precision, Calls(seed), settings

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> Job:
        """Estimates each pub, and returns when all are done."""
        coerced = [EstimatorPub.coerce(pub, self.default_precision if precision is None else precision) for pub in pubs]
        circuits = [Translation(pub.circuit) for pub in coerced]
        batch = Batch(self._settings, self._calls)
        results = [self._estimate(pub, circuit, batch) for pub, circuit in zip(coerced, circuits, strict=True)]
        return Job(PrimitiveResult(results, metadata={"version": 2, **batch.metadata()}))

    @staticmethod
    def _estimate(pub: Any, circuit: Translation, batch: Batch) -> Any:
        """Runs each parameter set once, for all the observables that broadcasting pairs it with."""

        def numbered(array: Any) -> list[int]:
            return list(np.broadcast_to(np.arange(array.size).reshape(array.shape), pub.shape).ravel().tolist())

        observables = [pauli_sum([one]) for one in pub.observables.sparse_observables_array().flat]
        wanted: list[list[int]] = [[] for _ in range(pub.parameter_values.size)]
        places = []
        for point, observable in zip(numbered(pub.parameter_values), numbered(pub.observables), strict=True):
            places.append((point, len(wanted[point])))
            wanted[point].append(observable)
        records = batch.sweep(circuit, points_of(pub, circuit), wanted, pub.precision, observables=observables)

        found = [record.run.expectations for record in records]
        estimates = [found[point][place] for point, place in places]
        data = DataBin(
            evs=np.reshape([one.value for one in estimates], pub.shape),
            stds=np.reshape([one.standard_error or 0.0 for one in estimates], pub.shape),
            bounds=np.reshape([one.bound for one in estimates], pub.shape),
            shape=pub.shape,
        )
        return PubResult(data, {"target_precision": pub.precision, **metadata_of(pub, records)})
