"""Certifies a GPU, and then times it beside the CPU. Needs only the built programs and Python."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from bench.families import FAMILIES
from bench.harness import Bench, Table, require


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.gpu", description=__doc__)
    add = parser.add_argument
    add("--key", required=True, metavar="FILE", help="the private key to sign with")
    add("--out", required=True, metavar="BASE", help="of BASE.cert.json and BASE.xml")
    add("--bin", type=Path, default=Path("build"), help="the programs' folder (default: build)")
    add("--device", default="vulkan", help="vulkan (default), vulkan:N or vulkan:NAME")
    add("--qubits", type=int, nargs="+", default=[24, 28], metavar="N", help="default: 24 28")
    add("--repeats", type=int, default=3, help="the best of this many counts (default: 3)")
    add("--allow-software", action="store_true", help="also take a driver that runs on the CPU")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    certify = [options.bin / "ketseal", "certify", "--device", options.device, "--key", options.key]
    certify += ["--out", options.out, "--junit", f"{options.out}.xml"]
    if status := subprocess.run(certify + ([] if options.allow_software else ["--require-hardware"])).returncode:
        raise SystemExit(status)

    with tempfile.TemporaryDirectory(prefix="ketseal-bench-") as scratch:
        bench = Bench(options.bin.resolve(), Path(scratch), len(os.sched_getaffinity(0)), options.repeats, seed=1)
        table = Table(f"Whole runs, beside {bench.threads} threads of the CPU")
        for qubits in options.qubits:
            for name in FAMILIES:
                file = bench.family(name, qubits)
                runs = {f"{device}, s": bench.run_command(file, device=device) for device in (options.device, "cpu")}
                digests = {bench.ask(command)["state_digest"] for command in runs.values()}
                require(len(digests) == 1, f"{file.name}: the digests differ")
                times = bench.best({column: bench.process(command) for column, command in runs.items()})
                table.add({"family": name, "qubits": qubits, **times})
        print(f"\n{table.markdown()}")


if __name__ == "__main__":
    main()
