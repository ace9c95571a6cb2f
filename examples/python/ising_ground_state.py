"""Finds the ground state of a transverse-field Ising ring variationally, and certifies its energy.

Usage: python ising_ground_state.py NEW_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from scipy.optimize import minimize

import ketseal
from ketseal.qiskit import Estimator

SPINS, FIELD, STEP = 8, 1.2, 1e-3

bonds = [(spin, (spin + 1) % SPINS) for spin in range(SPINS)]
terms = [("ZZ", bond, -1.0) for bond in bonds] + [("X", (spin,), -FIELD) for spin in range(SPINS)]
hamiltonian = SparsePauliOp.from_sparse_list(terms, SPINS)

# Half as many layers as spins can reach the ground state itself.
angles = ParameterVector("angle", SPINS)
ansatz = QuantumCircuit(SPINS)
ansatz.h(range(SPINS))
for layer in range(SPINS // 2):
    for bond in bonds:
        ansatz.rzz(angles[2 * layer], *bond)
    ansatz.rx(angles[2 * layer + 1], range(SPINS))

estimator = Estimator(width=64)


def energy_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """One sweep: the point, and a step each way along each axis."""
    steps = STEP * np.eye(len(point))
    energies = estimator.run([(ansatz, hamiltonian, [point, *(point + steps), *(point - steps)])]).result()[0].data.evs
    ahead, behind = np.split(energies[1:], 2)
    return energies[0], (ahead - behind) / (2 * STEP)


best = minimize(energy_and_gradient, np.full(len(angles), -0.4), jac=True, tol=1e-3).x

folder = Path(sys.argv[1])
folder.mkdir()
keys = ketseal.keygen(folder / "lab")
final = Estimator(key=keys.key, folder=folder).run([(ansatz, hamiltonian, best)]).result()[0]
certificate = final.metadata["runs"]["certificate"]
ketseal.verify(certificate, keys.pub)

exact = np.linalg.eigvalsh(hamiltonian.to_matrix())[0]
print(f"certified energy {final.data.evs:.6f} within {final.data.bounds:.1e}, in {certificate}")
print(f"exact energy     {exact:.6f}")
if not -final.data.bounds <= final.data.evs - exact < 1e-4:
    sys.exit("the search did not reach the ground state")
