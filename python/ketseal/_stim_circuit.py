"""What a user may give as a Stim circuit, compiled. Stim itself is not imported."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike

# The name and any tag, and then the arguments. A tag's own "]" is written as an escape.
ARGUMENTS = re.compile(r"(\w+(?:\[[^\]]*\])?)\([^)]*\)")


class StimCircuit(Protocol):
    """A `stim.Circuit`."""

    @property
    def num_detectors(self) -> int: ...


def exact_lines(circuit: Iterable[Any]) -> Iterator[str]:
    for item in circuit:
        if item.name == "REPEAT":
            yield f"REPEAT {item.repeat_count} {{"
            yield from exact_lines(item.body_copy())
            yield "}"
        elif found := ARGUMENTS.match(line := str(item)):
            yield f"{found[1]}({', '.join(map(repr, item.gate_args_copy()))}){line[found.end() :]}"
        else:
            yield line


def exact_text(circuit: Any) -> str:
    """Stim prints six digits of a number. Its text serves if nothing is lost, since it comes far sooner."""
    text = str(circuit)
    try:
        if type(circuit)(text) == circuit:
            return text + "\n"
    except ValueError:  # Rounded, a channel's probabilities can add up to more than 1.
        pass
    return "\n".join(exact_lines(circuit)) + "\n"


def is_path(text: str) -> bool:
    return "\n" not in text and (text.lower().endswith((".stim", ".oplog")) or text.split() == [text])


def stim_program(circuit: StimCircuit | PathLike) -> _core.StimProgram:
    if isinstance(circuit, str) and not is_path(circuit):
        return _core.compile_stim_text(circuit)
    if isinstance(circuit, str | os.PathLike):
        return _core.load_stim_program(circuit)
    if not hasattr(circuit, "compile_detector_sampler"):
        raise Error("usage", f"found {type(circuit).__name__}, expected a stim.Circuit, its text or a path")
    return _core.compile_stim_text(exact_text(circuit))
