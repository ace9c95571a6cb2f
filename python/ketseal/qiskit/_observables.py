from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from qiskit.quantum_info import SparseObservable

from ketseal import _core
from ketseal._error import Error

ROUNDING = 1e-14  # Imaginary parts up to this share of the largest coefficient count as rounding.


def pauli_sum(operators: Iterable[Any], qubits: Sequence[int] | None = None) -> _core.Observable:
    """The sum of operators with real coefficients, on these qubits. Projectors become Pauli terms."""
    terms = (term for operator in operators for term in SparseObservable(operator).as_paulis().to_sparse_list())
    return _core.observable_of(
        [(axes, places if qubits is None else [qubits[k] for k in places], c.real) for axes, places, c in terms]
    )


def hermitian_sum(observable: Any, qubits: int) -> _core.Observable:
    """Keeps every term, where Qiskit's own coercion would drop the small ones."""
    try:
        paulis = SparseObservable(observable).as_paulis()
    except (TypeError, ValueError) as error:
        raise Error("usage", f"found {type(observable).__name__}, expected a Pauli sum of numbers: {error}") from None
    if paulis.num_qubits != qubits:
        raise Error("usage", f"found an observable on {paulis.num_qubits} qubits, expected the circuit's {qubits}")
    if not paulis.num_terms:
        raise Error("usage", "found an observable with no terms")
    imaginary = np.asarray(paulis.simplify(0).coeffs).imag
    if np.any(abs(imaginary) > ROUNDING * abs(np.asarray(paulis.coeffs)).max()):
        raise Error("usage", "found an observable with complex coefficients, expected a Hermitian one")
    return pauli_sum([paulis])
