"""The six families of benchmark circuits, as OpenQASM 2.

Every family starts by entangling all qubits, so none is won by sparsity alone.
"""

import math
import random
from collections.abc import Callable, Iterator

Lines = Iterator[str]


def angle(rng: random.Random) -> str:
    return f"{(2 * rng.random() - 1) * math.pi:.12f}"


def shuffled(n: int, rng: random.Random) -> list[int]:
    return sorted(range(n), key=lambda _: rng.random())


def u3(q: int, rng: random.Random) -> str:
    return f"u3({angle(rng)},{angle(rng)},{angle(rng)}) q[{q}];"


def grid_layers(n: int) -> list[list[tuple[int, int]]]:
    """The edges of a near-square grid, as four matchings."""
    width = math.ceil(math.sqrt(n))
    across = [q for q in range(n - 1) if (q + 1) % width]
    down = range(n - width)
    return [
        layer
        for parity in (0, 1)
        for layer in (
            [(q, q + 1) for q in across if (q % width + q // width) % 2 == parity],
            [(q, q + width) for q in down if (q % width + q // width) % 2 == parity],
        )
    ]


def qv(n: int, rng: random.Random) -> Lines:
    """Quantum-volume shape: n layers of generic two-qubit gates on random pairs."""
    for _ in range(n):
        order = shuffled(n, rng)
        for a, b in zip(order[::2], order[1::2], strict=False):
            for step in range(4):
                yield u3(a, rng)
                yield u3(b, rng)
                if step < 3:
                    yield f"cx q[{a}],q[{b}];"


def rcs(n: int, rng: random.Random) -> Lines:
    """Random circuit sampling on a grid: 20 cycles of sqrt(X, Y or W), then CZ."""
    roots = ["u3(pi/2,-pi/2,pi/2)", "u3(pi/2,0,0)", "u3(pi/2,-pi/4,pi/4)"]
    last = [0] * n
    for cycle in range(20):
        for q in range(n):
            last[q] = (last[q] + 1 + (rng.random() < 0.5)) % 3
            yield f"{roots[last[q]]} q[{q}];"
        yield from (f"cz q[{a}],q[{b}];" for a, b in grid_layers(n)[cycle % 4])


def qft(n: int, rng: random.Random) -> Lines:
    """The Fourier transform of an entangled state."""
    yield from (u3(q, rng) for q in range(n))
    yield from (f"cx q[{q}],q[{q + 1}];" for q in range(n - 1))
    for target in reversed(range(n)):
        yield f"h q[{target}];"
        for control in reversed(range(target)):
            yield f"cu1(pi/{2 ** (target - control)}) q[{control}],q[{target}];"
    yield from (f"swap q[{q}],q[{n - 1 - q}];" for q in range(n // 2))


def qaoa(n: int, rng: random.Random) -> Lines:
    """Six rounds of MaxCut QAOA on a ring plus a random matching."""
    order = shuffled(n, rng)
    edges = [(q, (q + 1) % n) for q in range(n)] + list(zip(order[::2], order[1::2], strict=False))
    yield from (f"h q[{q}];" for q in range(n))
    for _ in range(6):
        gamma, beta = angle(rng), angle(rng)
        for a, b in edges:
            yield f"cx q[{a}],q[{b}]; rz({gamma}) q[{b}]; cx q[{a}],q[{b}];"
        yield from (f"rx({beta}) q[{q}];" for q in range(n))


def ising(n: int, rng: random.Random) -> Lines:
    """Ten Trotter steps of the transverse-field Ising model on a grid."""
    couplings = [(a, b, angle(rng)) for layer in grid_layers(n) for a, b in layer]
    for _ in range(10):
        yield from (f"rx(0.7) q[{q}];" for q in range(n))
        yield from (f"rzz({theta}) q[{a}],q[{b}];" for a, b, theta in couplings)


def ansatz(n: int, rng: random.Random) -> Lines:
    """Eight layers of RY, RZ and a ring of CX."""
    for _ in range(8):
        for q in range(n):
            yield f"ry({angle(rng)}) q[{q}]; rz({angle(rng)}) q[{q}];"
        yield from (f"cx q[{q}],q[{(q + 1) % n}];" for q in range(n))


FAMILIES: dict[str, Callable[[int, random.Random], Lines]] = {
    family.__name__: family for family in (qv, rcs, qft, qaoa, ising, ansatz)
}


def circuit(family: str, qubits: int, seed: int) -> str:
    header = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{qubits}];"]
    return "\n".join([*header, *FAMILIES[family](qubits, random.Random(seed))]) + "\n"
