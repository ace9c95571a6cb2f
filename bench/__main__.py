"""Measures the built programs, and prints Markdown tables. Progress goes to standard error."""

import argparse
import dataclasses
import importlib
import importlib.metadata
import json
import os
import tempfile
from pathlib import Path

from bench.families import FAMILIES
from bench.harness import Bench

# Each suite's module, its sizes unless --qubits gives others, and what it measures.
SUITES: dict[str, tuple[str, list[int], str]] = {
    "families": ("statevector", [24], "the six families beside qsim (the default)"),
    "circuits": ("statevector", [], "the files below --folder beside qsim"),
    "results": ("features", [24], "what a million shots and an Ising energy add to a run"),
    "teleportation": ("features", [], "100,000 shots of a dynamic circuit beside Qiskit Aer"),
    "compiling": ("features", [], "a long file beside Qiskit's loading and Aer's preparation, with peak memory"),
    "qiskit": ("interfaces", [5, 16, 24], "sampling and an estimator sweep beside Aer, through Qiskit on both sides"),
    "startup": ("costs", [], "a 5-qubit run against a process that does nothing"),
    "signing": ("costs", [24], "a signed run against a plain one"),
    "verifying": ("costs", [24], "verify against the run and a bare scalar loop"),
    "auditing": ("auditing", [10], "an audit of 1,000 runs against 1,000 verify calls, and against 10,000"),
    "width": ("costs", [24], "width 64 against width 32"),
    "memory": ("costs", [26], "peak memory against the state's size"),
    "dispatch": ("costs", [20], "Vulkan against one dispatch for each op"),
    "sampling": ("sampling", [], "surface codes, and the .stim files below --folder, beside Stim"),
    "stim_api": ("stim_api", [], "detector samplers in Python, from a circuit to arrays, beside Stim's"),
    "tempering": ("tempering", [], "attempted flips a second, beside the annealer of dwave-samplers"),
    "ranks": ("ranks", [26], "two MPI ranks against two threads, with their memory and traffic"),
    "rates": ("rates", [26], "products and bytes a second, against the machine's own"),
}


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:14} {summary}" for name, (_, _, summary) in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"suites:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="one or more of those below, or `all`")
    add("--qubits", type=int, nargs="+", metavar="N", help="default: 24; 26 for memory and rates, 20 for dispatch")
    add("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES), metavar="NAME", help=", ".join(FAMILIES))
    add("--seed", type=int, default=1, help="of the circuits and the shots (default: 1)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="on both sides (default: all)")
    add("--repeats", type=int, default=3, help="the best of this many counts (default: 3)")
    add("--fusion", type=int, nargs="+", default=[2, 3, 4], metavar="N", help="qsim's sizes to try (default: 2 3 4)")
    add("--device", default="cpu", help="ours, beside other simulators and in `dispatch` (default: cpu)")
    add("--avx2", action="store_true", help="hold Ketseal and qsim to AVX2")
    add("--aer", action="store_true", help="add columns for Qiskit Aer")
    add("--qulacs", action="store_true", help="add columns for Qulacs")
    add("--folder", type=Path, help="of .qasm files, for `circuits`")
    add("--min-qubits", type=int, default=16, metavar="N", help="for `circuits` (default: 16)")
    add("--max-qubits", type=int, default=28, metavar="N", help="for `circuits` (default: 28)")
    add("--gates", type=int, default=10**6, metavar="N", help="for `compiling` (default: a million)")
    add("--bin", type=Path, default=Path("build"), help="the programs' folder (default: build)")
    add("--json", type=Path, metavar="FILE", help="also write the tables to this file")
    options = parser.parse_args()
    if options.suites == ["all"]:
        options.suites = [name for name in SUITES if name != "circuits" or options.folder]
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    return options


def main() -> None:
    options = parse_arguments()
    # Qulacs reads this as it loads, so the suites are imported afterwards.
    os.environ["QULACS_NUM_THREADS"] = str(options.threads)
    with tempfile.TemporaryDirectory(prefix="ketseal-bench-") as scratch:
        bench = Bench(options.bin.resolve(), Path(scratch), options.threads, options.repeats, options.seed)
        cpu = bench.ask([bench.programs / "ketseal", "devices"])["devices"][0]
        setting = {"processor": cpu["device_name"], "instruction set": cpu["variant"], "threads": bench.threads}
        setting |= {"seed": bench.seed, "best of": bench.repeats}
        setting |= {name: importlib.metadata.version(name) for name in ("qsimcirq", "qiskit-aer", "qulacs")}
        print("; ".join(f"{name}: {value}" for name, value in setting.items()), end="\n\n", flush=True)

        tables = []
        for name in options.suites or ["families"]:
            module, sizes, _ = SUITES[name]
            suite = getattr(importlib.import_module(f"bench.{module}"), name)
            for table in suite(bench, argparse.Namespace(**{**vars(options), "qubits": options.qubits or sizes})):
                print(table.markdown(), flush=True)
                tables.append(dataclasses.asdict(table))
                if options.json:
                    options.json.write_text(json.dumps({"setting": setting, "tables": tables}, indent=1) + "\n")


if __name__ == "__main__":
    main()
