"""Any number of ranks gives what one process gives. All ranks run on this machine."""

import contextlib
import gzip
import json
import os
import random
import signal
import subprocess
import time
from dataclasses import dataclass

import numpy as np
import pytest

from conftest import PROGRAMS, QASM3, Program
from forging import forge, read_statement
from test_faults import shim  # noqa: F401

pytestmark = pytest.mark.skipif(not (PROGRAMS / "ketseal-mpi").exists(), reason="built without MPI")

# Shared memory and loopback alone, and no pause before a failed job's ranks are ended.
SETTINGS = {"pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo", "btl_tcp_if_include": "lo"}
SETTINGS |= {"odls_base_sigkill_timeout": "0"}
SIGNING = ("--key", "k.key", "--out", "r")


@dataclass
class Cluster:
    ketseal: Program

    def command(self, ranks, before=(), **settings):
        options = [word for name, value in (SETTINGS | settings).items() for word in ("--mca", name, value)]
        return ["--allow-run-as-root", "--oversubscribe", *options, "-np", ranks, *before, PROGRAMS / "ketseal-mpi"]

    def __call__(self, ranks, *arguments, status=0, **settings):
        mpirun = Program("mpirun", self.ketseal.folder)
        done = mpirun(*self.command(ranks, **settings), *arguments, "--json", status=status)
        assert done.stderr.count("error: ") == (status != 0), done.stderr
        return json.loads(done.stdout)

    def agrees(self, ranks, *run, **settings):
        """Requires that a signed run equals that of one process, and that the ranks verify it."""
        alone = self.ketseal.json("run", *run)
        spread = self(ranks, "run", *run, *SIGNING, **settings)
        assert {key: spread[key] for key in alone} == alone
        assert (
            len(read_statement(self.ketseal.folder / "r.cert.json")["predicate"]["implementations"]) == spread["ranks"]
        )
        assert self(ranks, "verify", "r.cert.json", "--pub", "k.pub", **settings)["verified"]
        return spread

    @contextlib.contextmanager
    def writing(self, pattern, ranks, *run, **settings):
        """Gives mpirun and the process id of each rank, once the run has written to a file of that name."""
        noting = ("sh", "-c", 'echo $$ > pid$OMPI_COMM_WORLD_RANK; exec "$@"', "sh")
        words = ("mpirun", *self.command(ranks, noting, **settings), *run)
        folder, pipe = self.ketseal.folder, subprocess.PIPE

        def written():
            return {file.stat().st_mtime_ns for file in folder.glob(pattern)}

        earlier = written()
        with subprocess.Popen(map(str, words), cwd=folder, stdout=pipe, stderr=pipe, text=True) as mpirun:
            try:
                while written() <= earlier:
                    assert mpirun.poll() is None, mpirun.communicate()
                    time.sleep(0.002)
                yield mpirun, [int((folder / f"pid{rank}").read_text()) for rank in range(ranks)]
            finally:
                mpirun.terminate()

    def saving(self, ranks, *run):
        return self.writing("saved/run.checkpoint", ranks, *run, "--checkpoint", "saved", "--checkpoint-every", 0)


@pytest.fixture
def cluster(ketseal):
    ketseal("keygen", "k")
    return Cluster(ketseal)


def oplog(qubits, width, gates):
    def part(value):
        exact = round(value * 2 ** (width - 2))
        return exact if width == 32 else str(exact)

    lines = [{"format": "ketseal/oplog/1", "qubits": qubits, "width": width}]
    for matrices, qubits_by_role in gates:
        entries = [[part(x) for z in np.ravel(matrix) for x in (z.real, z.imag)] for matrix in matrices]
        lines.append({"op": "gate", **qubits_by_role, "matrices": entries})
    return "".join(json.dumps(line) + "\n" for line in lines)


def random_gates(qubits, count, seed):
    """Every shape of gate, mostly on the high qubits, which move between ranks. The state fills up slowly."""
    rng, normal = random.Random(seed), np.random.default_rng(seed).normal
    for k in range(count):
        order = sorted(range(qubits), key=lambda q: rng.random() * (1 if q >= 12 else 4))
        targets = [order.pop(order.index(k % qubits)), order.pop(0)][: rng.choice([1, 2] if k < qubits else [0, 1, 2])]
        controls = [order.pop(0) for _ in range(rng.choice([0, 0, 1, 2]) if k >= qubits else 0)]
        selectors = order[: rng.randrange(4)]
        shape = (2 ** len(selectors), 2 ** len(targets), 2 ** len(targets))
        matrices = np.linalg.qr(normal(size=shape) + 1j * normal(size=shape))[0]
        yield matrices, {"targets": targets, "controls": controls, "selectors": selectors}


def observables(qubits, seed):
    """Strings on a few qubits, and on all, so that no placing of the qubits keeps their flips on one rank."""
    rng = random.Random(seed)
    chosen = [rng.sample(range(10, qubits), size) for size in (1, 1, 2, 3, 4, 5)] + [range(qubits)] * 3
    strings = ["*".join(f"{rng.choice('XYYZ')}{q}" for q in some) for some in chosen]
    strings.append("*".join(f"X{q}" for q in range(qubits)))
    return ("--observable", " + ".join(strings))


def chain(qubits, layers, between="", end=""):
    layer = f"for int i in [0:{qubits - 2}] {{ ry(0.1 + i + k) q[i]; cx q[i], q[i + 1]; }}"
    return f"{QASM3}qubit[{qubits}] q; bit[3] c; for int k in [1:{layers}] {{ {layer} {between} }} {end}"


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("ranks", [1, 2, 4, 8])
def test_ranks_agree_with_one_process_and_send_what_was_planned(ketseal, cluster, ranks, width):
    file = ketseal.write("in.oplog", oplog(18, width, random_gates(18, 50, seed=ranks + width)))
    asked = ("--shots", 300, "--seed", 3, "--memory", "--likely", 5, "--amplitudes", "0,70000,262143")
    spread = cluster.agrees(ranks, file, *asked, *observables(18, ranks))
    plan = ketseal.json("plan", file, "--ranks", ranks)
    assert (spread["ranks"], spread["bytes_sent"]) == (ranks, plan["bytes_sent"])
    assert (plan["bytes_sent"] > 0) == (ranks > 1) and plan["shard_bytes"] * ranks == 2**18 * width // 4


@pytest.mark.parametrize("measured", [(17, 3, 15), (0, 1, 2)], ids=["high", "low"])
def test_likely_outcomes_add_up_across_ranks(ketseal, cluster, measured):
    end = "".join(f"c[{k}] = measure q[{q}];" for k, q in enumerate(measured))
    cluster.agrees(8, ketseal.write("in.qasm", chain(18, 2, end=end)), "--no-fuse")


def test_equal_outcomes_are_listed_in_order_wherever_they_lie(ketseal, cluster):
    spreading = [([[[1, 0], [1, 0]]], {"targets": [q]}) for q in (17, 16, 15, 14, 13)]
    file = ketseal.write("in.oplog", oplog(18, 32, spreading))
    spread = cluster.agrees(4, file, "--likely", 11, btl="self,tcp")
    assert list(spread["likely"]) == [f"{k:05b}{0:013b}" for k in range(11)]
    assert spread["bytes_sent"] == ketseal.json("plan", file, "--ranks", 4)["bytes_sent"] > 0


@pytest.mark.parametrize(("ranks", "width"), [(2, 64), (8, 32)])
def test_dynamic_circuits(ketseal, cluster, ranks, width):
    between = "c[k] = measure q[19 - 2 * k]; if (c[k]) { h q[16]; cx q[16], q[14]; } else { reset q[12 + k]; }"
    end = "while (!c[0]) { ry(2.5) q[16]; c[0] = measure q[16]; } reset q[17]; h q[15]; c[1] = measure q[15];"
    file = ketseal.write("in.qasm", chain(18, 2, between, end))
    asked = ("--shots", 4, "--seed", ranks, "--memory", "--observable", "X15*Z14 + Y13*Y14", "--amplitudes", "0,5")
    cluster.agrees(ranks, file, "--width", width, *asked)


def test_a_compiled_circuit_that_is_large_enough_to_start_sparse(ketseal, cluster):
    ghz = "h q[3]; for int i in [4:20] { cx q[i - 1], q[i]; t q[i]; }"
    file = ketseal.write("in.qasm", f"{QASM3}qubit[21] q; {ghz} ry(0.7) q; cx q[20], q[0]; rx(0.2) q[19];")
    assert cluster.agrees(2, file, "--shots", 100, "--seed", 1, "--observable", "X20*Y19")["bytes_sent"] > 0


def test_the_lowest_overflow_is_reported_whichever_rank_meets_it(ketseal, cluster):
    gates = [([[[1, 0], [1, 0]]], {"targets": [q]}) for q in range(17)]
    gates += [([[[1.5]]], {"targets": [], "controls": list(range(17))})] * 2 + [([[[1.5]]], {"targets": []})] * 2
    error = cluster(4, "run", ketseal.write("in.oplog", oplog(17, 32, gates)), *SIGNING, status=2)["error"]
    assert (error["kind"], error["op"]) == ("overflow", 18)
    assert not list(ketseal.folder.glob("r.*"))


def test_a_vulkan_rank_works_beside_a_cpu_rank_and_the_state_file_is_the_same(ketseal, cluster):
    run = ("run", ketseal.write("in.oplog", oplog(16, 32, random_gates(16, 30, seed=1))), *observables(16, 1))
    alone = ketseal.json(*run, "--state", "alone.npy")
    spread = cluster(2, *run, "--device", "cpu,vulkan", "--state", "r.npy", *SIGNING)
    assert spread["expectations"] == alone["expectations"] and spread["state_digest"] == alone["state_digest"]
    assert (ketseal.folder / "r.npy").read_bytes() == (ketseal.folder / "alone.npy").read_bytes()
    implementations = read_statement(ketseal.folder / "r.cert.json")["predicate"]["implementations"]
    assert [one["backend"] for one in implementations if one["probes"]] == ["cpu", "vulkan"]

    forge(ketseal.folder / "r.cert.json", lambda s: s["predicate"].update(weight="1"), ketseal.folder / "k.key")
    assert "weight" in cluster(4, "verify", "r.cert.json", "--pub", "k.pub", status=1)["error"]["message"]


def test_a_small_state_leaves_ranks_idle(ketseal, cluster):
    assert cluster.agrees(4, ketseal.write("in.qasm", chain(2, 1)))["ranks"] == 1


@pytest.mark.parametrize(
    ("ranks", "qubits", "options", "status", "message"),
    [
        (3, 16, (), 2, "found 3 ranks, expected a power of two"),
        (2, 16, ("--device", "cpu,vulkan:99"), 3, "rank 1 on "),
        (2, 50, (), 3, "a node with 2 of the 2 shards of 50 qubits at width 32 needs 8 PiB"),
        (2, 50, ("--checkpoint", "saved"), 3, "at width 32, and a checkpoint's tables, needs 8.01 PiB"),
    ],
    ids=["ranks", "device", "memory", "checkpoint"],
)
def test_a_job_that_cannot_work_is_refused_once(ketseal, cluster, ranks, qubits, options, status, message):
    file = ketseal.write("in.oplog", oplog(qubits, 32, []))
    assert message in cluster(ranks, "run", file, *options, *SIGNING, status=status)["error"]["message"]
    assert not list(ketseal.folder.glob("r.*"))


@pytest.mark.parametrize("rank", [0, 1])
def test_a_lost_device_ends_the_job_with_one_message(ketseal, cluster, shim, rank):  # noqa: F811
    """Of two submissions in a row, one is in an exchange, where the other rank is left waiting until the abort."""
    run = ("run", ketseal.write("in.qasm", chain(19, 4)), "--no-fuse", "--device", "vulkan", *SIGNING)
    for at in (7, 8):
        fault = f'[ $OMPI_COMM_WORLD_RANK = {rank} ] && export LD_PRELOAD={shim} FAULT=device FAULT_AT={at}; exec "$@"'
        error = cluster(2, *run, status=3, before=("sh", "-c", fault, "sh"))["error"]
        assert error["kind"] == "device" and error["message"].startswith("rank 1 on ") == (rank == 1)
        assert not list(ketseal.folder.glob("r.*"))


def test_a_run_survives_a_killed_rank_and_a_signal_on_other_numbers_of_ranks(ketseal, cluster):
    run = ("run", ketseal.write("in.qasm", chain(20, 60)), "--no-fuse", "--shots", 50, "--seed", 2)
    with cluster.saving(4, *run, *SIGNING) as (mpirun, ranks):
        os.kill(ranks[2], signal.SIGKILL)
        assert "rank 2" in mpirun.communicate(timeout=60)[1] and mpirun.returncode != 0
    with cluster.saving(2, *run, *SIGNING) as (mpirun, ranks):
        os.kill(ranks[1], signal.SIGTERM)
        assert "and saved in saved; the same command resumes" in mpirun.communicate(timeout=60)[1]
        assert mpirun.returncode == 128 + signal.SIGTERM
    assert not list(ketseal.folder.glob("r.*"))

    alone, resumed = ketseal.json(*run), cluster(8, *run, "--checkpoint", "saved", *SIGNING)
    assert {key: resumed[key] for key in alone} == alone
    assert resumed["bytes_sent"] > 0 and not list((ketseal.folder / "saved").glob("*"))
    ranks = read_statement(ketseal.folder / "r.cert.json")["predicate"]["implementations"]
    assert ranks == [ranks[0]] * 8


def test_a_signal_to_an_idle_rank_saves_the_run(ketseal, cluster):
    file = ketseal.write("in.qasm", chain(16, 30, "c[0] = measure q[15];"))
    with cluster.saving(4, "run", file, "--shots", 20) as (mpirun, ranks):
        os.kill(ranks[3], signal.SIGUSR1)
        told = mpirun.communicate(timeout=60)[1]
    assert "using 2 of 4 ranks" in told and "the same command resumes" in told


def test_a_killed_rank_leaves_no_part_of_a_state_file(ketseal, cluster):
    run = ("run", ketseal.write("in.qasm", chain(24, 1)), "--state", "r.npy", *SIGNING)
    with cluster.writing(".ketseal-*", 2, *run, odls_base_sigkill_timeout="1") as (mpirun, ranks):
        os.kill(ranks[1], signal.SIGKILL)
        assert "rank 1" in mpirun.communicate(timeout=60)[1] and mpirun.returncode != 0
    assert not [*ketseal.folder.glob("r.*"), *ketseal.folder.glob(".ketseal-*")]


def test_it_is_installed_with_a_man_page(ketseal):
    Program("cmake", ketseal.folder)("--install", PROGRAMS, "--component", "mpi", "--prefix", "here")
    page = gzip.decompress((ketseal.folder / "here/share/man/man1/ketseal-mpi.1.gz").read_bytes()).decode()
    assert "mpirun or srun" in page and ".SS \\&run" in page and ".SS \\&verify" in page
    assert (ketseal.folder / "here/bin/ketseal-mpi").exists()


def test_only_ketseal_mpi_links_mpi():
    for program in ("ketseal", "ketseal-verify", "ketseal-mpi"):
        assert (b"libmpi" in (PROGRAMS / program).read_bytes()) == (program == "ketseal-mpi")
