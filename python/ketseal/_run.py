import operator
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ketseal import _core
from ketseal._error import Error
from ketseal._options import PathLike, run_options, signing_of
from ketseal._program import Circuit, Program, program_of
from ketseal._result import Device, Expectation, Result, device_of


class QiskitObservable(Protocol):
    """A Qiskit `Pauli`, `SparsePauliOp` or `SparseObservable`."""

    @property
    def num_qubits(self) -> int: ...


Observable = str | QiskitObservable


def observable_of(observable: Observable, qubits: int) -> _core.Observable:
    if isinstance(observable, str):
        return _core.load_observable(observable)
    if not hasattr(observable, "num_qubits"):
        raise Error("usage", f"found {type(observable).__name__}, expected a Pauli sum such as 'Z0*Z1'")

    from ketseal.qiskit._observables import hermitian_sum

    return hermitian_sum(observable, qubits)


def run(
    circuit: Circuit | Program,
    *,
    shots: int = 0,
    seed: int | None = None,
    memory: bool = False,
    likely: int = 0,
    amplitudes: Iterable[int] = (),
    observables: Iterable[Observable] = (),
    key: PathLike | None = None,
    out: PathLike | None = None,
    passphrase: str | None = None,
    conformance: PathLike | None = None,
    force: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Runs a circuit, and signs the run if given a key. With no result asked for, it gives the likely outcomes.

    Args:
        circuit: A program, or anything that `compile` takes.
        shots: How many to sample; of all qubits, if the circuit measures none.
        seed: Fixes the shots. By default a new one is drawn, which the result records.
        memory: Also keeps each shot, in order.
        likely: How many of the most likely outcomes to give.
        amplitudes: Indices of the state, in which qubit 0 is the lowest bit.
        observables: Pauli sums such as "0.5*Z0*Z1 - X2", or Qiskit's.
        key, out: Signs with this private key, and writes OUT.cert.json, OUT.oplog and any source as OUT.qasm.
        passphrase: Of the key, if it has one.
        conformance: The device's conformance certificate, for the run to cite.
        force: Replaces output files that exist.
        device: "auto", "cpu", "vulkan", "vulkan:N" or "vulkan:NAME". It changes no result.
        threads: By default one for each processor. It changes no result.
    """
    signing = signing_of(key, out, conformance, passphrase)
    if isinstance(observables, str) or hasattr(observables, "num_qubits"):
        raise Error("usage", "observables: found one observable, expected a list of them")
    program = program_of(circuit)
    options = run_options(
        device,
        threads,
        force,
        shots=shots,
        seed=seed,
        memory=memory,
        likely=likely,
        amplitudes=[str(operator.index(index)) for index in amplitudes],
        observables=[observable_of(observable, program.qubits) for observable in observables],
        signing=signing,
    )
    return Result(_core.run(program, options))


def sample(circuit: Circuit | Program, shots: int = 1024, **options: Any) -> dict[str, int]:
    """The counts of some shots. The options are those of `run`."""
    return run(circuit, shots=shots, **options).counts


def expectation(circuit: Circuit | Program, observable: Observable, **options: Any) -> Expectation:
    """The value of one observable, before the final measurements. The options are those of `run`."""
    return run(circuit, observables=[observable], **options).expectations[0]


def statevector(
    circuit: Circuit | Program, *, seed: int | None = None, device: str = "auto", threads: int | None = None
) -> NDArray[np.complex128]:
    """The state before the final measurements, with qubit 0 as the lowest bit of an index.

    A dynamic circuit needs a seed, and gives the state of that seed's first shot.
    """
    return _core.statevector(program_of(circuit), run_options(device, threads, seed=seed))


def devices() -> list[Device]:
    """The CPU, then each Vulkan device."""
    return [device_of(info) for info in _core.list_devices()]
