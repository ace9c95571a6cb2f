from collections.abc import Iterable, Mapping
from os import PathLike as OsPathLike
from typing import Any, Protocol

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, filled, overwrite


class QiskitCircuit(Protocol):
    """A `qiskit.QuantumCircuit`, named without importing Qiskit."""

    @property
    def num_clbits(self) -> int: ...


class Program:
    """An op-log that is ready to run, any number of times. `ketseal.compile` makes one."""

    __module__ = "ketseal"

    def __init__(self, program: _core.Program) -> None:
        self._program = program

    @property
    def qubits(self) -> int:
        """The circuit's qubits, idle ones included."""
        return self._program.qubits

    @property
    def ops(self) -> int:
        """The length of the op-log."""
        return self._program.ops

    @property
    def width(self) -> int:
        """The bits of each part of an amplitude: 32 or 64."""
        return self._program.width

    @property
    def error_bound(self) -> float:
        """A proven bound on the distance of a run's state from the ideal one."""
        return self._program.error_bound

    @property
    def digest(self) -> str:
        """The SHA-256 of the op-log, by which a certificate names it."""
        return self._program.digest()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Writes the op-log. Only with `force` does it replace another file."""
        self._program.save(path, overwrite(force))

    def __repr__(self) -> str:
        return f"<ketseal.Program: {self.qubits} qubits, {self.ops} ops, width {self.width}>"


Circuit = PathLike | QiskitCircuit


def by_name(parameters: Mapping[Any, Any]) -> dict[str, Any]:
    named = {}
    for key, value in parameters.items():
        if not hasattr(key, "params"):  # As a ParameterVector has.
            named[str(key)] = value
            continue
        try:
            named.update(zip(map(str, key.params), value, strict=True))
        except (TypeError, ValueError):
            raise Error("usage", f"expected a list of {len(key.params)} values for {key.name}") from None
    return named


def compile(
    circuit: Circuit,
    *,
    parameters: Mapping[Any, float | str | Iterable[float]] | None = None,
    width: int | None = None,
    tolerance: float | None = None,
    max_trips: int | None = None,
    fuse: bool = True,
) -> Program:
    """Compiles a circuit to an op-log.

    Args:
        circuit: OpenQASM text, the path of a .qasm or .oplog file, or a Qiskit circuit. A string is text if it
            holds a semicolon or a line break.
        parameters: The value of each OpenQASM `input` or Qiskit parameter, by name. OpenQASM also takes "pi/3".
            A `ParameterVector` takes a list.
        width: 32 or 64. By default it is the narrower one whose error bound meets the tolerance.
        tolerance: The largest error bound to accept; 0.1 by default.
        max_trips: The most trips of a loop that waits on a measurement; 1000 by default.
        fuse: With False, each gate stays one op.
    """
    options = filled(_core.CompileOptions(), width=width, tolerance=tolerance, max_trips=max_trips, fuse=fuse)
    named = by_name(parameters or {})
    if isinstance(circuit, str | OsPathLike):
        options.parameters = {name: str(value) for name, value in named.items()}
        if isinstance(circuit, str) and (";" in circuit or "\n" in circuit):
            return Program(_core.compile_text(circuit, options))
        return Program(_core.load_program(circuit, options))
    if not hasattr(circuit, "num_clbits"):
        raise Error("usage", f"found {type(circuit).__name__}, expected OpenQASM text, a path or a Qiskit circuit")

    from ketseal.qiskit._circuits import Translation

    return Program(Translation(circuit).compile(named, options))


def program_of(circuit: Circuit | Program) -> _core.Program:
    return (circuit if isinstance(circuit, Program) else compile(circuit))._program
