import heapq
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ketseal import _core

CHARTED_OUTCOMES = 32


@dataclass(frozen=True)
class Device:
    """Where a run can take place. `id` is what the option `device` takes."""

    id: str
    name: str
    type: str
    driver: str
    variant: str
    implementation_id: str = field(repr=False)
    build_id: str = field(repr=False)


def device_of(info: _core.DeviceInfo) -> Device:
    it = info.implementation
    return Device(info.id, it.device, it.device_type, it.driver, it.variant, it.implementation_id, it.build_id)


@dataclass(frozen=True)
class Expectation:
    """An observable's value, which is proven to lie within `bound` of the ideal one.

    For a dynamic circuit it is a mean over shots, and the bound leaves out its `standard_error`.
    """

    value: float
    bound: float
    standard_error: float | None
    observable: str = field(repr=False)

    def __float__(self) -> float:
        return self.value


class Result:
    """What a run gave. Keys have the highest bit first, and a space between registers.

    Attributes:
        state_digest: Of the state before the final measurements. It is the same on every device.
        error_bound: A proven bound on that state's distance from the ideal one.
        seed: What repeats the run; None if no result depends on it.
        certificate: The path of the certificate, if the run was signed.
    """

    __module__ = "ketseal"

    def __init__(self, record: _core.RunRecord) -> None:
        self._record = record
        self._run = run = record.run
        self.state_digest: str = run.state_digest
        self.error_bound: float = record.error_bound
        self.width: int = record.width
        self.shots: int = run.shots
        self.seed: int | None = run.seed
        self.certificate: Path | None = run.certificate

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each outcome came."""
        return dict(zip(self._record.count_keys(), self._run.counts, strict=True))

    @cached_property
    def memory(self) -> list[str]:
        """The outcome of each shot, in order, if that was asked for."""
        return self._record.memory_keys()

    @cached_property
    def likely(self) -> dict[str, float]:
        """The most likely outcomes with their probabilities, the likeliest first."""
        return dict(zip(self._record.likely_keys(), self._run.probabilities, strict=True))

    @cached_property
    def amplitudes(self) -> dict[int, complex]:
        """Those that were asked for, by index."""
        return dict(zip(map(int, self._run.indices), self._run.amplitudes, strict=True))

    @cached_property
    def expectations(self) -> list[Expectation]:
        """One for each observable."""
        pairs = zip(self._run.expectations, self._run.observables, strict=True)
        return [Expectation(one.value, one.bound, one.standard_error, str(observable)) for one, observable in pairs]

    @cached_property
    def device(self) -> Device:
        """The device that ran."""
        return device_of(self._run.device)

    def __getstate__(self) -> dict[str, object]:
        """Plain values alone, so that a result can pass between processes."""
        return {name: getattr(self, name) for name in dir(self) if not name.startswith("_")}

    def _summary(self) -> str:
        shots = f"{self.shots} shots with seed {self.seed}, " if self.shots else ""
        return f"{shots}state digest {self.state_digest[:16]}..., error bound {_core.format_bound(self.error_bound)}"

    def __repr__(self) -> str:
        return f"<ketseal.Result: {self._summary()}>"

    def _repr_html_(self) -> str:
        """A histogram of the counts, or else of the likely outcomes."""
        sizes = self.counts or self.likely
        charted = sorted(heapq.nlargest(CHARTED_OUTCOMES, sizes, key=sizes.__getitem__))
        largest = max(sizes.values(), default=1)
        rows = [
            f"<tr><td><code>{key}</code></td><td>{sizes[key]:{'d' if self.counts else '.4g'}}</td>"
            f'<td><div style="background:#4878b0;height:1em;width:{20 * sizes[key] / largest:.2f}em"></div></td></tr>'
            for key in charted
        ]
        if len(sizes) > len(charted):
            rows.append(f'<tr><td colspan="3">and {len(sizes) - len(charted)} rarer outcomes</td></tr>')
        for one in self.expectations:
            name = one.observable if len(one.observable) <= 60 else one.observable[:57] + "..."
            rows.append(f'<tr><td><code>{name}</code></td><td colspan="2">{one.value:.9g}</td></tr>')
        return f"<p>{self._summary()}</p><table>{''.join(rows)}</table>"
