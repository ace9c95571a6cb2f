"""What starting, signing, verifying, width 64 and Vulkan cost, each against Ketseal's own plain run."""

import json
import shlex
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.harness import Bench, Cell, Table, require

# The digest and nothing more: asking for an amplitude turns off the search for the most likely outcomes.
PLAIN = ("--amplitudes", 0)


def each_family(
    bench: Bench, options: Namespace, title: str, measure: Callable[[Path], dict[str, Cell]]
) -> Iterator[Table]:
    """A table for each size, with the geometric mean of each ratio."""
    for qubits in options.qubits:
        table = Table(f"{title}, {qubits} qubits")
        for family in options.families:
            table.add({"family": family, **measure(bench.family(family, qubits))})
        table.add_geometric_mean(*(name for name in table.rows[0] if " / " in name))
        yield table


def signed_run(bench: Bench, file: Path) -> list[object]:
    """Leaves run.oplog and run.cert.json in the scratch folder."""
    if not (bench.scratch / "bench.key").exists():
        bench.call([bench.programs / "ketseal", "keygen", bench.scratch / "bench"])
    signing = ("--key", bench.scratch / "bench.key", "--out", bench.scratch / "run", "--force")
    return bench.run_command(file, *PLAIN, *signing)


def startup(bench: Bench, _: Namespace) -> Iterator[Table]:
    """A 5-qubit run with every default, against a process that does nothing. Timed by hyperfine."""
    run = shlex.join([str(bench.programs / "ketseal"), "run", str(bench.family("qv", 5))])
    report = bench.scratch / "hyperfine.json"
    bench.call(["hyperfine", "--shell=none", "--warmup", 20, "--runs", 300, "--export-json", report, "true", run])
    nothing, ours = (1000 * result["median"] for result in json.loads(report.read_text())["results"])
    table = Table("Start-up")
    table.add({"true, ms": nothing, "a 5-qubit run, ms": ours, "run / true": ours / nothing})
    yield table


def signing(bench: Bench, options: Namespace) -> Iterator[Table]:
    """A signed run, probe and files included, against a plain one."""

    def measure(file: Path) -> dict[str, Cell]:
        plain, signed = bench.run_command(file, *PLAIN), signed_run(bench, file)
        best = bench.best({"plain, s": bench.process(plain), "signed, s": bench.process(signed)})
        return {**best, "signed / plain": best["signed, s"] / best["plain, s"]}

    return each_family(bench, options, "Signing", measure)


def verifying(bench: Bench, options: Namespace) -> Iterator[Table]:
    """ketseal-verify against the run, and against a bare scalar loop over the same ops on the same threads."""
    verify: list[object] = [bench.programs / "ketseal-verify", "verify", bench.scratch / "run.cert.json"]
    verify += ["--pub", bench.scratch / "bench.pub", "--threads", bench.threads]
    loop: list[object] = [bench.programs / "bench/scalar_loop", bench.scratch / "run.oplog", bench.threads]

    def measure(file: Path) -> dict[str, Cell]:
        digest = bench.ask(signed_run(bench, file))["state_digest"]

        def scalar_loop() -> float:
            bench.call(loop)
            found = bench.last_output()
            require(found["state_digest"] == digest, "the scalar loop computed another state")
            return float(found["seconds"])

        run = bench.process(bench.run_command(file, *PLAIN))
        best = bench.best({"run, s": run, "verify, s": bench.process(verify), "scalar loop, s": scalar_loop})
        ratios = {"verify / loop": best["scalar loop, s"], "verify / run": best["run, s"]}
        return {**best, **{name: best["verify, s"] / seconds for name, seconds in ratios.items()}}

    return each_family(bench, options, "Verifying", measure)


def width(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Width 64 against width 32."""

    def measure(file: Path) -> dict[str, Cell]:
        best = bench.best({f"{w}, s": bench.process(bench.run_command(file, *PLAIN, "--width", w)) for w in (32, 64)})
        return {**best, "64 / 32": best["64, s"] / best["32, s"]}

    return each_family(bench, options, "Width", measure)


def memory(bench: Bench, options: Namespace) -> Iterator[Table]:
    """The peak memory of a run with every default, against the size of its state."""

    def measure(file: Path) -> dict[str, Cell]:
        peak = bench.peak_mib(bench.run_command(file, "--json", device="auto"))
        run = bench.last_output()
        state = run["width"] / 4 * 2 ** run["qubits"] / 2**20
        return {"state, MiB": state, "peak, MiB": peak, "beyond the state, MiB": peak - state}

    return each_family(bench, options, "Peak memory", measure)


def dispatch(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Vulkan with many ops in a dispatch, against one dispatch for each op. Both must give the CPU's digest."""
    device = options.device if options.device.startswith("vulkan") else "vulkan"

    def measure(file: Path) -> dict[str, Cell]:
        tiled = bench.run_command(file, *PLAIN, device=device)
        single = [*tiled, "--ops-per-dispatch", 1]
        digests = {bench.ask(command)["state_digest"] for command in (tiled, single, bench.run_command(file, *PLAIN))}
        require(len(digests) == 1, f"{file.name}: the digests differ")
        best = bench.best({"tiled, s": bench.process(tiled), "one op a dispatch, s": bench.process(single)})
        return {**best, "one op / tiled": best["one op a dispatch, s"] / best["tiled, s"]}

    return each_family(bench, options, f"Dispatches on {device}", measure)
