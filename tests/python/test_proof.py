"""The proof of specs/proof.md: both solvers accept it, and it refutes every mutant of the functions that it covers."""

import hashlib
import re
import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest

from conftest import PROGRAMS, ROOT

sys.path.insert(0, str(ROOT / "proof"))
import queries
from translate import Instruction, Module, Refused, disassemble, translate

SOLVERS = {"z3": ["z3", "-in"], "cvc5": ["cvc5", "--lang=smt2", "--produce-models"]}
QUERIES = sorted((PROGRAMS / "proof/queries").glob("*.smt2"))
MUTANTS = [
    name
    for name, fault in tomllib.loads((ROOT / "mutants/vulkan.toml").read_text()).items()
    if fault["file"] == "arithmetic.glsl" and "Gates32" in fault["modules"]
]


def solve(solver, query):
    done = subprocess.run(SOLVERS[solver], input=query, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def values(solver, query, terms):
    """The terms in a model of the query, as signed integers."""
    answer = solve(solver, query + "".join(f"(get-value ({term}))\n" for term in terms))
    assert answer.startswith("sat\n")
    numbers = []
    for radix, digits in re.findall(r"#([xb])(\w+)\)\)$", answer, re.MULTILINE):
        bits = len(digits) * (4 if radix == "x" else 1)
        numbers.append((int(f"0{radix}{digits}", 0) + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1))
    return numbers


def mutant_module(name):
    code = disassemble("spirv-dis", PROGRAMS / "mutants/vulkan" / name / "Gates32.spv")
    return Module(code, code)


@pytest.fixture(scope="module")
def shipped():
    return queries.load_shipped("spirv-dis", sorted((PROGRAMS / "kernels/vulkan").glob("*.spv")))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("query", QUERIES, ids=lambda path: path.stem)
def test_no_values_refute_a_query(solver, query):
    assert solve(solver, query.read_text()) == "unsat\n"


def test_the_program_holds_the_digest_of_the_queries_about_its_kernels(ketseal, shipped):
    assert {path.name: path.read_text() for path in QUERIES} == queries.all_queries(shipped)
    program = ketseal.path.read_bytes()
    assert hashlib.sha256(b"".join(path.read_bytes() for path in QUERIES)).hexdigest().encode() in program
    for name in shipped:
        assert (PROGRAMS / "kernels/vulkan" / f"{name}.spv").read_bytes() in program


@pytest.mark.parametrize("name", MUTANTS)
def test_a_mutant_has_a_counterexample(name):
    module = mutant_module(name)
    theorems = queries.theorems(translate(module, "mul_wide"), translate(module, "fx64"))
    failed = [theorem for theorem, claim in theorems.items() if solve("z3", claim.query()) == "sat\n"]
    assert len(failed) == 1

    # Without lemmas the query has the real products. One solver finds the operands, and the other evaluates them.
    direct = replace(theorems[failed[0]], uses=())
    a, b = values("cvc5", direct.query(), ["a", "b"])
    operands = f"(and (= a (_ bv{a % 2**32} 32)) (= b (_ bv{b % 2**32} 32)))"
    function = failed[0].split("-")[0]
    query = replace(direct, statement=f"(not {operands})").query()
    given, specified = values(
        "z3", query, [f"({function} a b)", "(rounded-product a b)" if function == "fx64" else "(product a b)"]
    )
    assert given != specified == ((a * b + 2**29) >> 30 if function == "fx64" else a * b)


def test_the_mutants_cover_every_theorem():
    assert {"native-unsigned", "portable-lost-carry", "lost-carry"} <= set(MUTANTS)


@pytest.mark.parametrize("name", [name for name, claim in queries.lemmas().items() if claim.uses])
def test_a_lemma_does_not_follow_from_a_contradiction(name):
    claim = queries.lemmas()[name]
    assert solve("z3", replace(claim, statement="false").query()) == "sat\n"


def test_kernels_that_differ_are_refused(shipped):
    with pytest.raises(Refused, match="fx64 is not the same"):
        queries.all_queries(shipped | {"Gates32": mutant_module("ties-down")})
    with pytest.raises(Refused, match="mul_wide is in"):
        queries.all_queries(shipped | {"Sums64": shipped["Hash"]})
    with pytest.raises(Refused, match="different code"):
        Module(shipped["Gates32"].code, mutant_module("ties-down").code)


def with_opcode(opcode):
    return lambda line: [replace(line, opcode=opcode)]


@pytest.mark.parametrize(
    ("opcode", "change", "reason"),
    [
        ("OpIAddCarry", with_opcode("OpISubBorrow"), "no known instruction"),
        ("OpLabel", lambda line: [line, Instruction("", "OpBranch", (line.result,))], "no known instruction"),
        ("OpStore", lambda line: [], "read before it is written"),
        ("OpTypeInt", lambda line: [replace(line, operands=("16", "0"))], "32-bit"),
        ("OpIAdd", lambda line: [line, Instruction("", "OpDecorate", (line.result, "RelaxedPrecision"))], "decorated"),
        (
            "OpConstant",
            lambda line: [replace(line, operands=(line.operands[0], "32"))] if line.operands[1] == "30" else [line],
            "32 or more",
        ),
    ],
)
def test_code_with_another_meaning_is_refused(opcode, change, reason):
    named = disassemble("spirv-dis", PROGRAMS / "kernels/vulkan/Probe.spv.named")
    code = [new for line in named for new in (change(line) if line.opcode == opcode else [line])]
    with pytest.raises(Refused, match=reason):
        translate(Module(code, code), "fx64")
