"""Sizing a job, which needs no MPI."""

from conftest import QASM3


def test_forty_qubits_are_planned_without_a_state(ketseal):
    file = ketseal.write("in.qasm", f"{QASM3}qubit[40] q; h q; ry(1) q[0];")
    plan = ketseal.json("plan", file, "--ranks", 2, "--no-fuse", "--width", 64)
    assert (plan["width"], plan["shard_bytes"], plan["exchanges"]) == (64, 2**43, 1)
    assert plan["shard_bytes"] < plan["memory_bytes_per_rank"] < 1.03 * plan["shard_bytes"]
    # Rank 1 gets the second leaf as soon as there is one, and the two halves then fill up apart.
    assert (plan["bytes_sent"], plan["bytes_sent_per_rank"]) == (2**16, 2**15)
    assert "8 TiB" in ketseal("plan", file, "--ranks", 2, "--width", 64).stdout
    assert "expected a power of two" in ketseal("plan", file, "--ranks", 48, status=2).stderr


def test_a_state_file_never_replaces_an_observable_file(ketseal):
    run = ("run", ketseal.write("in.qasm", f"{QASM3}qubit q; h q;"), "--observable", f"@{ketseal.write('sum', 'X0')}")
    ketseal(*run, "--state", "./sum", "--force", status=2)
    assert (ketseal.folder / "sum").read_text() == "X0"
