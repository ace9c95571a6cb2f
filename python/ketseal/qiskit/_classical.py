"""Qiskit's classical expressions as an op-log's postfix tokens. A value is unsigned, and within its type's width."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from qiskit.circuit import Clbit
from qiskit.circuit.classical import expr, types

from ketseal import _core
from ketseal._error import Error

Tokens = list[int | tuple[int, int] | str]
Places = Mapping[Any, Sequence[int]]  # The op-log's bits for each clbit and each variable, lowest first.

WORD = 64
NOT: Tokens = [0, "eq"]
# Each operator's tokens, and whether it takes its operands the other way round.
BINARY: dict[str, tuple[Tokens, bool]] = {
    "BIT_AND": (["and"], False),
    "BIT_OR": (["or"], False),
    "BIT_XOR": (["xor"], False),
    "LOGIC_AND": (["and"], False),
    "LOGIC_OR": (["or"], False),
    "EQUAL": (["eq"], False),
    "NOT_EQUAL": (["eq", *NOT], False),
    "LESS": (["ltu"], False),
    "LESS_EQUAL": (["ltu", *NOT], True),
    "GREATER": (["ltu"], True),
    "GREATER_EQUAL": (["ltu", *NOT], False),
    "SHIFT_LEFT": (["shl"], False),
    "SHIFT_RIGHT": (["shru"], False),
    "ADD": (["add"], False),
    "SUB": (["sub"], False),
    "MUL": (["mul"], False),
    "DIV": (["divu"], False),
}


def width_of(kind: Any) -> int:
    if kind.kind is types.Bool:
        return 1
    if kind.kind is not types.Uint:
        raise Error("input", f"found a classical value of type {kind}, expected Bool or Uint")
    if kind.width > WORD:
        raise Error("limit", f"a classical value of {kind.width} bits is past the limit of {WORD}")
    return int(kind.width)


def bits_of(storage: Any, places: Places) -> Sequence[int]:
    """Of a clbit, a register, a variable, or a constant index into one."""
    if isinstance(storage, expr.Index):
        bits = bits_of(storage.target, places)
        if not isinstance(storage.index, expr.Value) or storage.index.value >= len(bits):
            raise Error("input", f"expected a constant index below {len(bits)} to store to")
        return [bits[storage.index.value]]
    if isinstance(storage, expr.Var):
        return places[storage] if storage.standalone else bits_of(storage.var, places)
    return places[storage] if isinstance(storage, Clbit) else [places[clbit][0] for clbit in storage]


def runs(bits: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and the length of each row of neighbouring bits, up to a word."""
    start = 0
    for end in range(1, len(bits) + 1):
        if end == len(bits) or bits[end] != bits[end - 1] + 1 or end - start == WORD:
            yield start, end - start
            start = end


def read(bits: Sequence[int]) -> Tokens:
    tokens: Tokens = []
    for start, count in runs(bits):
        tokens += [(bits[start], count), start, "shl", "or"] if start else [(bits[0], count)]
    return tokens or [0]


def equals(bits: Sequence[int], number: int) -> Tokens:
    """For any number of bits."""
    tokens: Tokens = [int(number >> len(bits) == 0)]
    for start, count in runs(bits):
        tokens += [(bits[start], count), number >> start & (1 << count) - 1, "eq", "and"]
    return tokens


def value_of(node: Any, places: Places) -> Tokens:
    mask = (1 << width_of(node.type)) - 1
    if isinstance(node, expr.Var):
        return read(bits_of(node, places))
    if isinstance(node, expr.Value):
        return [int(node.value) & mask]
    if isinstance(node, expr.Index):
        if isinstance(node.target, expr.Var) and isinstance(node.index, expr.Value):
            return read(bits_of(node.target, places)[node.index.value :][:1])
        return [*value_of(node.target, places), *value_of(node.index, places), "shru", 1, "and"]
    if isinstance(node, expr.Binary):
        tokens, swapped = BINARY[node.op.name]
        first, second = (node.right, node.left) if swapped else (node.left, node.right)
        return [*value_of(first, places), *value_of(second, places), *tokens, mask, "and"]
    operand = value_of(node.operand, places)
    if isinstance(node, expr.Cast):
        return [*operand, *NOT, *NOT] if node.type.kind is types.Bool else [*operand, mask, "and"]
    return [0, *operand, "sub", mask, "and"] if node.op.name == "NEGATE" else [*operand, mask, "xor"]


def condition_of(condition: Any, places: Places) -> Tokens:
    if isinstance(condition, tuple):
        return equals(bits_of(condition[0], places), int(condition[1]))
    return value_of(condition, places)


def held(builder: _core.CircuitBuilder, value: Tokens, width: int) -> range:
    """Scratch bits that keep the value as it is now."""
    first = builder.add_scratch(width)
    builder.store(first, width, value)
    return range(first, first + width)


def store(builder: _core.CircuitBuilder, bits: Sequence[int], value: Tokens) -> None:
    rows = list(runs(bits))
    if len(rows) == 1:
        return builder.store(bits[0], len(bits), value)
    copy = held(builder, value, len(bits))
    for start, count in rows:
        builder.store(bits[start], count, [(copy[start], count)])
