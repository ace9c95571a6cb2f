"""Writes the queries of specs/proof.md into OUT/queries/, and their digest into OUT/digest.cpp."""

import argparse
import hashlib
import shutil
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from translate import Module, Refused, disassemble, translate

HERE = Path(__file__).parent
SORTS = """(define-sort Word () (_ BitVec 32))
(define-sort Wide () (_ BitVec 64))
"""
REAL_PRODUCTS = f"""(set-logic QF_BV)
{SORTS}(define-fun mul32 ((x Word) (y Word)) Word (bvmul x y))
(define-fun mul64 ((x Wide) (y Wide)) Wide (bvmul x y))
"""
ANY_PRODUCTS = f"""(set-logic QF_UFBV)
{SORTS}(declare-fun mul32 (Word Word) Word)
(declare-fun mul64 (Wide Wide) Wide)
"""
# The modules that hold each function.
DRAWING = {"Frames", "TemperSettle", "TemperSweep", "TemperSweepAlike"}
HOLDERS = {"mul_wide": {"Gates32", "Gates64", "Sums32", "Sums64", "Probe", *DRAWING}, "fx64": {"Gates32", "Probe"}}


@dataclass(frozen=True)
class Claim:
    """`statement` holds for all values of the parameters, by the instances of earlier lemmas in `uses`."""

    statement: str
    parameters: dict[str, str]
    uses: Sequence[str] = ()
    definitions: str = ""

    def query(self) -> str:
        """Looks for values that refute it. With lemmas, it tries every function in the place of multiplication."""
        return (
            f"; unsat: {self.statement} holds for all {', '.join(self.parameters)}.\n"
            + (ANY_PRODUCTS if self.uses else REAL_PRODUCTS)
            + f"\n{(HERE / 'claims.smt2').read_text('utf-8')}\n{self.definitions}"
            + "".join(f"(declare-const {name} {sort})\n" for name, sort in self.parameters.items())
            + "".join(f"(assert ({instance}))\n" for instance in self.uses)
            + f"(assert (not {self.statement}))\n(check-sat)\n"
        )


def lemmas() -> dict[str, Claim]:
    known: dict[str, Claim] = {}
    for name, fields in tomllib.loads((HERE / "lemmas.toml").read_text("utf-8")).items():
        claim = Claim(f"({name} {' '.join(fields['parameters'])})", **fields)
        if any(instance.split()[0] not in known for instance in claim.uses):
            raise Refused(f"the lemma {name} uses one that does not come before it")
        known[name] = claim
    return known


def theorems(mul_wide: str, fx64: str) -> dict[str, Claim]:
    """Of these translations."""

    def theorem(statement: str, definitions: str) -> Claim:
        return Claim(statement, {"a": "Word", "b": "Word"}, ["four-products a b"], definitions)

    is_product = "(= (mul_wide a b) (product a b))"
    as_proved = "; By the theorems of mul_wide.\n(define-fun mul_wide ((a Word) (b Word)) Wide (product a b))\n"
    return {
        "mul_wide-native": theorem(is_product, f"(define-fun native () Bool true)\n{mul_wide}"),
        "mul_wide-portable": theorem(is_product, f"(define-fun native () Bool false)\n{mul_wide}"),
        "fx64": theorem("(= (fx64 a b) (rounded-product a b))", as_proved + fx64),
    }


def common_code(modules: dict[str, Module], function: str) -> str:
    """The one translation that all modules with this function share."""
    codes = {name: code for name, module in modules.items() if (code := translate(module, function))}
    if codes.keys() != HOLDERS[function]:
        raise Refused(f"{function} is in {sorted(codes)}, and was expected in {sorted(HOLDERS[function])}")
    if len(set(codes.values())) != 1:
        raise Refused(f"{function} is not the same in all of {sorted(codes)}")
    return codes.popitem()[1]


def load_shipped(spirv_dis: str, paths: list[Path]) -> dict[str, Module]:
    return {
        path.stem: Module(disassemble(spirv_dis, path), disassemble(spirv_dis, path.with_suffix(".spv.named")))
        for path in paths
    }


def all_queries(modules: dict[str, Module]) -> dict[str, str]:
    """By file name. The names are numbered, so that each query follows those that it rests on."""
    claims = lemmas() | theorems(common_code(modules, "mul_wide"), common_code(modules, "fx64"))
    queries = {"range": (HERE / "range.smt2").read_text("utf-8")} | {name: c.query() for name, c in claims.items()}
    return {f"{number:02}-{name}.smt2": query for number, (name, query) in enumerate(queries.items())}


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
