"""Parallel tempering of Edwards-Anderson spin glasses."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, device_options, filled, overwrite, signing_of
from ketseal._result import Device, device_of

Column = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Tempering:
    """What `temper` gave, under the names that the command's JSON has.

    A column has a value for each of `betas`: an average per spin, its standard error, or NaN if the run gives none.

    Attributes:
        min_energy, min_sample, min_spins: The lowest energy of a whole lattice, its sample, and 1 or -1 for each site.
        doubts: What speaks against equilibrium. Having none is a good sign, and no proof.
        sums: The exact integers behind the averages. Those of the parts of a study add up to those of the whole.
    """

    __module__ = "ketseal"

    betas: Column
    mean_energy: Column
    mean_energy_error: Column
    specific_heat: Column
    specific_heat_error: Column
    magnetisation: Column
    magnetisation_error: Column
    abs_magnetisation: Column
    abs_magnetisation_error: Column
    overlap: Column
    overlap_error: Column
    overlap2: Column
    overlap2_error: Column
    overlap4: Column
    overlap4_error: Column
    binder: Column
    binder_error: Column
    exchange_rate: Column
    drift: Column
    min_energy: float
    min_sample: int
    min_spins: NDArray[np.int8]
    round_trips: int
    doubts: list[str]
    sums: dict[str, list[int]]
    state_digest: str
    seed: int
    first_sample: int
    samples: int
    lattice: tuple[int, ...]
    field: Fraction
    sweeps: int
    warmup: int
    period: int
    measured_rounds: int
    device: Device
    certificate: Path | None

    @property
    def equilibrated(self) -> bool:
        """Whether there are no doubts."""
        return not self.doubts

    def __repr__(self) -> str:
        run = f"{'x'.join(map(str, self.lattice))}, {len(self.betas)} betas, {self.samples} samples, seed {self.seed}"
        return f"<ketseal.Tempering: {run}, lowest energy {self.min_energy:g}{', DOUBTFUL' if self.doubts else ''}>"


def numbers_in(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise Error("usage", f"{name}: expected an array of real numbers") from None


def bonds_of(couplings: NDArray[np.float64]) -> NDArray[np.float64]:
    """From couplings[axis, x, y, z] to rows i, j, J."""
    if len(wrong := np.argwhere(np.abs(couplings) != 1)):
        raise Error("input", f"couplings{wrong[0].tolist()}: expected 1 or -1, found {couplings[*wrong[0]]:g}")
    sites = np.arange(couplings[0].size).reshape(couplings[0].shape, order="F")
    bonds = [np.stack([sites, np.roll(sites, -1, axis), signs], axis=-1) for axis, signs in enumerate(couplings)]
    return np.reshape(bonds, (-1, 3))


def source_of(couplings: PathLike | ArrayLike, sides: Sequence[int]) -> _core.Source:
    """An array becomes a file's text, so that one reader checks both. Its row k is line k + 1."""
    if isinstance(couplings, str | os.PathLike):
        return _core.load_couplings(couplings)
    array, by_axis = numbers_in("couplings", couplings), (len(sides), *sides)
    if array.shape == by_axis:
        array = bonds_of(array)
    if array.shape[1:] != (3,):
        raise Error("usage", f"couplings: found the shape {array.shape}, expected {by_axis} or rows of i, j and J")
    pieces = np.array_split(array, 1 + len(array) // 2**16)
    text = "".join("%.17g %.17g %.17g\n" * len(piece) % tuple(piece.ravel().tolist()) for piece in pieces)
    return _core.Source("<couplings>", text)


def compile_model(
    lattice: str | Sequence[int] | None,
    betas: str | ArrayLike | None,
    couplings: PathLike | ArrayLike | None,
    field: object,
    **fields: int | None,
) -> _core.TemperOplog:
    if lattice is None or betas is None or fields["sweeps"] is None:
        raise Error("usage", "temper needs lattice, betas and sweeps, or else an op-log")
    sides = lattice if isinstance(lattice, str) else "x".join(map(str, np.ravel(lattice)))
    model = filled(
        _core.Model(),
        lattice=_core.parse_lattice(sides),
        betas=_core.parse_betas(betas)
        if isinstance(betas, str)
        else np.atleast_1d(numbers_in("betas", betas)).tolist(),
        field=None if field is None else _core.parse_field(str(field)),
        **fields,
    )
    if couplings is not None:
        model.couplings = source_of(couplings, model.lattice.sides)
    return _core.compile_model(model)


def tempering_of(log: _core.TemperOplog, options: _core.TemperOptions, run: _core.TemperRun) -> Tempering:
    down = np.frombuffer(run.lowest_spins.encode(), np.uint8) == ord("-")
    return Tempering(
        **{name: np.array(values) for name, values in run.columns().items()},
        min_energy=run.lowest_energy,
        min_sample=run.lowest_sample,
        min_spins=np.where(down, -1, 1).astype(np.int8),
        round_trips=run.round_trips,
        doubts=run.doubts,
        sums={name: list(map(int, digits)) for name, digits in run.sums().items()},
        state_digest=run.state_digest,
        seed=run.seed,
        first_sample=options.first_sample,
        samples=options.samples,
        lattice=tuple(log.lattice.sides),
        field=Fraction(log.field.numerator, log.field.denominator),
        sweeps=log.schedule.sweeps,
        warmup=log.schedule.warmup,
        period=log.schedule.period,
        measured_rounds=log.schedule.measured_rounds,
        device=device_of(run.device),
        certificate=run.certificate,
    )


def temper(
    lattice: str | Sequence[int] | None = None,
    *,
    betas: str | ArrayLike | None = None,
    sweeps: int | None = None,
    couplings: PathLike | ArrayLike | None = None,
    disorder_seed: int | None = None,
    field: float | Fraction | str | None = None,
    warmup: int | None = None,
    period: int | None = None,
    oplog: PathLike | None = None,
    samples: int = 1,
    first_sample: int = 0,
    seed: int | None = None,
    csv: PathLike | None = None,
    key: PathLike | None = None,
    out: PathLike | None = None,
    passphrase: str | None = None,
    conformance: PathLike | None = None,
    force: bool = False,
    checkpoint: PathLike | None = None,
    checkpoint_every: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Tempering:
    """Tempers an Ising spin glass on a periodic lattice, and signs the run if given a key.

    Args:
        lattice: Two or three even sides, such as (8, 8, 8) or "8x8x8".
        betas: Rising inverse temperatures, or "FIRST:LAST:COUNT" for even steps.
        sweeps: Of each replica, warm-up included.
        couplings: A file, an array with a row i, j, J for each bond, or an array in which [axis, x, y, z] is the
            bond from that site to the next along the axis. By default each sample draws its own.
        disorder_seed: For those draws; by default `seed`.
        field: A decimal or a fraction; 0 by default.
        warmup: Sweeps that are left out of the averages; half of them by default.
        period: Sweeps between measurements and exchanges; 5 by default.
        oplog: That of an earlier run, in place of all the above.
        samples, first_sample: Which disorder samples to run, so that machines can split a study.
        seed: Fixes the run. By default it is the checkpoint's, or else a new one, which the result records.
        csv: Also writes the averages to this file.
        key, out: Signs with this private key, and writes OUT.cert.json and OUT.oplog.
        passphrase, conformance, force, device, threads: As for `run`.
        checkpoint: A folder in which to save at intervals and on Ctrl-C. The same call resumes from it.
        checkpoint_every: Whole seconds between saves; 600 by default.
    """
    if checkpoint == "" or (checkpoint is None and checkpoint_every is not None):
        raise Error("usage", "saving checkpoints needs a folder, given as checkpoint")
    options = filled(
        _core.TemperOptions(),
        samples=samples,
        first_sample=first_sample,
        seed=seed,
        csv=csv,
        signing=signing_of(key, out, conformance, passphrase),
        oplog_path=oplog,
        inputs=[couplings] if isinstance(couplings, str | os.PathLike) else None,
        overwrite=overwrite(force),
        device=device_options(device, threads),
        checkpoint=filled(_core.Checkpointing(), folder=checkpoint, checkpoint_every=checkpoint_every),
    )
    numbers = {"sweeps": sweeps, "disorder_seed": disorder_seed, "warmup": warmup, "period": period}
    if oplog is None:
        log = compile_model(lattice, betas, couplings, field, **numbers)
    else:
        model = {"lattice": lattice, "betas": betas, "couplings": couplings, "field": field, **numbers}
        if given := [name for name, value in model.items() if value is not None]:
            raise Error("usage", f"the op-log {oplog} fixes the model, so {given[0]} cannot be given too")
        log = _core.load_temper_oplog(oplog)
    return tempering_of(log, options, _core.temper(log, options))
