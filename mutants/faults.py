"""Tables of faults, each a substitution in one shipped source file."""

import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    name: str
    fault: str
    file: str
    old: str
    new: str
    modules: list[str] = field(default_factory=list)
    multiply: str = "automatic"
    as_gpu: bool = False


def read_sources(folder: Path, *patterns: str) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for pattern in patterns for path in folder.glob(pattern)}


def write_sources(folder: Path, sources: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text, "utf-8")


def read_faults(table: Path, sources: dict[str, str]) -> list[Fault]:
    """Stops the build if a fault no longer fits the sources."""
    faults = [Fault(name, **fields) for name, fields in tomllib.loads(table.read_text("utf-8")).items()]
    misfits = [
        f"{table}: [{fault.name}] expects {fault.old!r} once in {fault.file}, and found it {count} times"
        for fault in faults
        if (count := sources.get(fault.file, "").count(fault.old)) != 1
    ]
    if misfits:
        sys.exit("\n".join(misfits))
    return faults
