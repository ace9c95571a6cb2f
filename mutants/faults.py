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
    after: str = ""
    kind: str = ""
    # Of vulkan.toml.
    modules: list[str] = field(default_factory=list)
    multiply: str = "automatic"
    as_gpu: bool = False
    # Of cpu.toml.
    fuses: bool = False
    lane_qubits: int = 0

    def span(self, sources: dict[str, str]) -> tuple[int, int]:
        start = sources[self.file].index(self.after + self.old) + len(self.after)
        return start, start + len(self.old)


def read_sources(folder: Path, *patterns: str) -> dict[str, str]:
    """By their paths from the folder, whose own folders are searched too."""
    paths = (path for pattern in patterns for path in folder.rglob(pattern))
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def write_sources(folder: Path, sources: dict[str, str]) -> None:
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def read_faults(table: Path, sources: dict[str, str]) -> list[Fault]:
    """Stops the build if a fault no longer fits the sources."""
    entries = tomllib.loads(table.read_text("utf-8")).items()
    faults = [Fault(name, **{"kind": fields["file"].rpartition("/")[0]} | fields) for name, fields in entries]
    misfits = [
        f"{table}: [{fault.name}] expects {fault.after + fault.old!r} once in {fault.file}, and found it {count} times"
        for fault in faults
        if (count := sources.get(fault.file, "").count(fault.after + fault.old)) != 1
    ]
    if misfits:
        sys.exit("\n".join(misfits))
    return faults


def substitute(sources: dict[str, str], changes: list[tuple[Fault, str]]) -> dict[str, str]:
    """Puts each text in the place of its fault's `old`."""
    changed = dict(sources)
    untouched = {name: len(text) for name, text in sources.items()}
    for fault, text in sorted(changes, key=lambda change: change[0].span(sources), reverse=True):
        start, end = fault.span(sources)
        if end > untouched[fault.file]:
            sys.exit(f"[{fault.name}] overlaps another fault in {fault.file}")
        changed[fault.file] = changed[fault.file][:start] + text + changed[fault.file][end:]
        untouched[fault.file] = start
    return changed
