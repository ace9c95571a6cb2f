"""Writes the queries of specs/proof.md into OUT/queries/, and their digest into OUT/digest.cpp."""

import argparse
import hashlib
import shutil
import sys
from pathlib import Path

from translate import Module, Refused, disassemble, translate

HEAD = """(set-option :produce-models true)
(set-logic {logic})
(define-sort Word () (_ BitVec 32))
(define-sort Wide () (_ BitVec 64))
"""
REAL_PRODUCTS = """(define-fun mul32 ((x Word) (y Word)) Word (bvmul x y))
(define-fun mul64 ((x Wide) (y Wide)) Wide (bvmul x y))
"""
ANY_PRODUCTS = """(declare-fun mul32 (Word Word) Word)
(declare-fun mul64 (Wide Wide) Wide)
"""
CLAIMS = Path(__file__).with_name("claims.smt2").read_text("utf-8")

# The sorts of each lemma's parameters.
LEMMAS = {
    "halves-fit": ["Word"] * 2,
    "distributes": ["Wide"] * 4,
    "left-sign": ["Wide"] * 2,
    "right-sign": ["Wide"] * 2,
    "has-room": ["Word"] * 2,
}
# What each function must equal, and the modules that hold it.
THEOREMS = {
    "mul_wide": ("product", {"Gates32", "Gates64", "Sums32", "Sums64", "Probe"}),
    "fx64": ("rounded-product", {"Gates32", "Probe"}),
}
FORMS = {"native": "true", "portable": "false"}


def prelude(real_products: bool) -> str:
    head = HEAD.format(logic="QF_BV") + REAL_PRODUCTS if real_products else HEAD.format(logic="QF_UFBV") + ANY_PRODUCTS
    return f"{head}\n{CLAIMS}\n"


def lemma_query(name: str) -> str:
    constants = {f"c{k}": sort for k, sort in enumerate(LEMMAS[name])}
    return (
        f"; unsat: the lemma {name} holds for all values.\n"
        + prelude(real_products=True)
        + "".join(f"(declare-const {constant} {sort})\n" for constant, sort in constants.items())
        + f"(assert (not ({name} {' '.join(constants)})))\n(check-sat)\n"
    )


def theorem_query(function: str, code: str, form: str, real_products: bool = False) -> str:
    """With real products, a model is a true counterexample, but no solver finishes when there is none."""
    meaning, _ = THEOREMS[function]
    return (
        f"; unsat: {function}, with the {form} multiply, is the {meaning} of all a and b.\n"
        + prelude(real_products)
        + f"; Translated from SPIR-V.\n(define-fun native () Bool {FORMS[form]})\n{code}\n"
        + "(declare-const a Word)\n(declare-const b Word)\n"
        + ("" if real_products else "(assert (lemmas a b))\n")
        + f"(assert (distinct ({function} a b) ({meaning} a b)))\n(check-sat)\n"
    )


def common_code(modules: dict[str, Module], function: str) -> str:
    """The one translation that all modules with this function share."""
    codes = {name: code for name, module in modules.items() if (code := translate(module, function))}
    _, holders = THEOREMS[function]
    if codes.keys() != holders:
        raise Refused(f"{function} is in {sorted(codes)}, and was expected in {sorted(holders)}")
    if len(set(codes.values())) != 1:
        raise Refused(f"{function} is not the same in all of {sorted(codes)}")
    return codes.popitem()[1]


def load_shipped(spirv_dis: str, paths: list[Path]) -> dict[str, Module]:
    return {
        path.stem: Module(disassemble(spirv_dis, path), disassemble(spirv_dis, path.with_suffix(".spv.named")))
        for path in paths
    }


def all_queries(modules: dict[str, Module]) -> dict[str, str]:
    queries = {f"lemma-{name}.smt2": lemma_query(name) for name in LEMMAS}
    for function in THEOREMS:
        code = common_code(modules, function)
        queries |= {f"theorem-{function}-{form}.smt2": theorem_query(function, code, form) for form in FORMS}
    return dict(sorted(queries.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("spirv_dis", help="the disassembler")
    parser.add_argument("modules", type=Path, nargs="+", help="every shipped module")
    arguments = parser.parse_args()
    try:
        queries = all_queries(load_shipped(arguments.spirv_dis, arguments.modules))
    except Refused as reason:
        sys.exit(f"The proof does not cover these kernels: {reason}")

    folder = arguments.out / "queries"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, query in queries.items():
        (folder / name).write_bytes(query.encode())
    digest = hashlib.sha256("".join(queries.values()).encode()).hexdigest()
    (arguments.out / "digest.cpp").write_text(
        f'#include "proof/proof.h"\n\nconst std::string_view ketseal::kProofDigest = "{digest}";\n'
    )


if __name__ == "__main__":
    main()
