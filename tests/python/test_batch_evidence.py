"""Certificates of shots and of disorder samples: verify, its spot checks and files of shots, show and audit."""

import hashlib
import json
import shutil
from xml.etree import ElementTree

import pytest

from forging import BONDS, CODE, KINDS, certify, forge, read_statement, sign_batch
from schemas import validator

VERIFY = ("verify", "r.cert.json", "--pub", "k.pub")
AUDIT = ("audit", ".", "--pub", "k.pub")
FORMATS = ["01", "b8", "r8", "ptb64", "hits", "dets"]
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(autouse=True)
def key(ketseal):
    certify(ketseal)


def predicate_of(ketseal):
    return read_statement(ketseal.folder / "r.cert.json")["predicate"]


def root_of(nodes):
    """RFC 6962, from its own words."""
    if len(nodes) == 1:
        return nodes[0]
    split = 1 << (len(nodes) - 1).bit_length() - 1
    return hashlib.sha256(b"\1" + root_of(nodes[:split]) + root_of(nodes[split:])).digest()


def resign(ketseal, change):
    """Changes the predicate, and keeps its root true to its parts."""

    def consistently(statement):
        predicate = statement["predicate"]
        change(predicate)
        root = "shots_digest" if "shots_digest" in predicate else "state_digest"
        predicate[root] = root_of([bytes.fromhex(part) for part in predicate["parts"]]).hex()

    forge(ketseal.folder / "r.cert.json", consistently, ketseal.folder / "k.key")


@each_kind
@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_a_signed_batch_verifies(ketseal, ketseal_verify, kind, device):
    first, count = 5 * KINDS[kind].block - 3, KINDS[kind].block + 9
    sign_batch(ketseal, kind, first=first, count=count, device=device)
    statement = read_statement(ketseal.folder / "r.cert.json")
    validator(f"{kind}-statement").validate(statement)
    digest = hashlib.sha256((ketseal.folder / "r.oplog").read_bytes()).hexdigest()
    assert statement["subject"][0]["digest"]["sha256"] == digest
    assert len(statement["predicate"]["parts"]) == 3

    report, item = ketseal_verify.json(*VERIFY), KINDS[kind].item
    assert (report["verified"], report["kind"], report["partial"]) == (True, kind, False)
    assert (report["replayed"][f"first_{item}"], report["replayed"][f"{item}s"]) == (first, count)
    assert report["signed_only"]["implementations"][0]["backend"] == device
    assert ketseal_verify(*VERIFY).stdout.startswith("verified: ")
    assert f"{item}s {first} to {first + count - 1}" in ketseal_verify("show", "r.cert.json").stdout
    assert ketseal_verify.json("show", "r.cert.json")["claims"]["seed"] == 7
    shown = ketseal_verify.json("show", "r.oplog")
    assert (shown["oplog_kind"], shown["digest"]) == (kind, digest)
    assert digest in ketseal_verify("show", "r.oplog").stdout
    assert f"found a {kind} op-log, expected a statevector one" in ketseal("run", "r.oplog", status=2).stderr


def test_the_tree_is_that_of_the_specification(ketseal):
    """With 1,027 blocks a part has two, and the last has one."""
    first, count = 1000, 1025 * 1024 + 100
    circuit = ketseal.write("in.stim", "X_ERROR(0.3) 0 1 2\nM 0 1 2\n")
    shots = ("--shots", count, "--first-shot", first, "--seed", 1, "--out_format", "b8", "--out", "shots.b8")
    ketseal("sample", "--in", circuit, *shots, "--key", "k.key", "--cert", "r")
    rows = (ketseal.folder / "shots.b8").read_bytes()
    blocks = [rows[max(start, 0) : start + 1024] for start in range(-first, count, 1024)]
    leaves = [hashlib.sha256(b"\0" + block).digest() for block in blocks]
    assert len(leaves) == 1027
    assert predicate_of(ketseal)["shots_digest"] == root_of(leaves).hex()
    assert predicate_of(ketseal)["parts"] == [root_of(leaves[k : k + 2]).hex() for k in range(0, 1027, 2)]
    assert not ketseal.json(*VERIFY, "--data", "shots.b8", "--threads", 2)["partial"]


@each_kind
def test_a_spot_check_is_partial_and_says_so(ketseal, ketseal_verify, kind):
    block, item = KINDS[kind].block, KINDS[kind].item
    sign_batch(ketseal, kind, count=64 * block)
    reports = [ketseal_verify.json(*VERIFY, "--spot", 6) for _ in range(2)]
    assert reports[0]["replayed"]["parts"] != reports[1]["replayed"]["parts"]
    for report in reports:
        parts = report["replayed"]["parts"]
        assert report["partial"] and report["replayed"]["total_parts"] == 64
        assert len({part["number"] for part in parts}) == 6
        assert all((part["first"], part["count"]) == (part["number"] * block, block) for part in parts)
        assert f"{item}s" in report["signed_only"] and f"{item}s" not in report["replayed"]
    text = ketseal_verify(*VERIFY, "--spot", 6).stdout
    assert text.startswith("PARTIAL CHECK of 6 of 64 parts") and ("NOT CHECKED" in text) == (kind == "temper")
    assert not ketseal_verify.json(*VERIFY, "--spot", 65)["partial"]

    def falsify_two(predicate):
        predicate["parts"][40:42] = ["0" * 64] * 2

    resign(ketseal, falsify_two)
    assert f"the digest of {item}s {40 * block} to " in ketseal_verify(*VERIFY, status=1).stderr
    ketseal_verify(*VERIFY, "--spot", 63, status=1)


def test_results_cannot_be_signed_under_another_temperature(ketseal, ketseal_verify):
    sign_batch(ketseal, "temper", count=64)
    text = (ketseal.folder / "r.oplog").read_text().replace('"beta":"0.5"', '"beta":"0.9"')
    ketseal.write("r.oplog", text)
    digest = {"sha256": hashlib.sha256(text.encode()).hexdigest()}
    forge(ketseal.folder / "r.cert.json", lambda s: s["subject"][0].update(digest=digest), ketseal.folder / "k.key")
    for options in ((), ("--spot", 1)):
        assert "the op-log's beta 0.9 has" in ketseal_verify(*VERIFY, *options, status=1).stderr
    for device in ((), ("--device", "cpu")):
        assert "beta 0.9 has" in ketseal.json(*AUDIT, *device, status=1)["certificates"][1]["reason"]
    assert "beta 0.9 has" in ketseal("temper", "r.oplog", status=2).stderr


def test_only_a_full_replay_checks_the_totals(ketseal):
    sign_batch(ketseal, "temper", count=64)
    resign(ketseal, lambda predicate: predicate["sums"][1].update(energy="0"))
    assert ketseal.json(*VERIFY, "--spot", 1)["partial"]
    assert 'sums/1/energy is "0", but replay gives' in ketseal(*VERIFY, status=1).stderr
    assert ketseal.json(*AUDIT, "--device", "cpu", status=1)["certificates"][1]["replay"] == "differs"


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("job", ["sample", "detect", "detect --append_observables", "detect --obs_out"])
def test_a_file_of_shots_checks_however_it_was_written(ketseal, ketseal_verify, job, form):
    def write(name, shots=1088, seed=7, *signing):
        flips = (f"{name}-flips", "--obs_out_format", form) if "--obs_out" in job else ()
        output = ("--out_format", form, "--out", f"{name}.{form}", "--shots", shots, "--seed", seed)
        ketseal(*job.split(), *flips, "--in", ketseal.write("in.stim", CODE), "--first-shot", 1000, *output, *signing)
        return ("--data", f"{name}.{form}", *(("--obs-data", flips[0], "--obs-data-format", form) if flips else ()))

    data = write("good", 1088, 7, "--key", "k.key", "--cert", "r")
    assert ketseal_verify.json(*VERIFY, *data)["data_checked"]
    for wrong, message in (
        (write("other", seed=8), "differs from what was signed, first in shots 1000 to 1023"),
        (write("short", 1024), "holds only 1024 of the 1088 shots"),
        (write("long", 1152), "holds more than the 1088 shots"),
    ):
        assert message in ketseal_verify(*VERIFY, *wrong, status=1).stderr
    if "--obs_out" in job:
        ketseal_verify(*VERIFY, *data[:3], "other-flips", *data[4:], status=1)


def test_a_spot_check_still_hashes_the_whole_file(ketseal):
    sign_batch(ketseal, "frames", count=20_000)
    text = (ketseal.folder / "shots").read_text()
    ketseal(*VERIFY, "--spot", 1, "--data", ketseal.write("saved.txt", "\ufeff" + text.strip().replace("\n", "\r\n")))
    ketseal.write("flipped", text[:-2] + "10"[int(text[-2])] + "\n")
    assert "shots 19456 to 19999" in ketseal(*VERIFY, "--spot", 1, "--data", "flipped", status=1).stderr
    ketseal.write("bare", "".join(line[:-1] + "\n" for line in text.split()))
    assert "--obs-data" in ketseal(*VERIFY, "--data", "bare", status=2).stderr


def test_options_that_do_not_suit_the_certificate_are_refused(ketseal):
    sign_batch(ketseal, "temper")
    assert "--data needs one from" in ketseal(*VERIFY, "--data", "r.oplog", status=2).stderr
    assert "--spot needs one from" in ketseal("verify", "cpu.cert.json", *VERIFY[2:], "--spot", 1, status=2).stderr
    ketseal(*VERIFY, "--obs-data", "r.oplog", status=2)
    ketseal(*VERIFY, "--spot", 0, status=2)


@pytest.mark.parametrize(
    ("kind", "source", "other"),
    [("frames", CODE, CODE.replace("0.1", "0.2")), ("temper", BONDS, BONDS.replace("-1", "1", 1))],
    ids=list(KINDS),
)
def test_the_source_is_checked(ketseal, kind, source, other):
    sign_batch(ketseal, kind)
    assert ketseal.json(*VERIFY, "--source", ketseal.write("crlf", source.replace("\n", "\r\n")))["source_checked"]
    assert "does not come from other" in ketseal(*VERIFY, "--source", ketseal.write("other", other), status=1).stderr


def test_a_circuit_that_another_release_compiled_otherwise_is_not_checked(ketseal):
    sign_batch(ketseal, "frames")
    resign(ketseal, lambda predicate: predicate["source"].update(release="0.0.1"))
    assert "NOT CHECKED" in ketseal(*VERIFY, "--source", ketseal.write("other", CODE.replace("0.1", "0.2"))).stdout
    ketseal(*VERIFY, "--source", "other", "--require-source", status=1)
    ketseal(*VERIFY, "--source", ketseal.write("shorter", "M 0\n"), status=1)


@each_kind
def test_an_op_log_of_another_kind_fails(ketseal, kind):
    sign_batch(ketseal, kind)
    sign_batch(ketseal, next(other for other in KINDS if other != kind), "other")
    subject = read_statement(ketseal.folder / "other.cert.json")["subject"]
    forge(ketseal.folder / "r.cert.json", lambda statement: statement.update(subject=subject), ketseal.folder / "k.key")
    assert f"is about a {kind} op-log" in ketseal(*VERIFY, status=1).stderr
    assert ketseal.json(*AUDIT, status=1)["failed"] == 1


@pytest.mark.parametrize(("kind", "count"), [("frames", 2**63), ("temper", 2**24), ("temper", 2**40)])
def test_a_vast_claim_is_refused_at_once(ketseal, kind, count):
    sign_batch(ketseal, kind)
    resign(ketseal, lambda p: p.update(batch={**p["batch"], "count": str(count)}, parts=p["parts"][:1] * 1024))
    for options in ((), ("--spot", 1), ("--data", "/dev/zero", "--data-format", "b8"))[: 3 if kind == "frames" else 2]:
        assert ketseal.json(*VERIFY, *options, "--max-work", 2**26, status=2)["error"]["kind"] == "limit"
    for device in ((), ("--device", "cpu")):
        report = ketseal.json(*AUDIT, *device, "--max-work", 2**30, status=1)
        assert report["certificates"][1]["replay"] == "over_limits"


def test_the_equal_probes_of_many_ranks_are_checked_once(ketseal):
    sign_batch(ketseal, "frames")
    cases = ketseal.json(*VERIFY)["replayed"]["probe_cases"]
    resign(ketseal, lambda predicate: predicate.update(implementations=predicate["implementations"] * 4096))
    assert ketseal.json(*VERIFY)["replayed"]["probe_cases"] == cases
    assert "4096 times" in ketseal(*VERIFY).stdout

    def spoil_the_last(predicate):
        predicate["implementations"][-1]["probes"][0]["answers_digest"] = "0" * 64

    resign(ketseal, spoil_the_last)
    assert "the probe of mul_wide are wrong" in ketseal(*VERIFY, status=1).stderr


@pytest.mark.parametrize("device", [(), ("--device", "cpu"), ("--device", "vulkan")], ids=["plain", "cpu", "vulkan"])
def test_an_audit_takes_both_kinds(ketseal, device):
    for kind in KINDS:
        sign_batch(ketseal, kind, kind, "--conformance", "cpu.cert.json", first=30, count=KINDS[kind].block)
    reports = ("--html", "page.html", "--junit", "cases.xml", "--require-conformance")
    report = ketseal.json(*AUDIT, *device, *reports)
    found = [(one["kind"], one["on_engine"]) for one in report["certificates"][1:]]
    assert found == [("frames", bool(device)), ("temper", bool(device))]
    assert (report["replays"], report["uncovered_oplogs"], report["remarks"]) == (2, [], [])
    assert "samples 30 to 61; seed 7" in (ketseal.folder / "page.html").read_text()
    assert len(ElementTree.parse(ketseal.folder / "cases.xml").findall(".//testcase")) == 3

    sign_batch(ketseal, "frames", seed=8)
    resign(ketseal, lambda predicate: predicate["batch"].update(seed="9"))
    assert ketseal.json(*AUDIT, *device, status=1)["certificates"][2]["replay"] == "differs"


@each_kind
def test_the_policy_holds_for_both_kinds(ketseal, kind):
    sign_batch(ketseal, kind)
    implementation = predicate_of(ketseal)["implementations"][0]["implementation_id"]
    for option in (("--require-conformance",), ("--withdrawn-implementation", implementation)):
        assert len(ketseal.json(*AUDIT, *option, status=1)["certificates"][1]["objections"]) == 1


@pytest.mark.parametrize(
    ("kind", "copy", "text"), [("frames", "r.stim", CODE), ("temper", "r.couplings", BONDS)], ids=list(KINDS)
)
def test_an_audit_heeds_the_source(ketseal, kind, copy, text):
    sign_batch(ketseal, kind)
    assert (ketseal.folder / copy).read_text() == text
    assert predicate_of(ketseal)["source"]["sha256"] == hashlib.sha256(text.encode()).hexdigest()
    ketseal(*AUDIT, "--withdrawn-release", predicate_of(ketseal)["source"]["release"], status=1)
    ketseal.write(copy, "M 0\n")
    assert ketseal.json(*AUDIT)["remarks"][0]["reason"] == f"{copy} is not the source that was signed"


@each_kind
def test_an_audit_flags_ranges_that_overlap(ketseal, kind):
    items = f"{KINDS[kind].item}s"
    sign_batch(ketseal, kind, "a", first=0, count=100)
    sign_batch(ketseal, kind, "b", first=100, count=50)
    sign_batch(ketseal, kind, "reseeded", first=0, count=100, seed=8)
    assert ketseal.json(*AUDIT)["remarks"] == []

    shutil.copy(ketseal.folder / "a.cert.json", ketseal.folder / "copy.cert.json")
    sign_batch(ketseal, kind, first=100, count=50)
    resign(ketseal, lambda predicate: predicate["implementations"][0].update(device="another"))
    remarks = json.dumps(ketseal.json(*AUDIT)["remarks"])
    assert "of which it is a copy" in remarks and f"another request: count {items} 100 to 149 once" in remarks

    sign_batch(ketseal, kind, "inside", first=10, count=5)
    sign_batch(ketseal, kind, "later", first=20, count=5)
    sign_batch(ketseal, kind, "unsplit", first=0, count=100, seed=8)
    problems = ketseal.json(*AUDIT, status=1)["problems"]
    assert [problem.partition("both hold ")[2] for problem in problems] == [
        f"{items} {shared} of one op-log with the seed {seed}"
        for shared, seed in (("10 to 14", 7), ("20 to 24", 7), ("0 to 99", 8))
    ]
    assert len(ketseal.json(*AUDIT, "--allow-overlap", "--key", "k.key", "--out", "audit")["remarks"]) == 5
    validator("audit-statement").validate(read_statement(ketseal.folder / "audit.cert.json"))
    assert ketseal.json("show", "audit.cert.json")["claims"]["policy"]["allow_overlap"]
