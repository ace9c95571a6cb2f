from collections.abc import Iterable, Sequence
from typing import Any

from qiskit.primitives import ObservablesArray
from qiskit.quantum_info import SparseObservable

from ketseal import _core


def pauli_sum(operators: Iterable[Any], qubits: Sequence[int] | None = None) -> _core.Observable:
    """The sum of operators with real coefficients, on these qubits. Projectors become Pauli terms."""
    terms = (term for operator in operators for term in SparseObservable(operator).as_paulis().to_sparse_list())
    return _core.observable_of(
        [(axes, places if qubits is None else [qubits[k] for k in places], c.real) for axes, places, c in terms]
    )


def hermitian_sum(observable: Any) -> _core.Observable:
    return pauli_sum([ObservablesArray.coerce_observable(observable)])
