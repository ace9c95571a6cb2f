"""Compiles the faulty modules of vulkan.toml into OUT/vulkan/NAME/, and embeds them in OUT/vulkan_table.cpp."""

import argparse
import json
import os
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from faults import Fault, read_faults, read_sources, substitute, write_sources

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Tools:
    compile: list[str]
    validate: list[str]
    modules: dict[str, list[str]]  # The source of each, and then its definitions.


def compile_module(folder: Path, module: str, tools: Tools) -> list[int]:
    source, *defines = tools.modules[module]
    output = folder / f"{module}.spv"
    subprocess.run([*tools.compile, *defines, "-o", output, folder / source], check=True)
    subprocess.run([*tools.validate, output], check=True)
    return [word for (word,) in struct.iter_unpack("<I", output.read_bytes())]


def derive(fault: Fault, sources: dict[str, str], folder: Path, tools: Tools) -> tuple[str, str]:
    """Returns the arrays of the fault's modules, and its row of the table."""
    write_sources(folder, substitute(sources, [(fault, fault.new)]))
    arrays, replacements = "", ""
    for module in fault.modules:
        array = f"{fault.name.replace('-', '_')}_{module}"
        arrays += f"constexpr uint32_t {array}[] = {{{','.join(map(str, compile_module(folder, module, tools)))}}};\n"
        replacements += f"{{k{module}, {array}}}, "
    fields = ", ".join(map(json.dumps, (fault.name, fault.fault, fault.kind))) + f", Multiply::{fault.multiply}"
    return arrays, f"    {{{fields}, {json.dumps(fault.as_gpu)}, {{{replacements}}}}},\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("compile", help="the command that compiles GLSL, as a CMake list")
    parser.add_argument("validate", help="the command that validates SPIR-V, as a CMake list")
    parser.add_argument("modules", nargs="+", help="the name, the source and the definitions of a module")
    arguments = parser.parse_args()
    modules = {name: recipe for name, *recipe in map(str.split, arguments.modules)}
    tools = Tools(arguments.compile.split(";"), arguments.validate.split(";"), modules)

    sources = read_sources(HERE.parent / "kernels/vulkan", "*.comp", "*.glsl", "interface.h")
    faults = read_faults(HERE / "vulkan.toml", sources)
    folder = arguments.out / "vulkan"
    shutil.rmtree(folder, ignore_errors=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        derived = list(pool.map(lambda fault: derive(fault, sources, folder / fault.name, tools), faults))
    (arguments.out / "vulkan_table.cpp").write_text(
        '#include "mutants/vulkan_table.h"\n\nnamespace ketseal::vulkan {\n'
        + "".join(arrays for arrays, _ in derived)
        + "std::vector<Fault> faults() {\n  return {\n"
        + "".join(row for _, row in derived)
        + "  };\n}\n}\n",
        "utf-8",
    )


if __name__ == "__main__":
    main()
