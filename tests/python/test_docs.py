"""The examples give what their comments promise, and the manual's commands print what it shows."""

import math
import re
import shlex

import pytest

from checks import assert_sampled_from, counts_of
from conftest import PROGRAMS, ROOT, Program

EXAMPLES = ROOT / "examples"
MANUAL = ("commands", "results", "auditing", "sampling", "tempering", "spot-checks")
PAGES = [ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in MANUAL)]


def test_bell(ketseal):
    assert_sampled_from(counts_of(ketseal, EXAMPLES / "bell.qasm"), {"00": 0.5, "11": 0.5})


def test_grover(ketseal):
    key, probability = next(iter(ketseal.json("run", EXAMPLES / "grover.qasm")["likely"].items()))
    assert (key, probability) == ("1011", pytest.approx(math.sin(7 * math.asin(0.25)) ** 2))


def test_teleport(ketseal):
    result = ketseal.json("run", EXAMPLES / "teleport.qasm", "--observable", "Z2", "--observable", "X2", "--seed", 1)
    assert result["expectations"] == pytest.approx([0.5, math.sqrt(0.75)])
    assert_sampled_from(result["counts"], {f"{k >> 2} {k & 3:02b}": (0.75, 0.25)[k >> 2] / 4 for k in range(8)})


def test_ising(ketseal):
    best = ("--param", "gamma=pi/16", "--param", "beta=pi/8")
    result = ketseal.json("run", EXAMPLES / "ising.qasm", *best, "--observable", f"@{EXAMPLES}/ising_energy.txt")
    assert abs(result["expectations"][0] + 4 * (1 + math.sqrt(2))) <= result["expectation_bounds"][0] < 1e-3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_print_what_it_shows(tmp_path, page):
    """A page may leave out lines, and "..." ends a line early."""
    (tmp_path / "examples").symlink_to(EXAMPLES)
    sessions = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)).replace("\\\n", "")
    for line, shown in re.findall(r"^\$ (?:build/)?(ketseal.*)\n((?:(?!\$ ).*\n)*)", sessions, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        done = Program(PROGRAMS / program, tmp_path)(*arguments)
        for shown_line in shown.splitlines():
            assert shown_line.partition("...")[0] in done.stderr + done.stdout


@pytest.mark.parametrize("command", ["run", "compile", "verify"])
def test_every_option_is_in_the_manual(ketseal, command):
    options = set(re.findall(r"--[a-z-]+", ketseal(command, "--help").stdout))
    assert options - set(re.findall(r"--[a-z-]+", (ROOT / "docs/commands.md").read_text())) == set()
