"""Copies the CPU kernels to OUT/faulty/, with every fault of cpu.toml behind a switch, and lists the faults there."""

import argparse
import json
import re
from pathlib import Path

from faults import Fault, read_faults, read_sources, substitute, write_sources

HERE = Path(__file__).parent


def switched(fault: Fault, number: int) -> str:
    return f"(active_fault == {number} ? ({fault.new.replace('$', f'({fault.old})')}) : ({fault.old}))"


def relocate(text: str) -> str:
    """Gives the copy a namespace and headers of its own. It is not unrolled, so that it compiles quickly."""
    text = text.replace("ketseal::cpu", "ketseal::cpu::faulty")
    text = re.sub(r'"kernels/cpu/([\w/]+-inl\.h|[\w/]*kernels\.cpp|kinds\.h)"', r'"faulty/\1"', text)
    text = re.sub(r'_Pragma\("GCC unroll \d+"\)|HWY_UNROLL\(\d+\)', "", text)
    return '#include "mutants/cpu_switch.h"\n' + text


def table(faults: list[Fault]) -> str:
    rows = (", ".join(map(json.dumps, (f.name, f.fault, f.kind, f.fuses, f.lane_qubits))) for f in faults)
    return "".join(f"Fault{{{row}}},\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    folder = parser.parse_args().out / "faulty"

    sources = read_sources(HERE.parent / "kernels/cpu", "kernels.cpp", "kinds.h", "*-inl.h")
    faults = read_faults(HERE / "cpu.toml", sources)
    sources = substitute(sources, [(fault, switched(fault, number)) for number, fault in enumerate(faults)])
    write_sources(folder, {name: relocate(text) for name, text in sources.items()} | {"faults.inc": table(faults)})


if __name__ == "__main__":
    main()
