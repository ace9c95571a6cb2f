"""Samples a GHZ state into a signed archive, audits the archive, and reads the counts back from it.

Usage: python certified_sampling.py NEW_FOLDER
"""

import sys
from pathlib import Path

from qiskit import QuantumCircuit

import ketseal
from ketseal.qiskit import Sampler

circuit = QuantumCircuit(5)
circuit.h(0)
circuit.cx(0, range(1, 5))
circuit.measure_all()

folder = Path(sys.argv[1])
folder.mkdir()
keys = ketseal.keygen(folder / "lab")
sampler = Sampler(seed=7, key=keys.key, folder=folder / "archive")
print("sampled", dict(sorted(sampler.run([circuit], shots=1000).result()[0].data.meas.get_counts().items())))

# Whoever has the archive and the public key can do the rest.
audit = ketseal.audit(folder / "archive", keys.pub)
if not audit:
    sys.exit(f"the audit failed: {audit}")
for result in ketseal.load(folder / "archive", keys.pub):
    print("loaded ", result.counts, "from", result.certificate)
