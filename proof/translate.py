"""Translates a function of a SPIR-V module to SMT-LIB, by running it on symbols. What it does not know, it refuses."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The terms of a value's components. Each is a 32-bit word, or a Bool.
Value = tuple[str, ...]

DEBUG = {"OpName", "OpMemberName", "OpSource", "OpSourceExtension", "OpModuleProcessed"}
NATIVE_MULTIPLY = ("SpecId", "0")  # kIdNativeMultiply.
BINARY = {"OpIAdd": "bvadd", "OpISub": "bvsub", "OpIMul": "mul32", "OpBitwiseAnd": "bvand", "OpBitwiseOr": "bvor"}
SHIFTS = {"OpShiftLeftLogical": "bvshl", "OpShiftRightLogical": "bvlshr", "OpShiftRightArithmetic": "bvashr"}
# These give both words of a result at twice the width.
EXTENDED = {
    "OpIAddCarry": ("bvadd", "unsigned"),
    "OpSMulExtended": ("mul64", "signed"),
    "OpUMulExtended": ("mul64", "unsigned"),
}


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Instruction:
    result: str
    opcode: str
    operands: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((self.opcode, *self.operands))


def disassemble(spirv_dis: str, path: Path) -> list[Instruction]:
    text = subprocess.check_output([spirv_dis, "--raw-id", "--no-header", "--no-indent", path], encoding="utf-8")
    instructions = []
    for words in filter(None, map(str.split, text.splitlines())):
        result, opcode, *operands = (words[0], *words[2:]) if words[0].startswith("%") else ("", *words)
        instructions.append(Instruction(result, opcode, tuple(operands)))
    return instructions


class Module:
    """The code is that of `shipped`. `named` only tells which function is which, and may differ in nothing else."""

    def __init__(self, shipped: list[Instruction], named: list[Instruction]) -> None:
        self.code = [line for line in shipped if line.opcode not in DEBUG]
        if self.code != [line for line in named if line.opcode not in DEBUG]:
            raise Refused("the module and its twin with names hold different code")
        self.definitions = {line.result: line for line in self.code}
        self.decorations = [line.operands for line in self.code if line.opcode == "OpDecorate"]
        self.names = [line.operands for line in named if line.opcode == "OpName"]

    def find(self, name: str) -> str | None:
        """The id of the function. glslang puts the types of the parameters after its name, as in "fx64(u1;u1;"."""
        found = [target for target, text, *_ in self.names if text.startswith(f'"{name}(')]
        if len(found) > 1:
            raise Refused(f"{len(found)} functions are called {name}")
        return found[0] if found else None

    def body(self, function: str) -> Iterator[Instruction]:
        return iter(self.code[self.code.index(self.definitions[function]) + 1 :])

    def is_of_words(self, type_id: str) -> bool:
        definition = self.definitions[type_id]
        match definition.opcode, definition.operands:
            case "OpTypeInt", ("32", _):
                return True
            case ("OpTypeVector", (inner, _)) | ("OpTypePointer", ("Function", inner)):
                return self.is_of_words(inner)
            case "OpTypeStruct", members:
                return all(self.definitions[m].opcode == "OpTypeInt" and self.is_of_words(m) for m in members)
        return False

    def require_plain(self, line: Instruction) -> None:
        """Another type, or a decoration such as RelaxedPrecision, would give the instruction another meaning."""
        if not self.is_of_words(line.operands[0]) or any(target == line.result for target, *_ in self.decorations):
            raise Refused(f"{line} is decorated, or is not of 32-bit integers")

    def constant(self, name: str) -> Value:
        line = self.definitions[name]
        match line.opcode, line.operands:
            case "OpConstant", (_, number):
                self.require_plain(line)
                return (f"#x{int(number) % 2**32:08x}",)
            case "OpSpecConstantTrue", _ if (name, *NATIVE_MULTIPLY) in self.decorations:
                return ("native",)
            case "OpSpecConstantComposite", (_, *parts):
                return tuple(term for part in parts for term in self.constant(part))
        raise Refused(f"{line} is no known constant")


@dataclass
class Variable:
    value: Value | None = None


def literal(term: str) -> int:
    if not re.fullmatch("#x[0-9a-f]{8}", term):
        raise Refused("a shift or an index is not constant")
    return int(term[2:], 16)


class Call:
    """One call of a function without branches. `terms` names every term that has been computed, in order."""

    def __init__(self, module: Module, terms: dict[str, str]) -> None:
        self.module = module
        self.terms = terms
        self.values: dict[str, Value] = {}
        self.variables: dict[str, Variable] = {}
        self.components: dict[str, tuple[str, int]] = {}  # Pointers into variables, for reading only.

    def run(self, function: str, arguments: list[Variable]) -> Value:
        self.module.require_plain(self.module.definitions[function])
        unbound = iter(arguments)
        body = self.module.body(function)
        while (line := next(body)).opcode != "OpReturnValue":
            if line.result and line.opcode != "OpLabel":
                self.module.require_plain(line)
            match line.opcode, line.operands:
                case "OpLabel", ():
                    pass
                case "OpFunctionParameter", _:
                    self.variables[line.result] = next(unbound)
                case "OpVariable", (_, "Function"):
                    self.variables[line.result] = Variable()
                case "OpAccessChain", (_, variable, index):
                    self.components[line.result] = variable, literal(self.value(index)[0])
                case "OpStore", (variable, value):
                    self.variable(variable).value = self.value(value)
                case _:
                    self.values[line.result] = self.compute(line)
        return self.value(line.operands[0])

    def compute(self, line: Instruction) -> Value:
        match line.opcode, line.operands[1:]:
            case "OpLoad", (pointer,):
                return self.load(pointer)
            case "OpFunctionCall", (function, *arguments):
                if function != self.module.find("mul_wide"):
                    return Call(self.module, self.terms).run(function, [self.variable(name) for name in arguments])
                # It has a theorem of its own, so it stays a call.
                return self.words(f"(mul_wide {' '.join(term for name in arguments for term in self.load(name))})")
            case "OpBitcast", (value,):
                return self.value(value)
            case "OpCompositeConstruct", parts:
                return tuple(term for part in parts for term in self.value(part))
            case "OpCompositeExtract", (value, index):
                return (self.value(value)[int(index)],)
            case "OpSelect", operands:
                return self.each("ite", operands)
            case opcode, operands if opcode in BINARY:
                return self.each(BINARY[opcode], operands)
            case opcode, (value, shift) if opcode in SHIFTS:
                if max(map(literal, self.value(shift))) >= 32:
                    raise Refused(f"{line} is undefined: it shifts by 32 or more")
                return self.each(SHIFTS[opcode], (value, shift))
            case opcode, (left, right) if opcode in EXTENDED:
                operator, extend = EXTENDED[opcode]
                (x,), (y,) = self.value(left), self.value(right)
                return self.words(f"({operator} ({extend} {x}) ({extend} {y}))")
        raise Refused(f"{line} is no known instruction")

    def value(self, name: str) -> Value:
        return self.values[name] if name in self.values else self.module.constant(name)

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise Refused(f"{self.module.definitions[name]} is no variable of the function")
        return self.variables[name]

    def load(self, pointer: str) -> Value:
        if pointer in self.components:
            variable, index = self.components[pointer]
            return (self.load(variable)[index],)
        value = self.variable(pointer).value
        if value is None:
            raise Refused("a variable is read before it is written")
        return value

    def each(self, operator: str, operands: tuple[str, ...]) -> Value:
        columns = zip(*map(self.value, operands), strict=True)
        return tuple(self.name(f"({operator} {' '.join(column)})") for column in columns)

    def words(self, wide: str) -> Value:
        return f"(low {self.name(wide)})", f"(high {self.name(wide)})"

    def name(self, term: str) -> str:
        return self.terms.setdefault(term, f"t{len(self.terms)}")


def translate(module: Module, name: str) -> str | None:
    """The definition of a function of two words that returns two, or None if the module has no such function.

    It holds no id of the module's, so equal code gives equal text.
    """
    function = module.find(name)
    if function is None:
        return None
    terms: dict[str, str] = {}
    arguments = [Variable(("a",)), Variable(("b",))]
    low, high = Call(module, terms).run(function, arguments)
    if [argument.value for argument in arguments] != [("a",), ("b",)]:
        raise Refused(f"{name} changes its arguments")
    return (
        f"; Translated from SPIR-V.\n(define-fun {name} ((a Word) (b Word)) Wide\n"
        + "".join(f"  (let (({symbol} {term}))\n" for term, symbol in terms.items())
        + f"  (concat {high} {low}){')' * len(terms)})\n"
    )
