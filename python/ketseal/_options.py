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


def run_options(device: str, threads: int | None, force: bool = False, **fields: object) -> _core.RunOptions:
    overwrite = _core.Overwrite.always if force else _core.Overwrite.never
    return filled(_core.RunOptions(), device=device_options(device, threads), overwrite=overwrite, **fields)
