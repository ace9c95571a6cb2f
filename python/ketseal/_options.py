"""Keyword arguments as the library's records of options."""

import os
import reprlib
from collections.abc import Iterable
from typing import TypeVar

from ketseal import _core
from ketseal._error import Error

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Record = TypeVar("Record")


def filled(record: Record, **fields: object) -> Record:
    """Sets those fields that are not None; the others keep the library's defaults."""
    for name, value in fields.items():
        try:
            if value is not None:
                setattr(record, name, value)
        except TypeError:
            raise Error("usage", f"{name}: found {reprlib.repr(value)}, of the wrong type or out of range") from None
    return record


def listed(paths: Paths) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def device_options(device: str, threads: int | None) -> _core.DeviceOptions:
    return filled(_core.DeviceOptions(), device=device, threads=threads)


def overwrite(force: bool) -> _core.Overwrite:
    return _core.Overwrite.always if force else _core.Overwrite.never


def signing_of(
    key: PathLike | None,
    base: PathLike | None,
    conformance: PathLike | None,
    passphrase: str | None,
    named: str = "out",
) -> _core.Signing | None:
    """`named` is what the caller's own argument for the base is called."""
    if key is None and base is None and conformance is None:
        return None
    if key is None or base is None:
        raise Error("usage", f"signing needs both key and {named}")
    return _core.Signing(key, base, conformance, passphrase)


def run_options(device: str, threads: int | None, force: bool = False, **fields: object) -> _core.RunOptions:
    return filled(_core.RunOptions(), device=device_options(device, threads), overwrite=overwrite(force), **fields)
