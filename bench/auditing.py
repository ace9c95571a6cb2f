"""An audit against one `verify` for each certificate, and against an archive ten times as large."""

from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, run

from bench import families
from bench.harness import Bench, Table, progress, require, timed

RUNS = 1000
SHOTS = 1000


def fill(bench: Bench, archive: Path, runs: int, qubits: int, names: list[str]) -> None:
    """Signs runs of the families in turn, a hundred to a folder. Each has its own seeds, so no two are alike."""

    def sign(k: int) -> None:
        base = archive / f"{k // RUNS}/{k // 100}/run{k}"
        base.parent.mkdir(parents=True, exist_ok=True)
        source = base.with_suffix(".qasm")
        source.write_text(families.circuit(names[k % len(names)], qubits, bench.seed + k))
        command = bench.run_command(source, "--shots", SHOTS, "--seed", k, "--key", bench.scratch / "audit.key")
        run([*map(str, command), "--out", base], stdout=DEVNULL, check=True)

    progress(f"signing {runs} runs")
    with ThreadPoolExecutor(bench.threads) as pool:
        list(pool.map(sign, range(runs)))


def measure(bench: Bench, archive: Path) -> dict[str, float]:
    verifier = bench.programs / "ketseal-verify"
    options = ["--pub", bench.scratch / "audit.pub", "--threads", bench.threads]
    certificates = list((archive / "0").rglob("*.cert.json"))

    def verify_each() -> None:
        for certificate in certificates:
            bench.call([verifier, "verify", certificate, *options])

    found = bench.ask([verifier, "audit", archive, *options])
    require(found["passed"] == found["replays"] == 10 * RUNS, "not every run passed by a replay of its own")
    return bench.best(
        {
            "1,000 verify calls, s": timed(verify_each),
            "audit of 1,000, s": bench.process([verifier, "audit", archive / "0", *options]),
            "audit of 10,000, s": bench.process([verifier, "audit", archive, *options]),
        }
    )


def auditing(bench: Bench, options: Namespace) -> Iterator[Table]:
    bench.call([bench.programs / "ketseal", "keygen", bench.scratch / "audit"])
    table = Table(f"Auditing runs of {SHOTS:,} shots")
    for qubits in options.qubits:
        archive = bench.scratch / f"archive{qubits}"
        fill(bench, archive, 10 * RUNS, qubits, options.families)
        best = measure(bench, archive)
        calls, small, large = best.values()
        table.add({"qubits": qubits, **best, "audit / calls": small / calls, "10,000 / 1,000": large / small})
    yield table
