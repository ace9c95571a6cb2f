"""Two MPI ranks of one thread against one process with two threads."""

from argparse import Namespace
from collections.abc import Iterator

from bench.harness import Bench, Table, require

MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader")
RANKS = 2
MIB = 2**20


def ranks(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Whole jobs, of which MPI's start and end are a part. A rank may take its shard, 10% and 128 MiB."""
    table = Table("Two ranks of one thread against one process with two threads")
    ketseal, launcher, peaks = bench.programs / "ketseal", (*MPIRUN, "-np", RANKS), bench.scratch / "peaks"
    for qubits in options.qubits:
        for family in options.families:
            file = bench.family(family, qubits)
            run = ("run", file, "--device", "cpu", "--threads")
            alone = [ketseal, *run, RANKS]
            rank = [bench.programs / "ketseal-mpi", *run, 1]

            peaks.write_text("")
            spread = bench.ask([*launcher, "time", "--format=%M", "--append", f"--output={peaks}", *rank])
            plan = bench.ask([ketseal, "plan", file, "--ranks", RANKS])
            require(spread["state_digest"] == bench.ask(alone)["state_digest"], f"{family}: the digests differ")
            require(spread["bytes_sent"] == plan["bytes_sent"], f"{family}: the ranks sent other than was planned")

            jobs = {"alone": alone, "spread": [*launcher, *rank], "empty": [*launcher, rank[0], "--version"]}
            best = bench.best({name: bench.process(job) for name, job in jobs.items()})
            table.add(
                {
                    "circuit": f"{family} {qubits}",
                    "threads, s": best["alone"],
                    "ranks, s": best["spread"],
                    "ratio": best["spread"] / best["alone"],
                    "an empty job, s": best["empty"],
                    "ratio less that": (best["spread"] - best["empty"]) / best["alone"],
                    "peak of a rank, MiB": max(map(int, peaks.read_text().split())) / 1024,
                    "limit, MiB": 1.1 * plan["shard_bytes"] / MIB + 128,
                    "planned, MiB": plan["bytes_sent"] / MIB,
                    "sent, MiB": spread["bytes_sent"] / MIB,
                }
            )
    table.add_geometric_mean("ratio")
    yield table
