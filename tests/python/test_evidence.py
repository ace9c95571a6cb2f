"""keygen, signed runs and verify."""

import hashlib
import json
import math
import os
import resource

import pytest

from conftest import QASM2, QASM3
from forging import forge, read_statement

GATES = "u3(0.4,0.2,0.9) q[0];\ncx q[0],q[2];\nry(0.7) q[2];\nswap q[0],q[40];\nh q[1];\nrzz(0.3) q[1],q[2];\n"
STATIC = f"{QASM2}qreg q[70];\ncreg c[2];\n{GATES}measure q[40] -> c[0];\nmeasure q[2] -> c[1];\n"
DYNAMIC = f"{STATIC}ry(0.2) q[2];\nrx(0.5) q[2];\n"
SIGN = ("--key", "k.key", "--out", "r")
VERIFY = ("verify", "r.cert.json", "--pub", "k.pub")


@pytest.fixture(autouse=True)
def key(ketseal):
    return ketseal.json("keygen", "k")


def files(ketseal):
    return {path.name: path.read_bytes() for path in ketseal.folder.iterdir()}


def statement_of(ketseal):
    return read_statement(ketseal.folder / "r.cert.json")


def resign(ketseal, change):
    """Changes the certificate's predicate, and signs it again with the same key."""
    forge(ketseal.folder / "r.cert.json", lambda statement: change(statement["predicate"]), ketseal.folder / "k.key")


def sign_as_an_old_release(ketseal, source, *options):
    """Stands in for a release that fused nothing, so that this one compiles the source to another op-log."""

    def age(predicate):
        predicate["source"]["release"] = "0.0.1"
        predicate["source"]["options"].update(fuse=True, width=0)

    ketseal("run", ketseal.write("in.qasm", source), "--no-fuse", *options, *SIGN)
    resign(ketseal, age)


def test_keygen_keeps_the_key_secret_and_never_overwrites(ketseal):
    assert (ketseal.folder / "k.key").stat().st_mode & 0o777 == 0o600
    before = files(ketseal)
    ketseal("keygen", "k", status=2)
    assert files(ketseal) == before


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("source", [STATIC, DYNAMIC], ids=["static", "dynamic"])
def test_a_signed_run_verifies(ketseal, ketseal_verify, key, device, width, source):
    results = ("--shots", 100, "--memory", "--amplitudes", f"0,{2**40},{2**69}", "--observable", "Z40 - 0.5*X1*Y2")
    run = ketseal.json("run", ketseal.write("in.qasm", source), "--device", device, "--width", width, *results, *SIGN)
    assert files(ketseal).keys() == {"k.key", "k.pub", "in.qasm", "r.oplog", "r.qasm", "r.cert.json"}
    assert files(ketseal)["r.qasm"] == source.encode()
    assert statement_of(ketseal)["predicate"]["counts"] == run["counts"]

    verified = ketseal_verify.json(*VERIFY)
    assert verified == ketseal.json(*VERIFY)
    assert (verified["verified"], verified["signer"]) == (True, key["fingerprint"])
    replayed = verified["replayed"]
    assert (replayed["state_digest"], replayed["seed"]) == (run["state_digest"], run["seed"])
    assert replayed["oplog_digest"] == hashlib.sha256(files(ketseal)["r.oplog"]).hexdigest()
    assert replayed["probe_cases"] > 2**14
    assert verified["signed_only"]["implementations"][0].items() <= run.items()
    assert verified["translation"]["claimed_bound"] == run["translation_bound"]
    assert ketseal.json(*VERIFY, "--source", "r.qasm")["source_check"]["outcome"] == "same_oplog"


def test_the_report_keeps_apart_what_is_proved_and_what_is_claimed(ketseal):
    run = ketseal.json("run", ketseal.write("in.qasm", STATIC), *SIGN)
    _, proved, vouched, translation = ketseal(*VERIFY).stdout.split("\n\n")
    assert proved.startswith("proved by replay") and run["state_digest"] in proved
    assert "signature alone" in vouched and run["implementation_id"] in vouched
    assert "claimed bound" in translation and "not checked" in translation


@pytest.mark.parametrize(
    ("options", "field", "change"),
    [
        ((), "likely", lambda predicate: predicate["likely"][0].update(weight="1")),
        (("--amplitudes", 0), "amplitudes", lambda predicate: predicate["amplitudes"][0].reverse()),
        (
            ("--observable", "Z2"),
            "expectations",
            lambda predicate: predicate["expectations"][0].update(term_sums=["1"]),
        ),
        (("--shots", 99), "counts", lambda predicate: predicate["counts"].update({"00": 1})),
        (("--shots", 99, "--memory"), "memory", lambda predicate: predicate.update(memory_digest="0" * 64)),
    ],
)
def test_the_certificate_covers_whatever_is_printed(ketseal, ketseal_verify, options, field, change):
    assert field in ketseal.json("run", ketseal.write("in.qasm", STATIC), *options, *SIGN)
    resign(ketseal, change)
    failure = ketseal_verify.json(*VERIFY, status=1)
    assert (failure["verified"], failure["error"]["kind"]) == (False, "check")
    assert field in failure["error"]["message"]


def test_any_one_trusted_key_is_enough(ketseal):
    ketseal("run", ketseal.write("in.qasm", STATIC), *SIGN)
    ketseal("keygen", "other")
    ketseal("verify", "r.cert.json", "--pub", "other.pub", status=1)
    ketseal("verify", "--pub", "other.pub", "--pub", "k.pub", "r.cert.json")


def test_a_moved_oplog_and_the_limit_on_work(ketseal):
    ketseal("run", ketseal.write("in.qasm", STATIC), *SIGN)
    os.rename(ketseal.folder / "r.oplog", ketseal.folder / "moved.oplog")
    assert ketseal.json(*VERIFY, status=2)["error"]["kind"] == "file"
    ketseal(*VERIFY, "--oplog", "moved.oplog")
    assert ketseal.json(*VERIFY, "--oplog", "moved.oplog", "--max-work", 1, status=2)["error"]["kind"] == "limit"


@pytest.mark.parametrize("taken", ["r.oplog", "r.qasm", "r.cert.json"])
def test_earlier_evidence_is_replaced_only_by_force(ketseal, taken):
    ketseal.write(taken, "earlier evidence")
    run = ("run", ketseal.write("in.qasm", STATIC), *SIGN)
    before = files(ketseal)
    assert taken in ketseal(*run, status=2).stderr
    assert files(ketseal) == before
    ketseal(*run, "--force")
    ketseal(*VERIFY, "--source", "r.qasm")


def test_an_input_with_the_name_of_its_copy_stays_as_it_is(ketseal):
    ketseal("run", ketseal.write("r.qasm", STATIC), *SIGN)
    log = files(ketseal)["r.oplog"].replace(b"\n", b"\r\n")
    ketseal("run", ketseal.write("r.oplog", log), *SIGN, "--force")
    assert (files(ketseal)["r.oplog"], files(ketseal)["r.qasm"]) == (log, STATIC.encode())
    assert "translation" not in ketseal.json(*VERIFY)
    assert ketseal.json(*VERIFY, "--source", "r.qasm")["source_check"]["outcome"] == "same_oplog"


@pytest.mark.parametrize(
    "options",
    [
        "--key absent.key --out r",
        "--key k.pub --out r",
        "--key k.key --out absent/r",
        "--key k.key --out ./",
        "--key k.key --out r --state r.oplog",
        "--key k.key --out r --state k.key --force",
    ],
)
def test_keys_and_names_are_checked_before_the_state_is_made(ketseal, options):
    too_big = ketseal.write("in.qasm", f"{QASM2}qreg q[44];\nry(0.3) q;\n")
    before = files(ketseal)
    assert "disk" not in ketseal("run", too_big, *options.split(), status=2).stderr
    assert files(ketseal) == before


def test_nothing_is_left_after_a_fault(ketseal):
    doubles = '{"op":"gate","targets":[],"matrices":[[2147483647,0]]}\n'
    ketseal.write("overflows.oplog", '{"format":"ketseal/oplog/1","qubits":1}\n' + 2 * doubles)
    ketseal.write("in.qasm", f"{QASM2}qreg q[1];\nh q;\n")
    before = files(ketseal)
    ketseal("run", "overflows.oplog", *SIGN, status=2)
    # There is room for the op-log and the source, but not for the certificate.
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    assert "r.cert.json" in ketseal("run", "in.qasm", *SIGN, status=2, **small_files).stderr
    assert files(ketseal) == before


def test_the_source_is_compiled_with_the_recorded_options(ketseal):
    source = f"{QASM3}input float a;\nqubit q;\nbit c = 1;\nwhile (c) {{ ry(a) q; s q; c = measure q; }}\n"
    options = ("--param", "a=pi/2", "--max-trips", 77, "--tolerance", 1e-9, "--no-fuse", "--seed", 1)
    ketseal("run", ketseal.write("in.qasm", source), *options, *SIGN)
    ketseal(*VERIFY, "--source", ketseal.write("saved.qasm", "\ufeff" + source.replace("\n", "\r\n")))
    ketseal(*VERIFY, "--source", ketseal.write("other.qasm", source.replace("ry", "rx")), status=1)
    resign(ketseal, lambda predicate: predicate["source"]["options"].update(parameters={"a": "pi/3"}))
    ketseal(*VERIFY, "--source", "in.qasm", status=1)


def test_a_false_translation_bound_falls_to_the_source_check(ketseal):
    ketseal("run", ketseal.write("in.qasm", STATIC), *SIGN)
    resign(ketseal, lambda p: p["error_bound"].update(translation=0, total=p["error_bound"]["rounding"]))
    ketseal(*VERIFY)
    assert "translation bound" in ketseal(*VERIFY, "--source", "in.qasm", status=1).stderr


@pytest.mark.parametrize("width", [32, 64])
def test_an_old_release_is_checked_by_its_state(ketseal, width):
    sign_as_an_old_release(ketseal, STATIC + "x q[9];\nx q[9];\n", "--width", width)
    check = ketseal.json(*VERIFY, "--source", "in.qasm")["source_check"]
    assert check["outcome"] == "same_state"
    assert 0 < check["distance"] <= check["allowed"] < 1e-6


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.7", "0.70001"), ("h q[1]", "h q[1]; x q[5]"), ("q[40] ->", "q[1] ->"), ("c[2]", "c[3]"), ("q[70]", "q[71]")],
)
def test_an_old_release_does_not_pass_with_another_source(ketseal, old, new):
    sign_as_an_old_release(ketseal, STATIC)
    ketseal(*VERIFY, "--source", ketseal.write("other.qasm", STATIC.replace(old, new)), status=1)


def test_an_inflated_bound_does_not_hide_another_state(ketseal):
    def inflate(predicate):
        bound = predicate["error_bound"]
        bound.update(translation=2, total=math.nextafter(2 + bound["rounding"], math.inf))

    sign_as_an_old_release(ketseal, STATIC)
    resign(ketseal, inflate)
    assert ketseal.json(*VERIFY, "--source", "in.qasm", "--require-source")["source_check"]["allowed"] < 0.002
    other = ketseal.write("other.qasm", STATIC.replace("0.7", "0.8"))
    assert "0.05 apart" in ketseal(*VERIFY, "--source", other, status=1).stderr


def test_another_release_with_a_bound_below_ours_is_not_confirmed(ketseal):
    ketseal("run", ketseal.write("in.qasm", STATIC), *SIGN)
    resign(ketseal, lambda p: p["source"].update(release="0.0.1"))
    honest = ketseal.json(*VERIFY, "--source", "in.qasm")["source_check"]
    resign(ketseal, lambda p: p["error_bound"].update(translation=0, total=p["error_bound"]["rounding"]))
    assert not honest["understated"]
    assert ketseal.json(*VERIFY, "--source", "in.qasm")["source_check"] == {**honest, "understated": True}
    assert "NOT CONFIRMED" in ketseal(*VERIFY, "--source", "in.qasm").stdout.splitlines()[0]


def test_an_old_run_that_cannot_be_compared_says_so_and_does_not_fail(ketseal):
    sign_as_an_old_release(ketseal, DYNAMIC)
    for file in ("in.qasm", ketseal.write("refused.qasm", f"{DYNAMIC}once_known q[0];\n")):
        done = ketseal(*VERIFY, "--source", file, "--json")
        assert json.loads(done.stdout)["source_check"]["outcome"] == "not_checked"
        assert "could not be checked" in done.stderr and json.loads(done.stdout)["source_checked"] is False
        assert "NOT CHECKED" in ketseal(*VERIFY, "--source", file).stdout.splitlines()[0]
        assert not ketseal.json(*VERIFY, "--source", file, "--require-source", status=1)["verified"]
    ketseal(*VERIFY, "--require-source", status=2)

    resign(ketseal, lambda predicate: predicate["source"]["options"].update(fuse=False))
    assert ketseal.json(*VERIFY, "--source", "in.qasm")["source_check"]["outcome"] == "same_oplog"
