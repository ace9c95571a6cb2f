"""Quantum circuits in exact integers: the same bits on every device, with signed and replayable results.

>>> import ketseal
>>> ketseal.sample("OPENQASM 3; qubit[2] q; x q[0];", shots=10)
{'01': 10}

Qiskit's backend, sampler and estimator are in `ketseal.qiskit`.
"""

from ketseal import _core
from ketseal._error import Error
from ketseal._evidence import Audit, Certification, Finding, Keys, Verification, audit, certify, keygen, load, verify
from ketseal._program import Program, compile
from ketseal._result import Device, Expectation, Result
from ketseal._run import devices, expectation, run, sample, statevector

__version__ = _core.version()

__all__ = [
    "Audit",
    "Certification",
    "Device",
    "Error",
    "Expectation",
    "Finding",
    "Keys",
    "Program",
    "Result",
    "Verification",
    "audit",
    "certify",
    "compile",
    "devices",
    "expectation",
    "keygen",
    "load",
    "run",
    "sample",
    "statevector",
    "verify",
]
