import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.providers import BackendV2, Options
from qiskit.result import Result
from qiskit.result.models import ExperimentResult, ExperimentResultData
from qiskit.transpiler import Target

from ketseal import _core
from ketseal._error import Error
from ketseal.qiskit._circuits import Translation
from ketseal.qiskit._jobs import Batch, Calls, Job, Settings, check_settings, evidence_of

# What the transpiler may leave as it is, beside the standard gates.
OPERATIONS = {
    "unitary": library.UnitaryGate,
    "initialize": library.Initialize,
    "state_preparation": library.StatePreparation,
    "mcx": library.MCXGate,
    "mcphase": library.MCPhaseGate,
    "store": qc.Store,
    "break_loop": qc.BreakLoopOp,
    "continue_loop": qc.ContinueLoopOp,
    **qc.get_control_flow_name_mapping(),
}
OWN_OPTIONS = {"shots": 1024, "memory": False, "seed_simulator": None, "parameter_binds": None}


def settings_in(options: dict[str, Any]) -> Settings:
    settings = cast(Settings, {name: value for name, value in options.items() if name not in OWN_OPTIONS})
    check_settings(settings)
    return settings


def experiment_of(circuit: Any, record: _core.RunRecord) -> Any:
    def numbers(keys: list[str]) -> list[str]:
        return [hex(int(key.replace(" ", ""), 2)) for key in keys]

    data: dict[str, Any] = {}
    if record.has_registers:
        data["counts"] = dict(zip(numbers(record.count_keys()), record.run.counts, strict=True))
        if memory := record.memory_keys():
            data["memory"] = numbers(memory)
    header = {
        "name": circuit.name,
        "n_qubits": circuit.num_qubits,
        "memory_slots": circuit.num_clbits,
        "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
        "metadata": circuit.metadata,
    }
    shots = record.run.shots
    return ExperimentResult(
        shots, True, ExperimentResultData(**data), status="DONE", header=header, **evidence_of(record)
    )


class Backend(BackendV2):
    """A Qiskit backend with no noise, no coupling map and no fixed size. Transpiling for it is optional.

    Its options are `shots`, `memory`, `seed_simulator`, `parameter_binds` and the settings of `Sampler`.
    """

    def __init__(self, **options: Any) -> None:
        settings_in(options)
        description = "Exact-integer simulation with signed results"
        super().__init__(name="ketseal", description=description, backend_version=_core.version(), **options)
        self._restart_calls()

    def _restart_calls(self) -> None:
        self._seed = self.options.seed_simulator
        self._calls = Calls(self._seed)

    @classmethod
    def _default_options(cls) -> Any:
        settings = {**dict.fromkeys(Settings.__annotations__), "device": "auto", "noise_model": None}
        return Options(**OWN_OPTIONS, **settings)

    @cached_property
    def target(self) -> Any:
        target = Target(description=self.description, num_qubits=None)
        for name, operation in (library.get_standard_gate_name_mapping() | OPERATIONS).items():
            target.add_instruction(operation, name=name)
        return target

    @property
    def max_circuits(self) -> None:
        return None

    def set_options(self, **options: Any) -> None:
        """Changes the defaults of `run`. Setting a seed starts its calls afresh."""
        settings_in({**self.options, **options})
        super().set_options(**options)
        if "seed_simulator" in options:
            self._restart_calls()

    def run(self, run_input: Any, **options: Any) -> Job:
        """Runs a circuit or a list of them, and returns when all are done.

        With a `seed_simulator` of its own, a call gives the same shots every time. `parameter_binds` has a
        dictionary for each circuit, from each parameter to its list of values.
        """
        if self.options.seed_simulator != self._seed:  # It was set on `options` itself.
            self._restart_calls()
        seed = options.get("seed_simulator")
        options = {**self.options, **options}
        circuits = list(run_input) if isinstance(run_input, Sequence) else [run_input]
        binds = options["parameter_binds"] or [{}] * len(circuits)
        if len(binds) != len(circuits):
            raise Error(
                "usage", f"found {len(binds)} parameter_binds, expected one for each of {len(circuits)} circuits"
            )
        if not options["shots"]:
            raise Error("usage", f"shots: found {options['shots']}, expected at least 1")
        translations = [Translation(circuit) for circuit in circuits]
        batch = Batch(settings_in(options), self._calls if seed is None else Calls(seed))
        experiments = []
        for circuit, translation, values in zip(circuits, translations, binds, strict=True):
            points = translation.table({str(parameter): column for parameter, column in values.items()})
            records = batch.sweep(translation, points, shots=options["shots"], memory=bool(options["memory"]))
            experiments += [experiment_of(circuit, record) for record in records]
        result = Result(
            backend_name=self.name,
            backend_version=self.backend_version,
            job_id=str(uuid.uuid4()),
            success=True,
            status="COMPLETED",
            results=experiments,
            metadata=batch.metadata(),
        )
        return Job(result, self)
