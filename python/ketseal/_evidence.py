from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, Paths, device_options, filled, listed, run_options
from ketseal._result import Result


class Keys(NamedTuple):
    """The files of a key pair, and the fingerprint by which certificates name it."""

    key: Path
    pub: Path
    fingerprint: str


@dataclass(frozen=True)
class Verification:
    """A certificate that holds. Its `kind` is "run", "frames", "temper", "conformance" or "audit".

    The first three have an op-log digest, and a digest of their state or their shots. If `partial`, a spot check
    replayed only some of the results, and the signature alone vouches for the others.
    """

    kind: str
    signer: str
    state_digest: str | None
    oplog_digest: str | None
    shots_digest: str | None = None
    partial: bool = False


@dataclass(frozen=True)
class Finding:
    """One certificate of an audit. It passed if `replayed` and `trust` are "yes" and nothing is objected."""

    path: Path
    passed: bool
    replayed: str
    trust: str
    reason: str
    objections: list[str]


@dataclass(frozen=True)
class Audit:
    """True if the folder has certificates, all of them passed, and it has no problems as a whole."""

    passes: bool
    passed: list[Finding]
    failed: list[Finding]
    problems: list[str]

    def __bool__(self) -> bool:
        return self.passes


@dataclass(frozen=True)
class Certification:
    """A device that passed the conformance suite, which caught so many of its deliberately faulty kernels."""

    certificate: Path
    device: str
    mutants: int
    mutants_caught: int


def keygen(base: PathLike, *, passphrase: str = "") -> Keys:
    """Writes a new key pair to BASE.key and BASE.pub, and never overwrites."""
    return Keys(*_core.keygen(base, passphrase))


def verify(
    certificate: PathLike,
    pub: Paths,
    *,
    source: PathLike | None = None,
    oplog: PathLike | None = None,
    spot: int | None = None,
    data: PathLike | None = None,
    data_format: str | None = None,
    obs_data: PathLike | None = None,
    obs_data_format: str | None = None,
    require_conformance: bool = False,
    max_work: int | None = None,
    threads: int | None = None,
) -> Verification:
    """Checks a certificate's signature, and replays its run. Raises an error of kind "check" unless all holds.

    Args:
        pub: The public key to trust, or several.
        source: An OpenQASM, Stim or couplings file, which the run must be shown to come from.
        oplog: By default it is beside the certificate.
        spot: Replays only so many parts of a frames or temper certificate, chosen at random.
        data: A file that must hold the shots that were signed.
        data_format: One of Stim's. By default it is the one that the file's extension names, or else "01".
        obs_data: The shots' observables, if they are not in `data`.
        obs_data_format: Its format, with the same default.
        require_conformance: The run must cite a conformance certificate of its device.
        max_work: The most amplitudes to visit.
    """
    options = filled(
        _core.VerifyOptions(),
        public_keys=listed(pub),
        oplog=oplog,
        require_conformance=require_conformance,
        max_work=max_work,
        threads=threads,
        spot=spot,
    )
    if data is not None:
        observables = None if obs_data is None else _core.shot_file(obs_data, obs_data_format)
        options.set_data(_core.shot_file(data, data_format), observables)
    elif obs_data is not None:
        raise Error("usage", "obs_data needs data")
    return Verification(*_core.verify(certificate, options, source))


def audit(
    folder: PathLike,
    pub: Paths,
    *,
    revoked: Paths = (),
    withdrawn_implementations: Sequence[str] = (),
    withdrawn_releases: Sequence[str] = (),
    require_conformance: bool = False,
    require_devices: Sequence[str] = (),
    allow_overlap: bool = False,
    max_work: int | None = None,
    threads: int | None = None,
) -> Audit:
    """Verifies every certificate below a folder, as `ketseal audit` does. One that fails is a finding, not an error."""
    requirements = filled(
        _core.Requirements(),
        withdrawn_implementations=withdrawn_implementations,
        withdrawn_releases=withdrawn_releases,
        conformance=require_conformance,
        devices=require_devices,
        allow_overlap=allow_overlap,
    )
    options = filled(
        _core.AuditOptions(),
        public_keys=listed(pub),
        revoked_keys=listed(revoked),
        requirements=requirements,
        max_work=max_work,
        threads=threads,
    )
    report = _core.audit(folder, options)
    found = [Finding(it.path, it.passed, it.replayed, it.trust, it.reason, it.objections) for it in report.findings]
    passed, failed = [it for it in found if it.passed], [it for it in found if not it.passed]
    return Audit(report.passes, passed, failed, report.problems)


def certify(
    key: PathLike,
    out: PathLike,
    *,
    passphrase: str | None = None,
    seed: int | None = None,
    require_hardware: bool = False,
    force: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Certification:
    """Runs the conformance suite on a device and writes OUT.cert.json, or raises an error of kind "check"."""
    options = run_options(device, threads, force, seed=seed)
    done = _core.certify(_core.Signing(key, out, None, passphrase), options, require_hardware)
    return Certification(done.certificate, done.device, done.mutants, done.mutants_caught)


def load(folder: PathLike, pub: Paths = (), *, device: str = "auto", threads: int | None = None) -> list[Result]:
    """The results of the signed runs below a folder, in the order of their paths.

    Each op-log is run again, and must give what its certificate says. Signatures are checked only with `pub`.
    """
    return [Result(record) for record in _core.load_runs(folder, listed(pub), device_options(device, threads))]
