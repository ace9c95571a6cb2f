"""Quantum circuits in exact integers: the same bits on every device, with signed and replayable results.

>>> import ketseal
>>> ketseal.sample("OPENQASM 3; qubit[2] q; x q[0];", shots=10)
{'01': 10}

Qiskit's backend, sampler and estimator are in `ketseal.qiskit`, and the sampler for sinter is in `ketseal.sinter`.
"""

from ketseal import _core
from ketseal._error import Error
from ketseal._evidence import Audit, Certification, Finding, Keys, Verification, audit, certify, keygen, load, verify
from ketseal._program import Program, compile
from ketseal._result import Device, Expectation, Result
from ketseal._run import devices, expectation, run, sample, statevector
from ketseal._samplers import DetectorSampler, MeasurementSampler, compile_detector_sampler, compile_sampler
from ketseal._temper import Tempering, temper

__version__ = _core.version()

__all__ = [
    "Audit",
    "Certification",
    "DetectorSampler",
    "Device",
    "Error",
    "Expectation",
    "Finding",
    "Keys",
    "MeasurementSampler",
    "Program",
    "Result",
    "Tempering",
    "Verification",
    "audit",
    "certify",
    "compile",
    "compile_detector_sampler",
    "compile_sampler",
    "devices",
    "expectation",
    "keygen",
    "load",
    "run",
    "sample",
    "statevector",
    "temper",
    "verify",
]
