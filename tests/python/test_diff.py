"""`diff` on sound devices. tests/conformance/ gives it faulty ones."""

import pytest

from conftest import ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    ("file", "options", "against"),
    [
        ("grover.qasm", ("--device", "cpu", "--no-fuse"), "reference"),
        ("grover.qasm", ("--device", "vulkan", "--against", "cpu", "--width", 64), "cpu"),
        ("teleport.qasm", ("--device", "vulkan", "--setting", "portable-small", "--shots", 50), "reference"),
        ("teleport.qasm", ("--device", "cpu", "--setting", "small", "--against", "vulkan:0"), "vulkan:0"),
    ],
)
def test_sound_devices_agree(ketseal, file, options, against):
    result = ketseal.json("diff", EXAMPLES / file, *options)
    assert (result["same"], result["against"], "seed" in result) == (True, against, file == "teleport.qasm")


def test_the_same_fault_is_agreement(ketseal):
    gate = '{"op":"gate","targets":[],"matrices":[[2000000000,0]]}\n'
    file = ketseal.write("a.oplog", '{"format":"ketseal/oplog/1","qubits":1}\n' + 2 * gate)
    assert "the same: both give the fault overflow at op 1" in ketseal("diff", file).stdout


def test_refusals(ketseal):
    file = ketseal.write("a.oplog", '{"format":"ketseal/oplog/1","qubits":20}\n')
    assert "expected one of default, small" in ketseal("diff", file, "--setting", "tiny", status=2).stderr
    assert "past the limit" in ketseal("diff", file, "--device", "vulkan", "--setting", "small", status=2).stderr
    assert "found the device 'gpu'" in ketseal("diff", file, "--against", "gpu", status=2).stderr
