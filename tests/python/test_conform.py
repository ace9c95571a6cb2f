"""`conform` against the examples, and against copies of them that are wrong or misbehave."""

import json
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from conftest import ROOT
from schemas import validator

EXACT = (ROOT / "examples/conform/exact.py").read_text()
QISKIT = (ROOT / "examples/conform/qiskit_gates.py").read_text()
QUICK = EXACT.replace('"max_qubits": 10', '"max_qubits": 4')
ON_REQUEST = "        request = json.loads(line)\n"


def program(ketseal, text, old="", new=""):
    assert old in text
    ketseal.write("program", f"#!{sys.executable}\n{text.replace(old, new, 1)}")
    (ketseal.folder / "program").chmod(0o755)
    return "./program"


def conform(ketseal, *arguments, status=0):
    return json.loads(ketseal("conform", "--json", *arguments, status=status).stdout)


def failures(result):
    return {failure["name"]: failure for failure in result["failed"]}


def test_the_example_is_exact_and_the_rest_is_skipped(ketseal):
    result = conform(ketseal, "--junit", "r.xml", "--", program(ketseal, EXACT))
    assert (result["verdict"], result["failed"]) == ("exact", []) and result["passed"] > 170
    skipped = {case["name"]: case["message"] for case in result["skipped"]}
    assert skipped["shapes/large/32"] == "needs 17 qubits"
    assert skipped["control/branch/32"] == "needs classical"
    suite = ElementTree.parse(ketseal.folder / "r.xml").find("testsuite")
    assert (len(suite), len(suite.findall("*/skipped"))) == (result["passed"] + len(skipped), len(skipped))


def test_a_report_replaces_only_another_report_unless_forced(ketseal):
    command = ("conform", "--junit", "notes.xml", "--", sys.executable, "program")
    program(ketseal, QUICK)
    notes = ketseal.folder / ketseal.write("notes.xml", '<?xml version="1.0"?><notes/>')
    assert "--force replaces it" in ketseal(*command, status=2).stderr and "<notes/>" in notes.read_text()
    ketseal("conform", "--force", *command[1:])
    notes.write_text(notes.read_text() + "<!-- old -->")
    ketseal(*command)
    assert notes.read_text().endswith("</testsuites>\n")


def test_the_words_after_the_mark_are_the_commands_own(ketseal):
    words = ["--json", "two words", "--help", "$HOME"]
    program(ketseal, QUICK, "SUPPORTS =", f"assert sys.argv[1:] == {words}\nSUPPORTS =")
    text = ketseal("conform", "--", sys.executable, "program", *words).stdout
    assert text.startswith("group ") and "exact: " in text


@pytest.mark.parametrize(
    ("old", "new", "name", "due"),
    [
        (
            "one // 2) // one",
            "one // 2 - 1) // one",
            "arithmetic/tie-real-odd/32",
            {"op": 2, "index": 0, "found": "(0, 0)", "expected": "(1, 0)"},
        ),
        ("part < 2 * one", "part < 2 * one - 1", "overflow/real-at-highest/64", {"op": 1, "expected": "a state"}),
        ("<= one**2", "< one**2", "draws/shift-exact/32", {"op": 1, "index": 0, "found": "(-536870912, 0)"}),
        ("reversed(layout)", "layout", "draws/layout/32", {"op": None, "index": None}),
    ],
)
def test_a_wrong_implementation_is_told_the_op_the_index_and_the_value(ketseal, old, new, name, due):
    result = conform(ketseal, "--", program(ketseal, QUICK, old, new), status=1)
    assert result["verdict"] == "does not conform"
    assert {key: failures(result)[name].get(key) for key in due} == due


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("sys.exit(7)", "it exited with status 7"),
        ("import os; os.kill(os.getpid(), 9)", "it was ended by signal 9"),
        ("import time; time.sleep(600)", "it wrote no line in 2 s"),
        ("print('Hello', flush=True)", "its output:"),
        ("sys.stdout.buffer.write(b'\\xff\\x1b\\0\\n'); sys.stdout.flush()", "its output:"),
        ("print('[' * 100000, flush=True)", "its output:"),
        ("[sys.stdout.write('x' * 2**20) for _ in iter(int, 1)]", "longer than the limit"),
        ("request['id'] = 'another'", 'found "another"'),
        ("print(json.dumps({'id': request['id'], 'amplitudes': [1]}), flush=True)", "expected 2 parts"),
    ],
)
def test_a_command_that_breaks_down_fails_one_case(ketseal, action, words):
    breakdown = f"{ON_REQUEST}        if request['id'] == 'shapes/0-qubits/32':\n            {action}\n"
    result = conform(ketseal, "--timeout", 2, "--", program(ketseal, QUICK, ON_REQUEST, breakdown), status=1)
    assert list(failures(result)) == ["shapes/0-qubits/32"] and words in result["failed"][0]["message"]


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        (ON_REQUEST, "        sys.exit(1)\n", 1, "not asked, after 3 requests in a row had no answer"),
        ("SUPPORTS =", "sys.exit(0)\nSUPPORTS =", 1, "did not declare itself: it exited with status 0"),
        ("width64", "width65", 1, "expected one of width32, width64"),
        ("SUPPORTS.split()", "[]", 1, "every case was skipped"),
        ('"name":', '"floating": True, "name":', 2, "needs --tolerance"),
    ],
)
def test_a_command_that_cannot_be_tested(ketseal, old, new, status, words):
    done = ketseal("conform", "--", program(ketseal, QUICK, old, new), status=status)
    assert words in done.stdout + done.stderr


def test_a_case_that_is_declared_and_then_skipped_fails(ketseal):
    skip = """        if "tie-real" in request["id"]:
            print(json.dumps({"id": request["id"], "skipped": "too hard"}), flush=True)
            continue
"""
    result = conform(ketseal, "--", program(ketseal, QUICK, ON_REQUEST, ON_REQUEST + skip), status=1)
    assert "declaration covers: too hard" in failures(result)["arithmetic/tie-real-odd/32"]["message"]


def test_usage(ketseal):
    assert "cannot start ./absent" in ketseal("conform", "--", "./absent", status=2).stderr
    assert "expected one of" in ketseal("conform", status=2).stderr
    assert "between 0 and 1" in ketseal("conform", "--tolerance", "nan", "--export", "r", status=2).stderr


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("interrupted", [False, True])
def test_what_a_hung_command_started_is_ended_too(ketseal, interrupted):
    text = "import subprocess, sys\nchild = subprocess.Popen(['sleep', '60'])\nprint(child.pid, file=sys.stderr)\n"
    command = [ketseal.path, "conform", "--timeout", "60" if interrupted else "1", "--"]
    command.append(program(ketseal, text + "child.wait()"))
    with subprocess.Popen(command, cwd=ketseal.folder, stderr=subprocess.PIPE) as running:
        pid = int(running.stderr.readline())
        if interrupted:
            running.terminate()
        assert running.wait(10) == (-signal.SIGTERM if interrupted else 1)
    deadline = time.monotonic() + 5
    while is_running(pid):
        assert time.monotonic() < deadline


def test_requests_and_answers_travel_as_files(ketseal):
    count = conform(ketseal, "--export", "requests.jsonl")["requests"]
    requests = (ketseal.folder / "requests.jsonl").read_text().splitlines()
    command = [program(ketseal, QUICK)]
    direct = conform(ketseal, "--", *command)
    skipped = {case["name"] for case in direct["skipped"]}
    asked = "".join(line + "\n" for line in requests if json.loads(line)["id"] not in skipped)
    lines = subprocess.check_output(command, cwd=ketseal.folder, input=asked, text=True).splitlines()
    assert len(requests) == count == len(skipped) + len(lines) - 1
    schema = validator("protocol-line")
    for line in requests + lines:
        schema.validate(json.loads(line))

    def check(lines, status):
        file = ketseal.write("answers.jsonl", "\ufeff" + "\r\n\r\n".join(lines))
        return conform(ketseal, "--answers", file, status=status)

    assert check([lines[0], *reversed(lines[1:])], 0) == direct
    assert check(lines[:-1], 1)["failed"][0]["message"] == "the file has no answer to it"
    assert check([*lines, lines[1]], 2)["error"]["line"] == 2 * len(lines) + 1
    wrong = json.loads(lines[1])
    wrong["amplitudes"][7] += 1
    assert failures(check([lines[0], json.dumps(wrong), *lines[2:]], 1))[wrong["id"]]["index"] == 3


def test_qiskit_is_within_the_tolerance_and_never_exact(ketseal):
    done = ketseal("conform", "--tolerance", "1e-12", "--", program(ketseal, QISKIT))
    assert "within 1e-12: " in done.stdout and "exact" not in done.stdout
    assert int(done.stdout.split(" passed,")[0].split()[-1]) >= 40


def test_a_wrong_gate_is_named(ketseal):
    command = program(ketseal, QISKIT, "def answer", 'GATES["crz"] = GATES["cp"]\ndef answer')
    result = conform(ketseal, "--tolerance", "1e-6", "--", command, status=1)
    assert [(failure["name"], failure["op"], failure["index"]) for failure in result["failed"]] == [("gates/crz", 3, 4)]
