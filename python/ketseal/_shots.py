"""What the two samplers of Stim circuits share: numbering the shots, and getting them into arrays and files."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, device_options, filled, overwrite, signing_of
from ketseal._stim_circuit import StimCircuit, stim_program

Bits = NDArray[Any]  # Of bool, or of uint8 if packed.


class Signing(TypedDict, total=False):
    """`key` signs the shots of one call, and writes CERT.cert.json, CERT.oplog and CERT.stim."""

    key: PathLike | None
    cert: PathLike | None
    passphrase: str | None
    conformance: PathLike | None
    force: bool


class Columns(NamedTuple):
    """Some neighbouring bits of each shot, and the caller's own array for them, if any."""

    part: _core.ShotPart
    first: int
    bits: int
    out: Bits | None = None


def signing_fields(
    *,
    key: PathLike | None = None,
    cert: PathLike | None = None,
    passphrase: str | None = None,
    conformance: PathLike | None = None,
    force: bool = False,
) -> dict[str, object]:
    return {"signing": signing_of(key, cert, conformance, passphrase, "cert"), "overwrite": overwrite(force)}


def packed(bits: Bits, bit_packed: bool) -> Bits:
    return np.packbits(bits, axis=1, bitorder="little") if bit_packed else bits


def array_for(shots: int, bits: int, bit_packed: bool, out: Bits | None) -> Bits:
    shape = (shots, (bits + 7) // 8 if bit_packed else bits)
    dtype = np.dtype(np.uint8 if bit_packed else np.bool_)
    if out is None:
        try:
            return np.empty(shape, dtype)
        except (MemoryError, ValueError):
            raise Error(
                "memory", f"{shots} shots of {shape[1]} bytes do not fit in memory; sample in batches"
            ) from None
    if not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype == dtype and out.flags.writeable):
        raise Error("usage", f"expected a writable output array of {dtype} with shape {shape}")
    return out


class Sampler:
    """A compiled circuit, and a place in the endless series of its shots.

    Attributes:
        seed: With a shot's number, it fixes the shot.
        next_shot: The number of the shot that comes next. A call that fails leaves it as it was.
        num_measurements, num_detectors, num_observables: Of the circuit.
    """

    def __init__(
        self,
        circuit: StimCircuit | PathLike,
        *,
        seed: int | None = None,
        first_shot: int = 0,
        sweep: Iterable[int] = (),
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self._device = device_options(device, threads)
        self._request = filled(_core.Request(), sweep=sorted(set(sweep)))
        checked = filled(_core.SampleOptions(), seed=seed, first_shot=first_shot)
        self.seed: int = _core.fresh_seed() if checked.seed is None else checked.seed
        self.next_shot: int = checked.first_shot
        self._program = stim_program(circuit)
        self.num_measurements, self.num_detectors, self.num_observables = self._program.bits()
        self._engines: dict[_core.Output, _core.ShotSampler] = {}
        self._lock = threading.Lock()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes the op-log. Only with `force` does it replace another file."""
        self._program.save(path, overwrite(force))

    def __repr__(self) -> str:
        return f"<ketseal.{type(self).__name__}: seed {self.seed}, next shot {self.next_shot}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise Error("usage", "a copy of a sampler would repeat its shots; compile one with another first_shot or seed")

    @contextmanager
    def _next_shots(self, shots: int, output: _core.Output, /, **fields: object) -> Iterator[_core.SampleOptions]:
        if shots is None:
            raise Error("usage", "shots: found None, expected a number")
        with self._lock:
            self._request.output = output
            options = _core.SampleOptions()
            filled(options, request=self._request, device=self._device, seed=self.seed, first_shot=self.next_shot)
            filled(options, shots=shots, **fields)
            yield options
            self.next_shot += options.shots

    def _write(self, shots: int, output: _core.Output, signing: Signing, /, **fields: object) -> Path | None:
        with self._next_shots(shots, output, **signing_fields(**signing), **fields) as options:
            return _core.write_shots(self._program, options)

    def _arrays(
        self, shots: int, output: _core.Output, wanted: Sequence[Columns], bit_packed: bool, signing: Signing
    ) -> list[Bits]:
        with self._next_shots(shots, output, **signing_fields(**signing)) as options:
            arrays = [array_for(options.shots, one.bits, bit_packed, one.out) for one in wanted]
            fill = self._fill if options.signing is None else self._fill_signed
            fill(options, wanted, arrays, bit_packed)
            return arrays

    def _fill(
        self, options: _core.SampleOptions, wanted: Sequence[Columns], arrays: Sequence[Bits], bit_packed: bool
    ) -> None:
        which = options.request.output
        if which not in self._engines:
            self._engines[which] = _core.open_sampler(self._program, options)
        gapless = [array if array.flags.c_contiguous else np.empty(array.shape, array.dtype) for array in arrays]
        tables = [
            (array.view(np.uint8), one.part, bool(bit_packed)) for array, one in zip(gapless, wanted, strict=True)
        ]
        self._engines[which].fill(self.seed, options.first_shot, options.shots, tables)
        for array, source in zip(arrays, gapless, strict=True):
            if source is not array:
                array[...] = source

    def _fill_signed(
        self, options: _core.SampleOptions, wanted: Sequence[Columns], arrays: Sequence[Bits], bit_packed: bool
    ) -> None:
        """The arrays come from the very bytes that were hashed, a few megabytes at a time."""
        rows = _core.signed_rows(self._program, options)
        rows = rows.reshape(options.shots, rows.size // options.shots)
        step = 1 + 2**19 // (1 + rows.shape[1])
        for start in range(0, len(rows), step):
            bits = np.unpackbits(rows[start : start + step], axis=1, bitorder="little")
            for array, one in zip(arrays, wanted, strict=True):
                array[start : start + step] = packed(bits[:, one.first : one.first + one.bits], bit_packed)
