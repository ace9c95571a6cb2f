#!/usr/bin/env python3
"""An implementation of Ketseal's arithmetic, written from specs/ alone. Test it with

    ketseal conform -- python3 examples/conform/exact.py

It leaves out the classical ops and the reader's checks, and says so in its first line.
"""

import json
import sys
from typing import Any

SUPPORTS = "width32 width64 targets0 targets1 targets2 controls selectors measure reset shots faults"

Json = dict[str, Any]
State = list[tuple[int, int]]


class Fault(Exception):
    pass


def fx(a: int, b: int, one: int) -> int:
    return (a * b + one // 2) // one


def gather(index: int, qubits: list[int]) -> int:
    return sum((index >> qubit & 1) << k for k, qubit in enumerate(qubits))


def apply_gate(state: State, gate: Json, one: int) -> State:
    targets, side = gate["targets"], 2 ** len(gate["targets"])
    offsets = [sum((column >> k & 1) << target for k, target in enumerate(targets)) for column in range(side)]
    controls = sum(1 << control for control in gate.get("controls", []))
    matrices = [[int(part) for part in matrix] for matrix in gate["matrices"]]
    result = list(state)
    for index in range(len(state)):
        if index & controls != controls:
            continue
        matrix, row = matrices[gather(index, gate.get("selectors", []))], gather(index, targets)
        re = im = 0
        for column, offset in enumerate(offsets):
            at = 2 * (row * side + column)
            (m_re, m_im), (a_re, a_im) = matrix[at : at + 2], state[index & ~offsets[-1] | offset]
            re += fx(m_re, a_re, one) - fx(m_im, a_im, one)
            im += fx(m_re, a_im, one) + fx(m_im, a_re, one)
        result[index] = re, im
    return result


def weight(state: State) -> int:
    return sum(re * re + im * im for re, im in state)


def threshold(state: State, seed: int, shot: int, number: int, purpose: int) -> int:
    """Philox4x32-10, scaled to the state's weight."""
    if weight(state) == 0:
        raise Fault({"fault": "no_weight"})
    word = 2**32
    c, k = [shot % word, shot // word, number, purpose], [seed % word, seed // word]
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [q // word ^ c[1] ^ k[0], q % word, p // word ^ c[3] ^ k[1], p % word]
        k = [(k[0] + 0x9E3779B9) % word, (k[1] + 0xBB67AE85) % word]
    return sum(part * word**place for place, part in enumerate(c)) * weight(state) >> 128


def collapse(state: State, qubit: int, limit: int, one: int) -> tuple[State, int]:
    halves = [[a if i >> qubit & 1 == half else (0, 0) for i, a in enumerate(state)] for half in (0, 1)]
    outcome = int(limit >= weight(halves[0]))
    kept, scale = weight(halves[outcome]), 1
    while 4 * scale**2 * kept <= one**2:
        scale *= 2
    return [(re * scale, im * scale) for re, im in halves[outcome]], outcome


def run_shot(header: Json, ops: list[Json], seed: int, shot: int) -> tuple[State, dict[int, int]]:
    """Gives the final state and the classical bits."""
    one = 2 ** (header.get("width", 32) - 2)
    state, bits, draws = [(one, 0)] + [(0, 0)] * (2 ** header["qubits"] - 1), {}, 0
    for number, op in enumerate(ops):
        if op["op"] == "gate":
            state = apply_gate(state, op, one)
            if not all(-2 * one <= part < 2 * one for amplitude in state for part in amplitude):
                raise Fault({"fault": "overflow", "op": number})
            continue
        state, outcome = collapse(state, op["qubit"], threshold(state, seed, shot, draws, 0), one)
        draws += 1
        if op["op"] == "measure":
            bits[op["bit"]] = outcome
        elif outcome:
            state = [state[index ^ 1 << op["qubit"]] for index in range(len(state))]
    return state, bits


def read_out(header: Json, state: State, bits: dict[int, int], seed: int, shot: int) -> str:
    rest, index = threshold(state, seed, shot, 0, 1), 0
    while (rest := rest - weight([state[index]])) >= 0:
        index += 1
    if not header.get("registers"):
        layout = header.get("layout", range(header["qubits"]))
        return "".join("0" if qubit is None else str(index >> qubit & 1) for qubit in reversed(layout))
    bits = bits | {read["bit"]: index >> read["qubit"] & 1 for read in header.get("readout", [])}
    words, first = [], 0
    for register in header["registers"]:
        words.append("".join(str(bits.get(first + k, 0)) for k in reversed(range(register["bits"]))))
        first += register["bits"]
    return " ".join(reversed(words))


def answer(request: Json) -> Json:
    lines = request["oplog"].removeprefix("\ufeff").split("\n")
    header, *ops = (json.loads(line) for line in lines if line.strip())
    seed, state, keys = int(request["seed"]), None, []
    for shot in range(max(request["shots"], 1)):
        final, bits = run_shot(header, ops, seed, shot)
        state = state or final
        if request["shots"]:
            keys.append(read_out(header, final, bits, seed, shot))
    spell = str if header.get("width") == 64 else int
    return {"amplitudes": [spell(part) for amplitude in state or [] for part in amplitude], "keys": keys}


def main() -> None:
    declaration = {"protocol": "ketseal/conform/1", "name": "exact.py", "max_qubits": 10, "supports": SUPPORTS.split()}
    print(json.dumps(declaration), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = answer(request)
        except Fault as fault:
            reply = fault.args[0]
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
