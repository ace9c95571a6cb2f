"""Samplers of noisy Clifford circuits, with the methods of Stim's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from ketseal import _core
from ketseal._core import Output, ShotPart
from ketseal._error import Error
from ketseal._options import PathLike
from ketseal._shots import Bits, Columns, Sampler, Signing, array_for, packed
from ketseal._stim_circuit import StimCircuit


class SamplerOptions(TypedDict, total=False):
    seed: int | None
    first_shot: int
    sweep: Iterable[int]
    device: str
    threads: int | None


class MeasurementSampler(Sampler):
    """Samples measurements, as `stim.CompiledMeasurementSampler` does. Each call goes on to new shots."""

    __module__ = "ketseal"

    def __init__(
        self,
        circuit: StimCircuit | PathLike,
        *,
        skip_reference_sample: bool = False,
        reference_sample: Bits | None = None,
        **options: Unpack[SamplerOptions],
    ) -> None:
        if skip_reference_sample and reference_sample is not None:
            raise Error("usage", "found both skip_reference_sample and reference_sample, expected at most one")
        super().__init__(circuit, **options)
        self._request.skip_reference = bool(skip_reference_sample) or reference_sample is not None
        self._reference = None if reference_sample is None else self._unpacked(np.asarray(reference_sample))

    def sample(self, shots: int, *, bit_packed: bool = False, **signing: Unpack[Signing]) -> Bits:
        """A row for each shot: a bool for each measurement, or else eight to a uint8, lowest bit first."""
        if signing.get("key") is not None:
            self._require_own_reference("signing")
        wanted = [Columns(ShotPart.all, 0, self.num_measurements)]
        (rows,) = self._arrays(shots, Output.measurements, wanted, bit_packed, signing)
        if self._reference is not None:
            rows ^= packed(self._reference, bit_packed)
        return rows

    def sample_bit_packed(self, shots: int) -> Bits:
        """Stim's older name for `sample(shots, bit_packed=True)`."""
        return self.sample(shots, bit_packed=True)

    def sample_write(
        self, shots: int, *, filepath: PathLike, format: str = "01", **signing: Unpack[Signing]
    ) -> Path | None:
        """Streams shots to a file in one of Stim's formats. Returns the certificate's path, if they are signed."""
        self._require_own_reference("sample_write")
        return self._write(shots, Output.measurements, signing, output=_core.shot_output(filepath, format))

    def _unpacked(self, reference: Bits) -> Bits:
        bits = self.num_measurements
        if reference.dtype == np.uint8 and reference.shape == ((bits + 7) // 8,):
            reference = np.unpackbits(reference, count=bits, bitorder="little").view(np.bool_)
        if reference.dtype != np.bool_ or reference.shape != (bits,):
            raise Error("usage", f"reference_sample: expected {bits} of bool, or as many bits packed in uint8")
        return reference.reshape(1, bits).copy()

    def _require_own_reference(self, purpose: str) -> None:
        if self._reference is not None:
            raise Error("usage", f"{purpose} needs a sampler that was compiled without reference_sample")


class DetectorSampler(Sampler):
    """Samples detectors and observables, as `stim.CompiledDetectorSampler` does. Each call goes on to new shots."""

    __module__ = "ketseal"

    @overload
    def sample(self, shots: int, *, separate_observables: Literal[True], **options: Any) -> tuple[Bits, Bits]: ...
    @overload
    def sample(self, shots: int, *, separate_observables: Literal[False] = False, **options: Any) -> Bits: ...
    @overload
    def sample(self, shots: int, *, separate_observables: bool, **options: Any) -> Bits | tuple[Bits, Bits]: ...

    def sample(  # type: ignore[misc]
        self,
        shots: int,
        *,
        prepend_observables: bool = False,
        append_observables: bool = False,
        separate_observables: bool = False,
        bit_packed: bool = False,
        dets_out: Bits | None = None,
        obs_out: Bits | None = None,
        **signing: Unpack[Signing],
    ) -> Bits | tuple[Bits, Bits]:
        """A row for each shot: a bool for each detector, or else eight to a uint8, lowest bit first.

        Args:
            prepend_observables, append_observables: Puts the observables before or after each row's detectors.
            separate_observables: Returns two arrays, the detectors and the observables.
            dets_out, obs_out: Arrays to fill, of just the shape and dtype that would be returned.
            signing: `key` and `cert`, and optionally `passphrase`, `conformance` and `force`.
        """
        if separate_observables and (prepend_observables or append_observables):
            raise Error("usage", "separate_observables excludes append_observables and prepend_observables")
        if prepend_observables:
            return self._prepended(shots, append_observables, bit_packed, dets_out, obs_out, signing)
        if append_observables:
            wanted = [Columns(ShotPart.all, 0, self.num_detectors + self.num_observables, dets_out)]
        else:
            wanted = [Columns(ShotPart.detectors, 0, self.num_detectors, dets_out)]
        if separate_observables or obs_out is not None:
            wanted.append(Columns(ShotPart.observables, self.num_detectors, self.num_observables, obs_out))
        output = Output.detectors_and_observables if append_observables or len(wanted) > 1 else Output.detectors
        arrays = self._arrays(shots, output, wanted, bit_packed, signing)
        return (arrays[0], arrays[1]) if separate_observables else arrays[0]

    def sample_bit_packed(
        self, shots: int, *, prepend_observables: bool = False, append_observables: bool = False
    ) -> Bits:
        """Stim's older name for `sample(shots, bit_packed=True)`."""
        return self.sample(
            shots, prepend_observables=prepend_observables, append_observables=append_observables, bit_packed=True
        )

    def sample_write(
        self,
        shots: int,
        *,
        filepath: PathLike,
        format: str = "01",
        obs_out_filepath: PathLike | None = None,
        obs_out_format: str = "01",
        prepend_observables: bool = False,
        append_observables: bool = False,
        **signing: Unpack[Signing],
    ) -> Path | None:
        """Streams shots to a file in one of Stim's formats. Returns the certificate's path, if they are signed."""
        places = sum(map(bool, (prepend_observables, append_observables, obs_out_filepath is not None)))
        if places > 1:
            raise Error("usage", "expected at most one of prepend_observables, append_observables and obs_out_filepath")
        return self._write(
            shots,
            Output.detectors_and_observables if places else Output.detectors,
            signing,
            output=_core.shot_output(filepath, format),
            observables_output=None
            if obs_out_filepath is None
            else _core.shot_output(obs_out_filepath, obs_out_format),
            observables_first=bool(prepend_observables),
        )

    def _prepended(
        self, shots: int, append: bool, bit_packed: bool, dets_out: Bits | None, obs_out: Bits | None, signing: Signing
    ) -> Bits:
        """No row of the engine's has this order, so NumPy joins the parts."""
        bits = self.num_detectors + self.num_observables * (2 if append else 1)
        for out, width in ((dets_out, bits), (obs_out, self.num_observables)):
            if out is not None:
                array_for(shots, width, bit_packed, out)  # A wrong one is refused before any shot is spent.
        detectors, observables = self.sample(shots, separate_observables=True, **signing)
        rows = packed(np.hstack([observables, detectors, *([observables] if append else [])]), bit_packed)
        if obs_out is not None:
            obs_out[...] = packed(observables, bit_packed)
        if dets_out is None:
            return rows
        dets_out[...] = rows
        return dets_out


def compile_sampler(
    circuit: StimCircuit | PathLike,
    *,
    skip_reference_sample: bool = False,
    reference_sample: Bits | None = None,
    **options: Unpack[SamplerOptions],
) -> MeasurementSampler:
    """Stands for `circuit.compile_sampler()`. The circuit and the options are those of `compile_detector_sampler`.

    Args:
        skip_reference_sample: Gives which measurements differ from a shot with no noise.
        reference_sample: A shot with no noise, which then need not be computed.
    """
    return MeasurementSampler(
        circuit, skip_reference_sample=skip_reference_sample, reference_sample=reference_sample, **options
    )


def compile_detector_sampler(circuit: StimCircuit | PathLike, **options: Unpack[SamplerOptions]) -> DetectorSampler:
    """Stands for `circuit.compile_detector_sampler()`.

    Args:
        circuit: A `stim.Circuit`, its text, or the path of a circuit or an op-log. A string of one line is a path
            if it ends in .stim or .oplog, or has no white space.
        seed: Fixes the shots. By default a new one is drawn, which the sampler records.
        first_shot: The number of the first shot, so that processes can split one run.
        sweep: The sweep bits that are 1.
        device: As for `run`; "auto" goes by the size of the first call. It changes no shot.
        threads: By default one for each processor. It changes no shot.
    """
    return DetectorSampler(circuit, **options)
