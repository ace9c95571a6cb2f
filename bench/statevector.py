"""Whole circuits beside qsim, and beside Qiskit Aer and Qulacs."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from qiskit.qasm2 import QASM2ParseError

from bench import peers
from bench.harness import Bench, Cell, Table, progress, require, timed

SLICES = 64
# Below this size a process's start would hide the work, so a file is timed from its reading to its digest.
PROCESS_QUBITS = 20
LIBRARY_STAGES = ("read", "compile", "prepare", "open device", "simulate")


def spread(state: peers.Amplitudes) -> dict[int, complex]:
    """The largest amplitude of each slice of the state, so that a sparse state is checked where it is not 0."""
    size = max(len(state) // SLICES, 1)
    indices = (start + int(np.abs(state[start : start + size]).argmax()) for start in range(0, len(state), size))
    return {index: complex(state[index]) for index in indices}


def require_same_state(what: str, found: peers.Amplitudes, reference: dict[int, complex]) -> None:
    """Up to a global phase, which a gate's definition does not carry."""
    due = np.array(list(reference.values()))
    error = np.linalg.norm(found * np.exp(1j * np.angle(np.vdot(found, due))) - due) / np.linalg.norm(due)
    require(error < 2e-3, f"{what} and qsim computed different states: a relative error of {error:.2g}")


def compare(bench: Bench, options: Namespace, file: Path, static: peers.Static, whole: bool) -> dict[str, Cell]:
    qsim = peers.Qsim(static.circuit, bench.threads, options.avx2)
    reference = spread(qsim.state())
    indices = [str(static.source_index(index)) for index in reference]
    command = bench.run_command(file, "--amplitudes", ",".join(indices), device=options.device)
    command += ["--instruction-set", "AVX2"] if options.avx2 else []
    answer = bench.ask(command)
    require_same_state(
        f"{file.name}: Ketseal", np.array([complex(*answer["amplitudes"][i]) for i in indices]), reference
    )

    timers = {"Ketseal": bench.process(command) if whole else bench.stages(command, *LIBRARY_STAGES)}
    timers |= {f"qsim {size}": timed(partial(qsim.simulate, size)) for size in options.fusion}
    others: dict[str, peers.Aer | peers.Qulacs] = {}
    if options.aer:
        others["Aer"] = peers.Aer(static.circuit, list(reference), bench.threads)
    if options.qulacs:
        others["Qulacs"] = peers.Qulacs(static.circuit, list(reference))
    for name, peer in others.items():
        require_same_state(f"{file.name}: {name}", peer.simulate(), reference)
        timers[name] = timed(peer.simulate)

    best = bench.best(timers)
    qsim_seconds, fusion = min((best[f"qsim {size}"], size) for size in options.fusion)
    row: dict[str, Cell] = {
        "qubits": static.circuit.num_qubits,
        "width": answer["width"],
        "Ketseal, s": best["Ketseal"],
    }
    row |= {"qsim, s": qsim_seconds, "qsim's fusion": fusion, "qsim / Ketseal": qsim_seconds / best["Ketseal"]}
    for name in others:
        row |= {f"{name}, s": best[name], f"{name} / Ketseal": best[name] / best["Ketseal"]}
    return row


def with_means(table: Table) -> Table:
    require(table.rows, "there is no circuit to measure")
    table.add_geometric_mean(*(name for name in table.rows[0] if name.endswith("/ Ketseal")))
    return table


def families(bench: Bench, options: Namespace) -> Iterator[Table]:
    """The six families beside qsim: our whole process against its simulation call at its best fusion size."""
    for qubits in options.qubits:
        table = Table(f"Six families, {qubits} qubits{', AVX2 only' * options.avx2}")
        for family in options.families:
            file = bench.family(family, qubits)
            static = peers.static_part(peers.load(file))
            assert static
            table.add({"family": family, **compare(bench, options, file, static, whole=True)})
        yield with_means(table)


def circuits(bench: Bench, options: Namespace) -> Iterator[Table]:
    """The same for the static OpenQASM 2 files below --folder, from --min-qubits to --max-qubits in use."""
    require(options.folder, "the suite `circuits` needs --folder")
    table = Table(f"Circuits from files{', AVX2 only' * options.avx2}")
    for file in sorted(options.folder.rglob("*.qasm")):
        try:
            static = peers.static_part(peers.load(file))
        except QASM2ParseError:
            static = None
        if not static:
            progress(f"{file.name}: left out, as it is no static OpenQASM 2 circuit")
        elif options.min_qubits <= static.circuit.num_qubits <= options.max_qubits:
            whole = static.circuit.num_qubits >= PROCESS_QUBITS
            row = compare(bench, options, file, static, whole)
            table.add({"circuit": file.stem, **row, "timed": "process" if whole else "library"})
    yield with_means(table)
