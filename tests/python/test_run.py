"""run, compile and devices: their options, their output and their failures."""

import hashlib
import json
import math
import os
import re
from collections import Counter

import numpy as np
import pytest

from checks import state_of
from conftest import QASM2, QASM3

TILTED = f"{QASM2}qreg q[2];\nry(pi/3) q[0];\ncx q[0],q[1];\n"
COINS = f"{QASM2}qreg q[12];\nh q;\n"
DYNAMIC = f"{QASM2}qreg q[2];\ncreg c[1];\nry(pi/3) q[0];\nmeasure q[0] -> c[0];\nif (c==1) x q[1];\nh q[0];\n"
HEADER = '{"format":"ketseal/oplog/1","qubits":1}\n'
GROWS = '{"op":"gate","targets":[],"matrices":[[1610612736,0]]}\n'
NO_DRIVER = {**os.environ, "VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}


@pytest.fixture
def tilted(ketseal):
    return ketseal.write("tilted.qasm", TILTED)


def test_default_is_a_chart_of_likely_outcomes_then_the_digest(ketseal, tilted):
    result, text = ketseal.json("run", tilted), ketseal("run", tilted).stdout
    assert list(result["likely"].items())[:2] == [("00", pytest.approx(0.75)), ("11", pytest.approx(0.25))]
    assert "seed" not in result
    assert re.search(
        rf"00  0.750000  █{{32}}\n  11  0.250000  █{{10}}▊\n\nstate digest +{result['state_digest']}", text
    )


def test_default_of_a_dynamic_circuit_is_a_sample(ketseal):
    result = ketseal.json("run", ketseal.write("in.qasm", DYNAMIC))
    assert sum(result["counts"].values()) == 1024
    assert ketseal.json("run", "in.qasm", "--shots", 1024, "--seed", result["seed"]) == result
    wide = ketseal.write("wide.qasm", f"{COINS}creg c[12];\nmeasure q -> c;\nh q;\n")
    assert len(re.findall(r"^  [01]{12} ", ketseal("run", wide).stdout, re.MULTILINE)) == 8


@pytest.mark.parametrize("shots", [40, 100_000])
def test_text_and_json_hold_the_same_shots(ketseal, shots):
    run = ("run", ketseal.write("in.qasm", COINS), "--shots", shots, "--seed", 3, "--memory")
    result, (memory, counts, _) = ketseal.json(*run), ketseal(*run).stdout.split("\n\n")
    assert Counter(result["memory"]) == result["counts"]
    assert list(result["counts"]) == sorted(result["counts"])
    assert memory.split()[3:] == result["memory"]
    assert {line.split()[0]: int(line.split()[1]) for line in counts.splitlines()[1:]} == result["counts"]


@pytest.mark.parametrize(("seed", "printed"), [(0, 0), (2**53 - 1, 2**53 - 1), (2**64 - 1, str(2**64 - 1))])
def test_seed_is_printed_whole(ketseal, tilted, seed, printed):
    assert ketseal.json("run", tilted, "--shots", 1, "--seed", seed)["seed"] == printed


def test_a_drawn_seed_repeats_its_shots(ketseal):
    run = ("run", ketseal.write("in.qasm", COINS), "--shots", 20, "--memory")
    first, second = ketseal.json(*run), ketseal.json(*run)
    assert first["memory"] != second["memory"]
    assert ketseal.json(*run, "--seed", first["seed"]) == first


def test_amplitudes_and_expectations(ketseal, tilted):
    ketseal.write("sum.txt", "\ufeff0.5*Z0\r\n- 2*X0*X1\r\n")
    result = ketseal.json("run", tilted, "--amplitudes", "3, 0,3", "--observable", "-Z1", "--observable", "@sum.txt")
    assert result["amplitudes"] == {"3": pytest.approx([0.5, 0]), "0": pytest.approx([math.sqrt(0.75), 0])}
    for value, bound, due in zip(
        result["expectations"], result["expectation_bounds"], (-0.5, 0.25 - 3**0.5), strict=True
    ):
        assert abs(value - due) <= bound < 1e-6
    assert not {"likely", "standard_errors"} & result.keys()


def test_an_observable_on_a_dynamic_circuit_is_a_mean_over_shots(ketseal):
    result = ketseal.json("run", ketseal.write("in.qasm", DYNAMIC), "--observable", "Z1", "--seed", 5)
    assert result["expectations"][0] == pytest.approx(1 - 2 * result["counts"]["1"] / 1024)
    assert result["standard_errors"][0] == pytest.approx(math.sqrt(0.75 / 1024), rel=0.1)


@pytest.mark.parametrize("width", [32, 64])
def test_the_state_of_a_dynamic_circuit_is_normalised(ketseal, width):
    file = ketseal.write("in.qasm", DYNAMIC.replace("pi/3", "1.3"))
    state, result = state_of(ketseal, file, "--amplitudes", "0,1,2,3", "--seed", 2, "--width", width)
    assert sorted(abs(state)) == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5])
    assert [complex(*pair) for pair in result["amplitudes"].values()] == list(state)


def test_the_state_file_is_in_source_order_with_idle_qubits(ketseal):
    file = ketseal.write("in.qasm", f"{QASM2}qreg q[15];\nry(0.8) q[1];\ns q[1];\nswap q[1],q[13];\nx q[4];\n")
    due = np.zeros(2**15, complex)
    due[[2**4, 2**4 + 2**13]] = math.cos(0.4), 1j * math.sin(0.4)
    np.testing.assert_allclose(state_of(ketseal, file)[0], due, atol=1e-8)

    wide = ketseal.write("wide.qasm", f"{QASM2}qreg q[133];\nh q[7];\n")
    assert "2^133 amplitudes" in ketseal("run", wide, "--state", "wide.npy", status=2).stderr


def test_compile_writes_the_oplog_that_runs(ketseal, tilted):
    compiled = ketseal.json("compile", tilted, "-o", "out.OPLOG")
    assert compiled["oplog_digest"] == hashlib.sha256((ketseal.folder / "out.OPLOG").read_bytes()).hexdigest()
    from_source, from_oplog = ketseal.json("run", tilted), ketseal.json("run", "out.OPLOG")
    assert from_oplog["state_digest"] == from_source["state_digest"]
    assert from_oplog["error_bound"] == from_source["rounding_bound"] < from_source["error_bound"]
    assert "no effect" in ketseal("run", "out.OPLOG", "--width", 64).stderr


def test_compiler_options(ketseal):
    file = ketseal.write("in.qasm", f"{QASM3}input float a;\nqubit q;\nry(a) q;\nry(a) q;\nry(a) q;\n")
    fused, plain = (ketseal.json("run", file, "--param", "a=pi/9", *more) for more in ((), ("--no-fuse",)))
    assert fused["likely"]["1"] == pytest.approx(0.25) == plain["likely"]["1"]
    assert fused["ops"] < plain["ops"] == 3

    loop = f"{QASM3}qubit q;\nbit c = 1;\nwhile (c) {{ h q; c = measure q; }}\n"
    run = ("run", ketseal.write("loop.qasm", loop), "--shots", 200, "--seed", 1)
    assert ketseal.json(*run)["counts"] == {"0": 200}
    assert ketseal.json(*run, "--max-trips", 2, status=2)["error"]["kind"] == "limit"


def test_the_tolerance_chooses_the_width_and_says_so(ketseal, tilted):
    assert ketseal("run", tilted).stderr == ""
    done = ketseal("run", tilted, "--tolerance", 1e-12, "--json")
    result = json.loads(done.stdout)
    assert (result["width"], result["error_bound"] <= 1e-12, "using width 64" in done.stderr) == (64, True, True)

    ketseal("compile", tilted, "-o", "narrow.oplog")
    for forced in ((tilted, "--width", 32), ("narrow.oplog",)):
        assert "above the tolerance" in ketseal("run", *forced, "--tolerance", 1e-12).stderr
    assert ketseal.json("run", tilted, "--tolerance", 1e-30, status=2)["error"]["kind"] == "limit"


def test_a_printed_bound_is_rounded_up(ketseal):
    for qubits in range(1, 7):
        file = ketseal.write("in.qasm", f"{QASM2}qreg q[{qubits}];\nry(0.3) q;\n")
        printed = float(re.search(r"error bound +(\S+)", ketseal("run", file).stdout)[1])
        assert 1 <= printed / ketseal.json("run", file)["error_bound"] <= 1.1


@pytest.mark.parametrize("qubits", [44, 200])
def test_a_state_that_cannot_fit_is_refused(ketseal, qubits):
    file = ketseal.write("in.qasm", f"{QASM2}qreg q[{qubits}];\nry(0.3) q;\n")
    assert ketseal.json("run", file, status=3)["error"]["kind"] == "memory"


def test_a_refusal_at_width_64_offers_width_32(ketseal):
    file = ketseal.write("in.qasm", f"{QASM2}qreg q[44];\nry(0.3) q;\n")
    message = ketseal.json("run", file, "--tolerance", 1e-6, status=3)["error"]["message"]
    offered = re.search(r"width 64 needs .* available.*--width 32 .*128 TiB.* bound is (\S+)", message)
    narrow = ketseal.json("compile", file, "--width", 32, "-o", "narrow.oplog")
    assert float(offered[1]) == pytest.approx(narrow["error_bound"], rel=0.1)


def test_every_device_and_tuning_gives_the_same_results(ketseal):
    file = ketseal.write("in.qasm", f"{COINS}crz(0.4) q[0],q[11];\nrx(0.3) q;\ncx q[11],q[3];\nry(1.1) q;\n")
    cpu, vulkan, *_ = ketseal.json("devices")["devices"]
    assert (cpu["device"], vulkan["device"]) == ("cpu", "vulkan:0")
    choices = [
        (("--threads", 3), {"device": "cpu", "implementation_id": cpu["implementation_id"]}),
        *((("--instruction-set", name), {"variant": name}) for name in cpu["instruction_sets"]),
        (("--device", "vulkan:0"), {"device": "vulkan:0", "implementation_id": vulkan["implementation_id"]}),
        (("--device", f"vulkan:{vulkan['device_name'][:5]}", "--multiply", "portable"), {"variant": "portable"}),
        (("--device", "vulkan", "--ops-per-dispatch", 1), {"backend": "vulkan"}),
    ]
    found = set()
    for options, due in choices:
        result = ketseal.json("run", file, "--shots", 50, "--seed", 1, "--observable", "X0*Y11", *options)
        assert due.items() <= result.items()
        found.add(str([result[key] for key in ("state_digest", "counts", "expectations")]))
    assert len(found) == 1


def test_a_named_device_never_falls_back(ketseal, tilted):
    assert [device["device"] for device in ketseal.json("devices", env=NO_DRIVER)["devices"]] == ["cpu"]
    assert ketseal.json("run", tilted, "--device", "vulkan", env=NO_DRIVER, status=3)["error"]["kind"] == "device"
    assert ketseal.json("run", tilted, "--device", "vulkan:no such device", status=3)["error"]["kind"] == "device"


def test_a_small_run_does_not_load_vulkan(ketseal, tilted):
    traced = {**os.environ, "LD_DEBUG": "files"}
    assert "libvulkan" in ketseal("run", tilted, "--device", "vulkan", env=traced).stderr
    assert "libvulkan" not in ketseal("run", tilted, env=traced).stderr


def test_profile_goes_to_standard_error(ketseal, tilted):
    done = ketseal("run", tilted, "--profile")
    assert done.stdout == ketseal("run", tilted).stdout
    stages = dict(re.findall(r"^(\w[\w ]*?) +([\d.]+) ms", done.stderr, re.MULTILINE))
    assert {"read", "compile", "open device", "simulate", "output"} < stages.keys()
    assert float(stages.pop("total")) == pytest.approx(sum(map(float, stages.values())), abs=0.01)


def test_profile_counts_the_work(ketseal):
    one, root = 1 << 30, 759250125
    gates = [{"op": "gate", "targets": [q], "matrices": [[root, 0, root, 0, root, 0, -root, 0]]} for q in range(16)]
    gates.append({"op": "gate", "targets": [15], "controls": [0], "matrices": [[0, 0, one, 0, one, 0, 0, 0]]})
    lines = [{"format": "ketseal/oplog/1", "qubits": 16}, *gates]
    file = ketseal.write("a.oplog", "\n".join(map(json.dumps, lines)))
    # Each Hadamard gate takes 4 products, on twice as much of the state as the one before.
    assert "17 gates in 2 passes: 8 products an amplitude, 1.5 MiB moved" in ketseal("run", file, "--profile").stderr


def test_a_loop_that_does_not_end_names_the_option(ketseal):
    file = ketseal.write("a.qasm", "qubit q; bit c; x q; c = measure q; while (c) { h q; h q; c = measure q; }")
    assert "within 7 trips; --max-trips" in ketseal("run", file, "--max-trips", 7, status=2).stderr


def test_compile_keeps_standard_output_for_the_oplog(ketseal, tilted):
    piped = ketseal("compile", tilted, "-o", "/dev/stdout").stdout
    digest = ketseal.json("run", ketseal.write("piped.oplog", piped))["state_digest"]
    assert digest == ketseal.json("run", tilted)["state_digest"]


@pytest.mark.parametrize(
    ("words", "mention"),
    [
        ("", "expected a command"),
        ("rnu tilted.qasm", "rnu"),
        ("run", "FILE"),
        ("run tilted.qasm other.qasm", "other.qasm"),
        ("run tilted.qasm --shot 5", "--shot"),
        ("run tilted.qasm --shots 5 --shots 6", "--shots"),
        ("run tilted.qasm --shots 0", "--shots"),
        ("run tilted.qasm --shots 1e3", '"1e3"'),
        ("run tilted.qasm --shots 9999999999", "1073741824"),
        ("run tilted.qasm --seed -1", '"-1"'),
        (f"run tilted.qasm --seed {2**64}", str(2**64 - 1)),
        ("run tilted.qasm --memory", "--shots"),
        ("run tilted.qasm --amplitudes 4", "2^2"),
        ("run tilted.qasm --amplitudes 1,,2", "index"),
        ("run tilted.qasm --observable Z2", "Z2"),
        ("run tilted.qasm --width 16", "32 or 64"),
        ("run tilted.qasm --tolerance nan", "above 0"),
        ("run tilted.qasm --param theta", "NAME=VALUE"),
        ("run tilted.qasm --param a=1 --param a=2", "one value"),
        ("run tilted.qasm --device gpu", "vulkan:N"),
        ("run tilted.qasm --threads 0", "--threads"),
        ("run tilted.qasm --key k.key", "--out"),
        ("run tilted.qasm --out r", "--key"),
        ("compile tilted.qasm", "--output"),
        ("verify r.cert.json", "--pub"),
    ],
)
def test_usage_errors(ketseal, tilted, words, mention):
    done = ketseal(*words.split(), "--json", status=2)
    error = json.loads(done.stdout)["error"]
    assert error["kind"] == "usage"
    assert mention in error["message"]
    assert done.stderr == f"error: {error['message']}\n"


def test_errors_keep_their_position_or_op(ketseal):
    error = ketseal.json("run", ketseal.write("bad.qasm", f"{QASM2}qreg q[1];\n  hh q;\n"), status=2)["error"]
    assert [error[key] for key in ("kind", "file", "line", "column")] == ["input", "bad.qasm", 4, 3]
    assert error["message"].startswith("bad.qasm:4:3: ")
    error = ketseal.json("run", ketseal.write("big.oplog", HEADER + 3 * GROWS), status=2)["error"]
    assert (error["kind"], error["op"]) == ("overflow", 1)
    assert ketseal.json("run", "absent.qasm", status=2)["error"]["kind"] == "file"
    assert ketseal("run", "bad.qasm", status=2).stdout == ""


def test_control_characters_never_reach_the_terminal(ketseal):
    controls = "\x1b[2J\x07\x7f\u009b"
    file = ketseal.write(f"é{controls}\n.qasm", f'{QASM2}include "{controls}";\n')
    done = ketseal("run", file, "--json", status=2)
    assert json.loads(done.stdout)["error"]["file"] == file
    compiled = ketseal("compile", ketseal.write("in.qasm", TILTED), "-o", f"é{controls}")
    for text in (done.stdout, done.stderr, compiled.stdout):
        assert "é" in text
        assert text.replace("\n", "").isprintable()
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("words", ["run tilted.qasm", "run tilted.qasm --shots 50000 --memory --json", "--help"])
def test_a_failed_write_to_standard_output_is_an_error(ketseal, tilted, words):
    with open("/dev/full", "w") as full:
        assert "standard output" in ketseal(*words.split(), stdout=full, status=2).stderr


@pytest.mark.parametrize("command", ["compile tilted.qasm -o", "run tilted.qasm --state"])
def test_other_content_is_replaced_only_by_force_and_the_input_never(ketseal, tilted, command):
    kept = ketseal.folder / ketseal.write("kept", "earlier work")
    assert "--force" in ketseal(*command.split(), "kept", status=2).stderr
    assert kept.read_text() == "earlier work"
    ketseal(*command.split(), "kept", "--force")
    assert kept.read_bytes() != b"earlier work"

    (ketseal.folder / "link").symlink_to(tilted)
    for name in (tilted, "./tilted.qasm", "link", "absent/out", ".", ""):
        ketseal(*command.split(), name, "--force", status=2)
    assert (ketseal.folder / tilted).read_text() == TILTED
    assert sorted(os.listdir(ketseal.folder)) == ["kept", "link", tilted]


def test_compiling_again_is_harmless(ketseal, tilted):
    assert len({ketseal.json("compile", tilted, "-o", name)["oplog_digest"] for name in ("a", "a", "/dev/null")}) == 1


def test_help_and_version(ketseal, ketseal_verify):
    assert re.fullmatch(r"ketseal \d+\.\d+\.\d+\n", ketseal("--version").stdout)
    for command in ("run", "compile", "keygen", "verify", "devices"):
        assert command in ketseal("--help").stdout
        assert f"Examples:\n  ketseal {command}" in ketseal(command, "--help").stdout
    assert "--source" in ketseal("verify", "--help").stdout
    assert "--source" not in ketseal_verify("verify", "--help").stdout
