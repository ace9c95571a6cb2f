"""Running and timing the programs, and printing tables."""

import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench import families

Cell = str | int | float | None
Timer = Callable[[], float]  # Does the work once, and returns the seconds that count.


@dataclass
class Table:
    title: str
    rows: list[dict[str, Cell]] = field(default_factory=list)

    def add(self, row: Mapping[str, Cell]) -> None:
        self.rows.append(dict(row))
        progress(", ".join(f"{name}: {show(cell)}" for name, cell in row.items()))

    def add_geometric_mean(self, *columns: str) -> None:
        if len(self.rows) > 1 and columns:
            label = next(iter(self.rows[0]))
            means = {name: statistics.geometric_mean(float(row[name] or 0) for row in self.rows) for name in columns}
            self.add({label: "geometric mean", **means})

    def markdown(self) -> str:
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        lines = [columns, ["---"] * len(columns), *([show(row.get(name)) for name in columns] for row in self.rows)]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def show(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if abs(cell) >= 100 else f"{cell:#.3g}"
    return "" if cell is None else str(cell)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def require(holds: object, message: str) -> None:
    if not holds:
        raise SystemExit(f"bench: {message}")


def timed(work: Callable[[], object]) -> Timer:
    def timer() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return timer


@dataclass
class Bench:
    programs: Path
    scratch: Path
    threads: int
    repeats: int
    seed: int

    def best(self, timers: Mapping[str, Timer]) -> dict[str, float]:
        """The least time of each. They take turns, so that a busy spell of the machine slows all alike."""
        least = dict.fromkeys(timers, math.inf)
        for _ in range(self.repeats):
            for name, timer in timers.items():
                time.sleep(0.1)  # A library's idle threads spin for a while, and would slow the next in turn.
                least[name] = min(least[name], timer())
        return least

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text)
        return self.scratch / name

    def family(self, name: str, qubits: int) -> Path:
        return self.write(f"{name}_{qubits}.qasm", families.circuit(name, qubits, self.seed))

    def run_command(self, file: Path, *options: object, device: str = "cpu") -> list[object]:
        return [self.programs / "ketseal", "run", file, "--device", device, "--threads", self.threads, *options]

    def call(self, command: Iterable[object]) -> str:
        """Runs the command with its output going to a file, and returns its standard error."""
        words = [str(word) for word in command]
        with (self.scratch / "stdout").open("wb") as output:
            done = subprocess.run(words, stdout=output, stderr=subprocess.PIPE, text=True)
        require(done.returncode == 0, f"{' '.join(words)[:300]} failed: {done.stderr}")
        return done.stderr

    def ask(self, command: Iterable[object]) -> Any:
        self.call([*command, "--json"])
        return self.last_output()

    def last_output(self) -> Any:
        return json.loads((self.scratch / "stdout").read_text())

    def process(self, command: list[object]) -> Timer:
        """Times the whole process."""
        return timed(lambda: self.call(command))

    def stages(self, command: list[object], *names: str) -> Timer:
        """Times these stages of a `run`, as its --profile gives them."""

        def timer() -> float:
            lines = (line.rsplit(maxsplit=3) for line in self.call([*command, "--profile"]).splitlines())
            milliseconds = {words[0]: float(words[1]) for words in lines if words[2:3] == ["ms"]}
            return sum(milliseconds[name] for name in names) / 1000

        return timer

    def peak_mib(self, command: list[object]) -> float:
        # A child of this process would start from this process's own peak, so GNU time stands between.
        return int(self.call(["time", "-f", "%M", *command]).splitlines()[-1]) / 1024
