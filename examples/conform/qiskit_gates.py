#!/usr/bin/env python3
"""Holds Qiskit's own standard gates against Ketseal's. Run it with

ketseal conform --tolerance 1e-12 -- python3 examples/conform/qiskit_gates.py
"""

import json
import sys
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Statevector

GATES = get_standard_gate_name_mapping()


def answer(request: dict[str, Any]) -> dict[str, Any]:
    circuit = QuantumCircuit(json.loads(request["oplog"].partition("\n")[0])["qubits"])
    for call in request["gates"]:
        if call["name"] not in GATES:
            return {"skipped": "Qiskit has no gate of this name"}
        circuit.append(GATES[call["name"]].base_class(*call["parameters"]), call["qubits"])
    return {"amplitudes": [part for value in Statevector(circuit).data for part in (value.real, value.imag)]}


declaration = {"protocol": "ketseal/conform/1", "name": "Qiskit", "max_qubits": 20, "floating": True}
print(json.dumps({**declaration, "supports": ["targets0", "targets1", "targets2", "controls"]}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
