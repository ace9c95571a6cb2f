"""Qiskit's backend, sampler and estimator on Ketseal. They need the extra: pip install "ketseal[qiskit]"."""

from ketseal.qiskit._backend import Backend
from ketseal.qiskit._primitives import Estimator, Sampler

__all__ = ["Backend", "Estimator", "Sampler"]
