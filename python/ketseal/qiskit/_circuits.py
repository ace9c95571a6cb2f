"""Walks a Qiskit circuit once, and hands each instruction to the compiler's builder."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.circuit.classical import expr
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Clifford
from qiskit.synthesis import synth_permutation_basic

from ketseal import _core
from ketseal._error import Error
from ketseal.qiskit import _classical as classical
from ketseal.qiskit._observables import pauli_sum

# The compiler's table has Qiskit's standard gates under their own names, but for these. None: not in the table.
TABLE_NAMES = {
    "global_phase": "gphase",
    "mcx": "c3x",
    "c3sx": "c3sqrtx",
    "rcccx": "rc3x",
    "dcx": None,
    "xx_plus_yy": None,
    "xx_minus_yy": None,
}
NOISE = {"kraus", "superop", "quantum_channel", "qerror_loc", "roerror"}
MOST_REPEATS = 1 << 24
PLAIN = _core.Modifiers([], False)


@dataclass(frozen=True)
class Scope:
    """What the instructions of a block or a definition stand under."""

    places: classical.Places
    modifiers: _core.Modifiers = PLAIN
    counters: Mapping[Any, int] = field(default_factory=dict)  # The values of the for loops' parameters.
    loops_to_break: int = 0  # How many of the op-log's loops a `break` leaves; a `continue` leaves one.

    def under(self, controls: Sequence[int] = (), inverse: bool = False) -> "Scope":
        outer = self.modifiers
        return replace(self, modifiers=_core.Modifiers([*outer.controls, *controls], outer.inverse != inverse))


def registers_of(circuit: Any) -> list[tuple[str, int]]:
    """The circuit's own, unless they overlap or leave bits out. Either way, bits keep their numbers."""
    if [clbit for register in circuit.cregs for clbit in register] == list(circuit.clbits):
        return [(register.name, register.size) for register in circuit.cregs if register.size]
    return [("bits", circuit.num_clbits)]


def has_jump(body: Any, kind: type) -> bool:
    """Whether it holds a break_loop or a continue_loop that belongs to the loop around it."""
    ops = [one.operation for one in body.data if not one.is_standard_gate()]
    blocks = (block for op in ops if isinstance(op, qc.IfElseOp | qc.SwitchCaseOp | qc.BoxOp) for block in op.blocks)
    return any(isinstance(op, kind) for op in ops) or any(has_jump(block, kind) for block in blocks)


def table_name(instruction: Any) -> str | None:
    """A CircuitInstruction has a standard gate's own name, even if the gate was renamed."""
    return TABLE_NAMES.get(instruction.name, instruction.name) if instruction.is_standard_gate() else None


@contextmanager
def needing_numbers(op: Any) -> Iterator[None]:
    """Qiskit makes some definitions and matrices only on demand, and cannot while a parameter is unbound."""
    try:
        yield
    except (TypeError, ValueError, QiskitError) as error:
        advice = "if it has parameters, bind them first with assign_parameters"
        raise Error("input", f"Qiskit cannot work out '{op.name}' ({error}); {advice}") from error


def definition_of(op: Any) -> Any:
    with needing_numbers(op):
        return getattr(op, "definition", None)


def matrix_of(op: Any) -> NDArray[np.complex128]:
    with needing_numbers(op):
        return numbers(op.to_matrix())


def has_plain_base(gate: Any) -> bool:
    """Whether a controlled gate is no more than its base under controls.

    Some also have ancillas, or a phase as CUGate does. Binding parameters misses the definition of a base, so
    one with parameters must do without it.
    """
    base = gate.base_gate
    if base is None or gate.num_qubits != gate.num_ctrl_qubits + base.num_qubits:
        return False
    if isinstance(base, library.UGate):
        return len(gate.params) == 3
    return not base.params or isinstance(base, library.UnitaryGate) or bool(table_name(qc.CircuitInstruction(base)))


def numbers(array: Any) -> NDArray[np.complex128]:
    return np.ascontiguousarray(array, dtype=np.complex128).reshape(-1)


class Translation:
    def __init__(self, circuit: Any) -> None:
        if not isinstance(circuit, qc.QuantumCircuit):
            raise Error("usage", f"found {type(circuit).__name__}, expected a QuantumCircuit")
        if circuit.num_input_vars or circuit.num_captured_vars:
            raise Error("input", "the circuit has input variables, for which a run has no values")
        self.parameters = list(circuit.parameters)
        self.builder = _core.new_builder(circuit.num_qubits, registers_of(circuit))
        # Each distinct expression, and whether it is a global phase, is a parameter of the builder.
        self.expressions: dict[tuple[Any, bool], _core.Parameter] = {}
        try:
            self.add_circuit(circuit, range(circuit.num_qubits), range(circuit.num_clbits), Scope({}))
        except RecursionError:
            limit = sys.getrecursionlimit()
            raise Error("limit", f"the circuit nests too deeply for Python's recursion limit of {limit}") from None

    def values(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The builder's values, from a row of the circuit's for each point."""
        column_of = {parameter: column for column, parameter in enumerate(self.parameters)}
        values = np.empty((len(points), len(self.expressions)))
        for place, (expression, is_phase) in enumerate(self.expressions):
            used = list(expression.parameters)
            if unbound := [parameter.name for parameter in used if parameter not in column_of]:
                raise Error("input", f"a gate's definition has the unbound parameter {unbound[0]}")
            values[:, place] = evaluate(expression, used, points[:, [column_of[parameter] for parameter in used]])
            if is_phase:
                values[:, place] %= math.tau  # As binding does.
        return values

    def table(self, columns: Mapping[str, Any]) -> NDArray[np.float64]:
        """A row for each point, from each parameter's values by name."""
        names = [parameter.name for parameter in self.parameters]
        if missing := [name for name in names if name not in columns]:
            raise Error("usage", f"the parameter {missing[0]} has no value")
        if unknown := columns.keys() - set(names):
            raise Error("usage", f"the circuit has no parameter {min(unknown)}")
        if not names:
            return np.empty((1, 0))
        try:
            table = np.column_stack([np.asarray(columns[name], complex) for name in names])
        except (TypeError, ValueError, OverflowError):
            raise Error("usage", "expected as many real numbers for each parameter") from None
        if table.shape[1] != len(names):
            raise Error("usage", "found a list as the value of a parameter, expected a real number")
        if table.imag.any():
            raise Error("usage", f"found the value {table[table.imag != 0][0]}, expected a real number")
        return np.array(table.real)

    def compile(self, values: Mapping[str, Any], options: _core.CompileOptions) -> _core.Program:
        points = self.values(self.table({name: [value] for name, value in values.items()}))
        return _core.compile_circuit(self.builder, points[0].tolist(), options)

    def angle(self, value: Any, scope: Scope, is_phase: bool = False) -> float | _core.Parameter:
        if isinstance(value, qc.ParameterExpression):
            if scope.counters:
                value = value.bind(dict(scope.counters), allow_unknown_parameters=True)
            if value.parameters:
                return self.expressions.setdefault((value, is_phase), _core.Parameter(len(self.expressions)))
        return real(value)

    def add_circuit(self, circuit: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        builder, modifiers = self.builder, scope.modifiers
        qubit_of = dict(zip(circuit.qubits, qubits, strict=True))
        places = {**scope.places, **{clbit: [bit] for clbit, bit in zip(circuit.clbits, clbits, strict=True)}}
        places |= {variable: self.allocate(variable) for variable in circuit.iter_declared_vars()}
        scope = replace(scope, places=places)
        if (phase := self.angle(circuit.global_phase, scope, is_phase=True)) != 0:
            builder.gate("gphase", [], [phase], modifiers)
        for instruction in reversed(circuit.data) if modifiers.inverse else circuit.data:
            operands = [qubit_of[qubit] for qubit in instruction.qubits]
            if name := table_name(instruction):
                angles = [one if type(one) is float else self.angle(one, scope) for one in instruction.params]
                builder.gate(name, operands, angles, modifiers)
            else:
                self.add_operation(instruction.operation, operands, [places[c][0] for c in instruction.clbits], scope)

    def allocate(self, variable: Any) -> range:
        width = classical.width_of(variable.type)
        first = self.builder.add_scratch(width)
        return range(first, first + width)

    def add_operation(self, op: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        """Anything but the gates of the table."""
        builder, modifiers = self.builder, scope.modifiers
        if (op.name in NOISE and not isinstance(op, qc.Gate)) or getattr(op, "annotations", None):
            raise Error("input", f"found noise or an annotation in '{op.name}', and these circuits run without noise")
        if isinstance(op, qc.Barrier | qc.Delay):
            pass
        elif isinstance(op, qc.Measure | qc.Reset | qc.Store | qc.ControlFlowOp | qc.BreakLoopOp | qc.ContinueLoopOp):
            if modifiers.controls or modifiers.inverse:
                raise Error("input", f"'{op.name}' cannot be controlled or inverted")
            self.add_non_unitary(op, qubits, clbits, scope)
        elif isinstance(op, library.UnitaryGate):
            builder.matrix(numbers(op.params[0]), qubits, modifiers)
        elif isinstance(op, library.PauliEvolutionGate):
            hamiltonian = pauli_sum(op.operator if isinstance(op.operator, list) else [op.operator], qubits)
            builder.evolve(hamiltonian, self.angle(op.time, scope), modifiers)
        elif isinstance(op, library.Initialize) and has_amplitudes(op):
            for qubit in qubits:
                self.add_operation(qc.Reset(), [qubit], [], scope)
            builder.prepare(numbers(op.params), qubits, modifiers)
        elif self.prepares_from_zero(op, qubits, scope):
            builder.prepare(numbers(op.params), qubits, modifiers)
        elif isinstance(op, qc.ControlledGate) and has_plain_base(op):
            with self.controlled(op, qubits, scope) as inner:
                self.add_base(op.base_gate, qubits[op.num_ctrl_qubits :], inner)
        elif isinstance(op, qc.AnnotatedOperation):
            self.add_annotated(op.base_op, op.modifiers, qubits, scope)
        elif isinstance(op, Clifford):
            self.add_circuit(op.to_circuit(), qubits, [], scope)
        elif isinstance(op, library.PermutationGate):
            self.add_circuit(synth_permutation_basic(op.pattern), qubits, [], scope)
        elif (definition := definition_of(op)) is not None:
            self.add_circuit(definition, qubits, clbits, scope)
        elif isinstance(op, qc.Gate) and hasattr(op, "__array__") and not op.is_parameterized():
            builder.matrix(matrix_of(op), qubits, modifiers)
        else:
            raise Error("input", f"'{op.name}' has no definition to simulate")

    def prepares_from_zero(self, op: Any, qubits: Sequence[int], scope: Scope) -> bool:
        """On any other state, a StatePreparation means whatever Qiskit's definition does."""
        forwards = op.name == "state_preparation" and not scope.modifiers.inverse
        return (
            forwards
            and isinstance(op, library.StatePreparation)
            and has_amplitudes(op)
            and self.builder.at_zero(qubits)
        )

    def add_base(self, op: Any, qubits: Sequence[int], scope: Scope) -> None:
        if name := table_name(qc.CircuitInstruction(op)):
            self.builder.gate(name, qubits, [self.angle(one, scope) for one in op.params], scope.modifiers)
        else:
            self.add_operation(op, qubits, [], scope)

    @contextmanager
    def controlled(self, control: Any, qubits: Sequence[int], scope: Scope) -> Iterator[Scope]:
        controls = qubits[: control.num_ctrl_qubits]
        flipped = [qubit for k, qubit in enumerate(controls) if not control.ctrl_state >> k & 1]
        for qubit in flipped:
            self.builder.gate("x", [qubit], [], PLAIN)
        yield scope.under(controls)
        for qubit in flipped:
            self.builder.gate("x", [qubit], [], PLAIN)

    def add_annotated(self, base: Any, modifiers: Sequence[Any], qubits: Sequence[int], scope: Scope) -> None:
        if not modifiers:
            return self.add_base(base, qubits, scope)
        *inner, outer = modifiers
        if isinstance(outer, qc.InverseModifier):
            self.add_annotated(base, inner, qubits, scope.under(inverse=True))
        elif isinstance(outer, qc.ControlModifier):
            with self.controlled(outer, qubits, scope) as under:
                self.add_annotated(base, inner, qubits[outer.num_ctrl_qubits :], under)
        elif isinstance(outer.power, qc.ParameterExpression) and outer.power.parameters:
            raise Error("input", f"found the power {outer.power}, expected a number")
        elif float(outer.power).is_integer():
            for _ in repeats(range(abs(int(outer.power)))):
                self.add_annotated(base, inner, qubits, scope.under(inverse=outer.power < 0))
        else:
            self.builder.matrix(matrix_of(qc.AnnotatedOperation(base, list(modifiers))), qubits, scope.modifiers)

    def add_non_unitary(self, op: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        builder = self.builder
        if isinstance(op, qc.Measure):
            builder.measure(qubits[0], clbits[0])
        elif isinstance(op, qc.Reset):
            builder.reset(qubits[0])
        elif isinstance(op, qc.Store):
            classical.store(
                builder, classical.bits_of(op.lvalue, scope.places), classical.value_of(op.rvalue, scope.places)
            )
        elif isinstance(op, qc.BreakLoopOp):
            builder.leave_loops(scope.loops_to_break)
        elif isinstance(op, qc.ContinueLoopOp):
            builder.leave_loops(1)
        elif isinstance(op, qc.IfElseOp):
            builder.begin_if(classical.condition_of(op.condition, scope.places))
            for number, block in enumerate(op.blocks):
                if number:
                    builder.begin_else()
                self.add_circuit(block, qubits, clbits, scope)
            builder.end()
        elif isinstance(op, qc.WhileLoopOp):
            builder.begin_loop(0)
            builder.begin_if([*classical.condition_of(op.condition, scope.places), *classical.NOT])
            builder.leave_loops(1)
            builder.end()
            self.add_trip(op.blocks[0], qubits, clbits, scope)
            builder.end()
        elif isinstance(op, qc.ForLoopOp):
            self.add_for(op, qubits, clbits, scope)
        elif isinstance(op, qc.SwitchCaseOp):
            self.add_switch(op, qubits, clbits, scope)
        elif isinstance(op, qc.BoxOp):
            self.add_circuit(op.blocks[0], qubits, clbits, scope)
        else:
            raise Error("input", f"'{op.name}' is control flow of an unknown kind")

    @contextmanager
    def escapable(self, needed: bool) -> Iterator[None]:
        """A loop of one trip, so that a jump can leave it."""
        if needed:
            self.builder.begin_loop(1)
        yield
        if needed:
            self.builder.leave_loops(1)
            self.builder.end()

    def add_trip(self, body: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        continues = has_jump(body, qc.ContinueLoopOp)
        with self.escapable(continues):
            self.add_circuit(body, qubits, clbits, replace(scope, loops_to_break=2 if continues else 1))

    def add_for(self, op: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        indices, counter, body = op.params
        if isinstance(counter, expr.Var):
            scope = replace(scope, places={**scope.places, counter: self.allocate(counter)})
        with self.escapable(has_jump(body, qc.BreakLoopOp)):
            for index in repeats(indices):
                if isinstance(counter, expr.Var):
                    classical.store(self.builder, scope.places[counter], [index % (1 << classical.WORD)])
                elif counter is not None:
                    scope = replace(scope, counters={**scope.counters, counter: index})
                self.add_trip(body, qubits, clbits, scope)

    def add_switch(self, op: Any, qubits: Sequence[int], clbits: Sequence[int], scope: Scope) -> None:
        """The cases stand side by side, and test a copy that none of them can change."""
        target = expr.lift(op.target)
        copy = classical.held(self.builder, classical.value_of(target, scope.places), classical.width_of(target.type))
        earlier: classical.Tokens = [0]
        for labels, block in op.cases_specifier():
            if qc.CASE_DEFAULT in labels:
                self.builder.begin_if([*earlier, *classical.NOT])
            else:
                tests = [token for label in labels for token in (*classical.equals(copy, int(label)), "or")]
                self.builder.begin_if([0, *tests])
                earlier += tests
            self.add_circuit(block, qubits, clbits, scope)
            self.builder.end()


def has_amplitudes(op: Any) -> bool:
    """A state can also be given as labels, or as one integer."""
    return len(op.params) > 1 and not isinstance(op.params[0], str)


def repeats(indices: Sequence[int]) -> Sequence[int]:
    if indices[MOST_REPEATS:]:
        raise Error("limit", f"a loop or a power is past the limit of {MOST_REPEATS} repeats")
    return indices


def evaluate(expression: Any, parameters: Sequence[Any], rows: NDArray[np.float64]) -> Any:
    """For each row, the very double that binding gives. Most expressions are one product, which NumPy is quicker at."""
    if isinstance(expression, qc.Parameter):
        return rows[:, 0]
    with suppress(ArithmeticError):
        factor = expression.bind_all(dict.fromkeys(parameters, 1.0))
        if (
            not isinstance(factor, complex)
            and math.isfinite(factor)
            and expression.structurally_equal(factor * parameters[0])
        ):
            return factor * rows[:, 0]
    try:
        return [real(expression.bind_all(dict(zip(parameters, row, strict=True)))) for row in rows.tolist()]
    except ArithmeticError as error:
        raise Error("input", f"the angle {expression} has no value here: {error}") from None


def real(value: Any) -> float:
    number = complex(value)
    if number.imag:
        raise Error("input", f"found the angle {number}, expected a real number")
    return number.real
