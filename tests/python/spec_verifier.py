"""A verifier of run certificates that follows specs/ and shares no code with Ketseal.

It is naive and slow on purpose. It takes the op-log's and the statement's shapes on trust: the schemas check those.

    python spec_verifier.py BASE.cert.json K.pub
"""

import base64
import hashlib
import json
import math
import re
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

Json = dict[str, Any]
Amplitude = tuple[int, int]
State = list[Amplitude]
Term = tuple[float, list[tuple[str, int]]]
MAX = sys.float_info.max


class Rejected(Exception):
    pass


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Rejected(fault)


def parse_json(text: str) -> Any:
    def unrepeated(pairs: list[tuple[str, Any]]) -> Json:
        require(len(dict(pairs)) == len(pairs), "a repeated key")
        return dict(pairs)

    return json.loads(text, object_pairs_hook=unrepeated)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def wrap(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def up(x: float) -> float:
    return math.nextafter(x, math.inf) if x else 0.0


def down(x: float) -> float:
    return math.nextafter(x, 0)


# oplog.md

FIELD_ORDER = ["format", "qubits", "width", "layout", "registers", "scratch_bits", "readout", "name"]
FIELD_ORDER += ["op", "targets", "controls", "selectors", "matrices", "qubit", "bit", "bits", "value", "test", "limit"]
FIELD_ORDER += ["loops"]


class Oplog:
    def __init__(self, text: str) -> None:
        header, *ops = (parse_json(line) for line in text.split("\n") if line.strip(" \t\r"))
        self.qubits: int = header["qubits"]
        defaults = {"kind": "statevector", "width": 32, "layout": list(range(self.qubits)), "scratch_bits": 0}
        defaults |= {"registers": [], "readout": [], "controls": [], "selectors": [], "loops": 1}

        def canonical(value: Any) -> Any:
            if not isinstance(value, dict):
                return [canonical(item) for item in value] if isinstance(value, list) else value
            kept = [field for field in value if field not in defaults or value[field] != defaults[field]]
            return {field: canonical(value[field]) for field in sorted(kept, key=FIELD_ORDER.index)}

        lines = (json.dumps(canonical(line), separators=(",", ":"), ensure_ascii=False) for line in (header, *ops))
        self.digest = sha256("".join(line + "\n" for line in lines))
        self.header: Json = defaults | header
        self.ops: list[Json] = [defaults | op for op in ops]
        self.width: int = self.header["width"]
        self.one: int = 2 ** (self.width - 2)
        self.dynamic = any(op["op"] not in ("gate", "set") for op in ops)

        # Each block becomes one op with a `body` and an `otherwise`.
        self.tree: list[Json] = []
        bodies = [self.tree]
        for op in self.ops:
            if op["op"] in ("else", "end"):
                bodies.pop()
                bodies += [bodies[-1][-1]["otherwise"]] if op["op"] == "else" else []
                continue
            bodies[-1].append(op)
            if op["op"] in ("if", "loop"):
                op["body"], op["otherwise"] = [], []
                bodies.append(op["body"])


def operate(name: str, a: int, b: int) -> int:
    """Takes unsigned values, and leaves the reduction modulo 2^64 to the caller."""
    if name in ("div", "rem", "lt"):
        a, b = wrap(a, 64), wrap(b, 64)
    if name in ("div", "divu", "rem", "remu"):
        require(b, "division by zero")
        quotient = math.trunc(Fraction(a, b))
        return quotient if name.startswith("div") else a - b * quotient
    if name in ("shl", "shr", "shru"):
        return a << min(b, 64) if name == "shl" else (wrap(a, 64) if name == "shr" else a) >> b
    values = {"add": a + b, "sub": a - b, "mul": a * b, "and": a & b, "or": a | b, "xor": a ^ b}
    return (values | {"eq": int(a == b), "lt": int(a < b), "ltu": int(a < b)})[name]


def evaluate(expression: list[Any], bits: int) -> int:
    stack: list[int] = []
    for token in expression:
        if isinstance(token, list):
            stack.append((bits >> token[0]) % 2 ** token[1])
        elif token.isalpha():
            stack[-2:] = [operate(token, *stack[-2:]) % 2**64]
        else:
            stack.append(int(token) % 2**64)
    return stack[0]


def stored(bits: int, first: int, count: int, value: int) -> int:
    mask = (1 << count) - 1
    return bits & ~(mask << first) | (value & mask) << first


# arithmetic.md and state-digest.md


def fx(a: int, b: int, one: int) -> int:
    return (a * b + one // 2) // one


def gather(index: int, qubits: list[int]) -> int:
    return sum((index >> qubit & 1) << k for k, qubit in enumerate(qubits))


def matrices_of(gate: Json) -> list[list[list[Amplitude]]]:
    side = 2 ** len(gate["targets"])
    entries = [[(int(m[k]), int(m[k + 1])) for k in range(0, len(m), 2)] for m in gate["matrices"]]
    return [[matrix[row * side : (row + 1) * side] for row in range(side)] for matrix in entries]


def apply_gate(gate: Json, state: State, one: int) -> State:
    matrices, result = matrices_of(gate), list(state)
    for index in range(len(state)):
        if not all(index >> qubit & 1 for qubit in gate["controls"]):
            continue
        row = matrices[gather(index, gate["selectors"])][gather(index, gate["targets"])]
        real = imaginary = 0
        for column, (m_re, m_im) in enumerate(row):
            source = index
            for k, qubit in enumerate(gate["targets"]):
                source = stored(source, qubit, 1, column >> k)
            a_re, a_im = state[source]
            real += fx(m_re, a_re, one) - fx(m_im, a_im, one)
            imaginary += fx(m_re, a_im, one) + fx(m_im, a_re, one)
        require(all(-2 * one <= part < 2 * one for part in (real, imaginary)), "overflow")
        result[index] = (real, imaginary)
    return result


def state_digest(state: State, width: int) -> str:
    data = b"".join(part.to_bytes(width // 8, "little", signed=True) for amplitude in state for part in amplitude)
    hashes = [hashlib.sha256(b"\0" + data[k : k + 65536]).digest() for k in range(0, len(data), 65536)]
    while len(hashes) > 1:
        hashes = [hashlib.sha256(b"\1" + hashes[k] + hashes[k + 1]).digest() for k in range(0, len(hashes), 2)]
    return hashes[0].hex()


# results.md


def draw(seed: int, shot: int, number: int, purpose: int) -> int:
    word = 2**32
    c, k = (shot % word, shot // word, number, purpose), (seed % word, seed // word)
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = (q // word ^ c[1] ^ k[0], q % word, p // word ^ c[3] ^ k[1], p % word)
        k = ((k[0] + 0x9E3779B9) % word, (k[1] + 0xBB67AE85) % word)
    return sum(part * word**place for place, part in enumerate(c))


def weight(*amplitudes: Amplitude) -> int:
    return sum(real**2 + imaginary**2 for real, imaginary in amplitudes)


class Shot:
    def __init__(self, log: Oplog, seed: int, number: int) -> None:
        self.log, self.seed, self.number, self.bits, self.draws = log, seed, number, 0, 0
        self.state: State = [(log.one, 0)] + [(0, 0)] * (2**log.qubits - 1)
        self.run(log.tree)

    def run(self, body: list[Json]) -> int:
        """Returns the number of loops that a break has yet to leave."""
        for op in body:
            leaving = 0
            match op["op"]:
                case "gate":
                    self.state = apply_gate(op, self.state, self.log.one)
                case "measure":
                    self.bits = stored(self.bits, op["bit"], 1, self.collapse(op["qubit"]))
                case "reset" if self.collapse(op["qubit"]):
                    self.state = [self.state[index ^ 1 << op["qubit"]] for index in range(len(self.state))]
                case "set":
                    self.bits = stored(self.bits, op["bits"][0], op["bits"][1], evaluate(op["value"], self.bits))
                case "if":
                    leaving = self.run(op["body"] if evaluate(op["test"], self.bits) else op["otherwise"])
                case "loop":
                    trips = (self.run(op["body"]) for _ in range(op["limit"]))
                    leaving = next(filter(None, trips), 0) - 1
                    require(leaving >= 0, "a loop reached its limit")
                case "break":
                    leaving = op["loops"]
            if leaving:
                return leaving
        return 0

    def threshold(self, shot: int, number: int, purpose: int) -> int:
        require(weight(*self.state), "a state of no weight")
        return draw(self.seed, shot, number, purpose) * weight(*self.state) >> 128

    def collapse(self, qubit: int) -> int:
        halves = [[a if i >> qubit & 1 == half else (0, 0) for i, a in enumerate(self.state)] for half in (0, 1)]
        outcome = int(self.threshold(self.number, self.draws, 0) >= weight(*halves[0]))
        self.draws += 1
        shift = 0
        while 4 ** (shift + 1) * weight(*halves[outcome]) <= self.log.one**2:
            shift += 1
        self.state = [(real << shift, imaginary << shift) for real, imaginary in halves[outcome]]
        return outcome

    def read_out(self, shot: int) -> str:
        rest, index = self.threshold(shot, 0, 1), 0
        while (rest := rest - weight(self.state[index])) >= 0:
            index += 1
        return self.key(index)

    def key(self, index: int) -> str:
        header, bits, words = self.log.header, self.bits, []
        if not header["registers"]:
            return "".join("0" if qubit is None else str(index >> qubit & 1) for qubit in reversed(header["layout"]))
        for read in header["readout"]:
            bits = stored(bits, read["bit"], 1, index >> read["qubit"])
        for register in header["registers"]:
            bits, value = divmod(bits, 2 ** register["bits"])
            words.append(f"{value:0{register['bits']}b}")
        return " ".join(reversed(words))

    def amplitude(self, source_index: int) -> Amplitude:
        require(source_index < 2 ** len(self.log.header["layout"]), "no such amplitude")
        qubits = [qubit for s, qubit in enumerate(self.log.header["layout"]) if source_index >> s & 1]
        return (0, 0) if None in qubits else self.state[sum(1 << qubit for qubit in qubits)]

    def likely(self) -> list[Json]:
        # Indices have one key exactly if they agree in the measured qubits, and Counter keeps equals in order.
        groups: Counter[str] = Counter()
        for index, amplitude in enumerate(self.state):
            groups[self.key(index)] += weight(amplitude)
        return [{"key": key, "weight": str(total)} for key, total in groups.most_common() if total]

    def term_sum(self, factors: list[tuple[str, int]]) -> int:
        require(weight(*self.state), "a state of no weight")
        placed = [(axis, self.log.header["layout"][qubit]) for axis, qubit in factors]
        if any(qubit is None and axis != "Z" for axis, qubit in placed):
            return 0
        flips, signs = (sum(1 << q for axis, q in placed if q is not None and axis in axes) for axes in ("XY", "YZ"))
        total = 0
        for index, (a_re, a_im) in enumerate(self.state):
            for _ in range((flips & signs).bit_count()):
                a_re, a_im = -a_im, a_re
            b_re, b_im = self.state[index ^ flips]
            total += (b_re * a_re + b_im * a_im) * (-1) ** (index & signs).bit_count()
        return total

    def value(self, terms: list[Term]) -> int:
        size = x = 0.0
        for coefficient, factors in terms:
            size = up(size + abs(coefficient))
            x += coefficient * (float(self.term_sum(factors)) / float(weight(*self.state)))
        scaled = Fraction(x) * Fraction(2) ** (48 - math.frexp(size)[1])
        return math.floor(abs(scaled) + Fraction(1, 2)) * (-1 if x < 0 else 1)


def parse_observable(text: str) -> list[Term]:
    terms = []
    for term in re.split(r" \+ | (?=- )", text):
        items = term.lstrip("- ").split("*")
        size = float(items.pop(0)) if items[0][0].isdigit() else 1.0
        terms.append((-size if term[0] == "-" else size, [(item[0], int(item[1:])) for item in items]))
    return terms


def replay(log: Oplog, request: Json) -> Json:
    seed = int(request.get("seed", 0))
    first = Shot(log, seed, 0)
    shots = [Shot(log, seed, k) if log.dynamic else first for k in range(request.get("shots", 0))]
    keys = [shot.read_out(k) for k, shot in enumerate(shots)]
    counts = dict(sorted(Counter(keys).items()))

    def expectation(terms: list[Term]) -> Json:
        if not log.dynamic:
            return {"term_sums": [str(first.term_sum(factors)) for _, factors in terms]}
        values = [shot.value(terms) for shot in shots]
        return {"sum": str(sum(values)), "sum_of_squares": str(sum(value**2 for value in values))}

    results = {
        "state_digest": state_digest(first.state, log.width),
        "weight": str(weight(*first.state)),
        "amplitudes": [[str(part) for part in first.amplitude(int(index))] for index in request.get("amplitudes", [])],
        "likely": first.likely()[: request.get("likely", 0)],
        "counts": len(counts) <= 65536 and counts,
        "counts_digest": keys and sha256("".join(f"{key}:{count}\n" for key, count in counts.items())),
        "memory_digest": request.get("memory") and sha256("".join(key + "\n" for key in keys)),
        "expectations": [expectation(parse_observable(text)) for text in request.get("observables", [])],
    }
    return {field: value for field, value in results.items() if value}


# error-bound.md


def gate_effect(gate: Json, live: set[int], one: int) -> tuple[float, float, float]:
    hi, lo, products = 0.0, MAX, 0
    for matrix in matrices_of(gate):
        products = max(products, *(sum(part % one != 0 for entry in row for part in entry) for row in matrix))
        for i in range(len(matrix)):
            centre = radius = 0.0
            for j in range(len(matrix)):
                real = imaginary = 0.0
                for row in matrix:
                    a_re, a_im, b_re, b_im = map(float, (*row[i], *row[j]))
                    real += a_re * b_re + a_im * b_im
                    imaginary += a_re * b_im - a_im * b_re
                if i == j:
                    centre = real
                else:
                    radius += math.sqrt(real * real + imaginary * imaginary)
            hi, lo = max(hi, centre + radius), min(lo, centre - radius)
    slack = hi * 2**-46
    most, least = up(math.sqrt(hi + slack)) / one, down(math.sqrt(max(lo - slack, 0))) / one
    if gate["controls"]:
        most, least = max(most, 1), min(least, 1)
    return most, least, up(products * up(math.sqrt(2 ** len(live - set(gate["controls"])) / 2))) / one


def rounding_bound(log: Oplog) -> float:
    live = set(range(log.qubits)) if log.dynamic else set()
    most, least, rounding = 1.0, 1.0, 0.0
    blocks = [{"sum": 0.0, "other": 0.0, "limit": 1}]

    def add(cost: float) -> None:
        blocks[-1]["sum"] = up(blocks[-1]["sum"] + cost) if cost else blocks[-1]["sum"]

    for op in [*log.ops, {"op": "end of file"}]:
        if op["op"] == "gate":
            live |= set(op["targets"])
            g_most, g_least, g_rounding = gate_effect(op, live, log.one)
            most, least, rounding = up(most * g_most), down(least * g_least), up(up(rounding * g_most) + g_rounding)
            if rounding >= MAX or (log.dynamic and most >= MAX):
                return 1 if log.dynamic else MAX
        elif log.dynamic:
            add(min(up(4 * rounding + up(max(most - 1, 1 - least, 0))), 1))
            most, least, rounding = 1.0, 1.0, 0.0
            if op["op"] in ("if", "loop"):
                blocks.append({"sum": 0.0, "other": 0.0, "limit": op.get("limit", 1)})
            elif op["op"] == "else":
                blocks[-1] |= {"sum": 0.0, "other": blocks[-1]["sum"]}
            elif op["op"] == "end":
                block = blocks.pop()
                add(up(max(block["sum"], block["other"]) * block["limit"]))
    if not log.dynamic:
        return rounding
    add(2**-90)
    return blocks[0]["sum"] if blocks[0]["sum"] <= 0.5 else 1


# probe.md


def probe(routine: str, seed: int, seeded_cases: int) -> tuple[int, str]:
    """The number of cases and the answers' digest."""
    bits = 64 if routine == "fx128" else 32
    powers = [2**k for k in range(bits) if bits == 32 or (k + 3) % 16 <= 4]
    edges = sorted({wrap(sign * (power + step), bits) for power in powers for step in (-1, 0, 1) for sign in (1, -1)})
    cases = [(a, b) for a in edges for b in edges]
    if routine == "fx64_fused":
        cases = [(a, b) for a, b in cases if abs(a) < 2**29 and (b % 2 or b % 2**30 == 0)]
    if routine == "fx64_single":
        cases = [(a, 64 * b) for a, b in cases if abs(a) < 2**22 and abs(b) <= 2**24 and (b % 2 or b % 2**24 == 0)]
    for n in range(seeded_cases):
        block = draw(seed, n, ("mul_wide", "fx64", "fx64_fused", "fx128", "fx64_single").index(routine), 2)
        a, b = wrap(block, bits), wrap(block >> 64, bits)
        if routine == "fx64_fused":
            a, b = int(math.fmod(a, 2**29)), b | 1
        if routine == "fx64_single":
            a, b = int(math.fmod(a, 2**22)), 64 * (int(math.fmod(b, 2**24)) | 1)
        cases.append((a, b))
    answers = (a * b if routine == "mul_wide" else fx(a, b, 2 ** (bits - 2)) for a, b in cases)
    return len(cases), hashlib.sha256(b"".join(x.to_bytes(16, "little", signed=True) for x in answers)).hexdigest()


# certificate.md


def signed_statement(certificate: Path, key: Ed25519PublicKey) -> Any:
    def decode(text: str) -> bytes:
        return base64.urlsafe_b64decode(text + "==")

    envelope = parse_json(certificate.read_text("utf-8-sig"))
    require(envelope["payloadType"] == "application/vnd.in-toto+json", "payloadType")
    payload = decode(envelope["payload"])
    for signature in envelope["signatures"]:
        try:
            key.verify(
                decode(signature["sig"]), b"DSSEv1 28 application/vnd.in-toto+json %d %s" % (len(payload), payload)
            )
        except InvalidSignature:
            continue
        return parse_json(payload.decode())
    raise Rejected("signature")


def verify(certificate: Path, public_key: Path) -> None:
    """Raises Rejected unless the certificate is verified."""
    key = load_pem_public_key(public_key.read_bytes())
    assert isinstance(key, Ed25519PublicKey)
    statement = signed_statement(certificate, key)
    require(statement["_type"] == "https://in-toto.io/Statement/v1", "_type")
    require(statement["predicateType"] == "urn:ketseal:run:1", "predicateType")

    log = Oplog(Path(str(certificate).removesuffix(".cert.json") + ".oplog").read_bytes().decode("utf-8-sig"))
    require([subject["digest"] for subject in statement["subject"]] == [{"sha256": log.digest}], "subject")
    claims = statement["predicate"]
    request, source, bound = claims.pop("request"), claims.pop("source", None), claims.pop("error_bound")
    claims.pop("conformance", None)  # Only a caller who requires conformance looks at it.
    require(claims.pop("width") == log.width, "width")
    require(("seed" in request) == (log.dynamic or request.get("shots", 0) > 0), "seed")

    rounding, translation = rounding_bound(log), bound["translation"]
    require(translation == 0 or (translation > 0 and source), "translation")
    total = min(up(rounding + translation), MAX) if translation else rounding
    require(bound == {"rounding": rounding, "translation": translation, "total": total}, "error_bound")

    require(claims["implementations"], "implementations")
    for implementation in claims.pop("implementations"):
        require(("fx64" if log.width == 32 else "fx128") in [p["routine"] for p in implementation["probes"]], "probes")
        for claim in implementation["probes"]:
            truth = probe(claim["routine"], int(claim["seed"]), claim["seeded_cases"])
            require(claim["seeded_cases"] >= 4096 and (claim["cases"], claim["answers_digest"]) == truth, "probes")

    results = replay(log, request)
    for field in sorted(claims | results):
        require(claims.get(field) == results.get(field), field)


if __name__ == "__main__":
    verify(Path(sys.argv[1]), Path(sys.argv[2]))
    print("verified")
