"""audit: its two questions, hostile folders, the policy and the reports; and runs that cite conformance."""

import hashlib
import json
import os
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from conftest import QASM2, QASM3, ROOT
from forging import certify, forge, read_statement

AUDIT = ("audit", "a", "--pub", "k.pub")
CITE = ("--conformance", "cpu.cert.json")
OTHER = "0" * 64
GOOD = ("yes", "yes")


@pytest.fixture(autouse=True)
def archive(ketseal):
    certify(ketseal)
    (ketseal.folder / "a").mkdir()
    return ketseal.folder / "a"


def sign(ketseal, name, *options, angle=None, key="k", status=0):
    """Each name has its own circuit, unless they share an angle."""
    if not (ketseal.folder / f"{key}.key").exists():
        ketseal("keygen", key)
    (ketseal.folder / "a" / name).parent.mkdir(parents=True, exist_ok=True)
    angle = angle or int(hashlib.sha256(name.encode()).hexdigest()[:4], 16) / 2**15
    source = ketseal.write("in.qasm", f"{QASM2}qreg q[3];\nu3({angle},0.2,0.9) q[0];\ncx q[0],q[2];\nh q[1];\n")
    signing = ("--key", f"{key}.key", "--out", f"a/{name}")
    return ketseal.json("run", source, "--shots", 50, "--seed", 1, "--device", "cpu", *signing, *options, status=status)


def change(ketseal, name, alter, key="k", to=None):
    """Alters the predicate of a certificate in the archive."""
    path, folder = ketseal.folder / "a" / f"{name}.cert.json", ketseal.folder
    to = to and folder / "a" / f"{to}.cert.json"
    forge(path, lambda statement: alter(statement["predicate"]), key and folder / f"{key}.key", to)


def by_name(report, *keys):
    values = lambda one: tuple(one.get(key) for key in keys) if len(keys) > 1 else one.get(keys[0])  # noqa: E731
    return {one["path"][: -len(".cert.json")]: values(one) for one in report["certificates"]}


def answers(report):
    return by_name(report, "replay", "trust")


def claim_oplog(ketseal, name, lines, key="k", **request):
    """A certificate for an op-log that was never run, whose claims all hold until the replay."""
    sign(ketseal, name, key=key)
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    shown = ketseal.json("show", ketseal.write(f"a/{name}.oplog", text))

    def claim(statement):
        statement["subject"][0]["digest"]["sha256"] = shown["digest"]
        bound = shown["rounding_bound"]
        statement["predicate"]["error_bound"] = {"rounding": bound, "translation": 0, "total": bound}
        statement["predicate"]["request"].update(request)

    forge(ketseal.folder / f"a/{name}.cert.json", claim, ketseal.folder / f"{key}.key")


def test_the_two_questions_are_answered_apart(ketseal, ketseal_verify, archive):
    for name in ("good", "x/y/moved", "false", "bad probe", "lost", "altered", "cut", "tampered", "unsigned"):
        sign(ketseal, name)
    for name in ("stranger", "false stranger"):
        sign(ketseal, name, key="other")
    sign(ketseal, "revoked", key="old")
    (archive / "x/y/moved.oplog").rename(archive / "x/renamed.txt")
    (archive / "x/y/moved.cert.json").rename(archive / "x/y/MOVED.CERT.JSON")
    change(ketseal, "false", lambda p: p["counts"].update({"111": 99}))
    change(ketseal, "false stranger", lambda p: p.update(state_digest=OTHER), key="other")
    change(ketseal, "bad probe", lambda p: p["implementations"][0]["probes"][0].update(answers_digest=OTHER))
    change(ketseal, "tampered", lambda p: p["implementations"][0].update(device="another"), key=None)
    (archive / "lost.oplog").unlink()
    ketseal.write("a/altered.oplog", (archive / "altered.oplog").read_text() + '{"op":"reset","qubit":0}\n')
    ketseal.write("a/cut.cert.json", (archive / "cut.cert.json").read_bytes()[:200])
    unsigned = archive / "unsigned.cert.json"
    unsigned.write_text(json.dumps({**json.loads(unsigned.read_text()), "signatures": []}))

    options = (*AUDIT, "--pub", "old.pub", "--revoked", "old.pub")
    report = ketseal_verify.json(*options, status=1)
    assert answers(report) == {
        "good": GOOD,
        "x/y/MOVED": GOOD,
        "false": ("differs", "yes"),
        "bad probe": ("differs", "yes"),
        "lost": ("missing", "yes"),
        "altered": ("missing", "yes"),
        "cut": ("unreadable", "unknown"),
        "tampered": ("yes", "bad_signature"),
        "unsigned": ("yes", "bad_signature"),
        "stranger": ("yes", "unknown"),
        "false stranger": ("differs", "unknown"),
        "revoked": ("yes", "revoked"),
    }
    assert (report["verdict"], report["passed"], report["failed"]) == ("fail", 2, 10)
    assert by_name(report, "oplog")["x/y/MOVED"] == "x/renamed.txt"
    assert [one["path"] for one in report["uncovered_oplogs"]] == ["altered.oplog", "cut.oplog"]
    assert report == ketseal.json(*options, "--threads", 1, status=1)
    for device in ("cpu", "vulkan"):
        fast = ketseal.json(*options, "--device", device, status=1)
        assert (answers(fast), fast["replayed_by"], fast["engine"]["backend"]) == (answers(report), "engine", device)
        assert by_name(fast, "on_engine")["good"] and not by_name(report, "on_engine")["good"]
    ketseal_verify(*AUDIT, "--device", "cpu", status=2)


def test_an_empty_folder_is_not_a_pass(ketseal):
    assert ketseal.json(*AUDIT, status=1)["problems"]
    assert ketseal.json("audit", "absent", "--pub", "k.pub", status=2)["error"]["kind"] == "file"
    ketseal("audit", "k.pub", "--pub", "k.pub", status=2)


def test_identical_runs_are_replayed_once_and_a_forged_twin_gains_nothing(ketseal):
    for name in "abc":
        sign(ketseal, name, angle=1)
    sign(ketseal, "d", "--memory", angle=1)
    change(ketseal, "a", lambda p: p["counts"].update({"111": 99}), to="e")
    change(ketseal, "a", lambda p: p["error_bound"].update(rounding=0), to="f")
    report = ketseal.json(*AUDIT, status=1)
    assert (report["replays"], list(by_name(report, "passed").values())) == (2, [True] * 4 + [False] * 2)


def test_files_as_people_save_them(ketseal, archive):
    sign(ketseal, "résultats d'été/r")
    clean = ketseal.json(*AUDIT)
    certificate, log = archive / "résultats d'été/r.cert.json", archive / "résultats d'été/r.oplog"
    certificate.write_text(json.dumps(json.loads(certificate.read_text()), indent=2))
    for path in (certificate, log):
        path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert ketseal.json(*AUDIT) == clean


def test_odd_files_are_not_read_and_nothing_leads_outside(ketseal, archive):
    for name in ("good", "linked", "named"):
        sign(ketseal, name)
    outside = ketseal.folder / "outside"
    outside.mkdir()
    for name in ("linked.oplog", "named.oplog"):
        (archive / name).rename(outside / name)
    shutil.copy(archive / "good.cert.json", outside)
    links = {"linked.oplog": "../outside/linked.oplog", "link.cert.json": "good.cert.json", "out": "../outside"}
    for name, target in {**links, "loop": ".", "self.cert.json": "self.cert.json"}.items():
        (archive / name).symlink_to(target)
    rename = lambda statement: statement["subject"][0].update(name="../outside/named.oplog")  # noqa: E731
    forge(archive / "named.cert.json", rename, ketseal.folder / "k.key")
    for name in ("pipe.cert.json", "pipe.oplog"):
        os.mkfifo(archive / name)
    (archive / "folder.cert.json").mkdir()
    for name, size in {"huge.cert.json": 2**36, "huge.oplog": 2**36, "huge": 2**36, "holes.cert.json": 2**24}.items():
        os.truncate(ketseal.folder / ketseal.write(f"a/{name}", "{"), size)
    ketseal.write("a/nested.cert.json", "[" * 10**6)

    report = ketseal.json(*AUDIT, status=1)
    unreadable = dict.fromkeys(("link", "self", "pipe", "holes"), "unreadable")
    expected = {
        **unreadable,
        "good": "yes",
        "linked": "missing",
        "named": "missing",
        "huge": "over_limits",
        "nested": "over_limits",
    }
    assert by_name(report, "replay") == expected
    assert [one["path"] for one in report["not_followed"]] == ["linked.oplog", "loop", "out", "pipe.oplog"]
    assert [one["path"] for one in report["uncovered_oplogs"]] == ["huge.oplog"]


def test_a_tree_too_deep_to_list_fails_the_audit(ketseal):
    sign(ketseal, "d/" * 64 + "r")
    ketseal(*AUDIT)
    ketseal.write("a/" + "d/" * 65 + "hidden.cert.json", "{}")
    report = ketseal.json(*AUDIT, status=1)
    assert report["failed"] == 0 and "limit of 64" in report["problems"][0]


@pytest.mark.parametrize("device", [(), ("--device", "cpu")], ids=["reference", "engine"])
def test_certificates_cannot_ask_for_endless_work(ketseal, device):
    header = {"format": "ketseal/oplog/1", "qubits": 1, "scratch_bits": 1}
    step = {"op": "set", "bits": [0, 1], "value": ["1", *["1", "add"] * 5000]}
    endless = [header, {"op": "loop", "limit": 2**24}, step, {"op": "end"}]
    claim_oplog(ketseal, "loop", endless)
    claim_oplog(ketseal, "strange loop", endless, key="other", shots=51)
    claim_oplog(ketseal, "wide", [{**header, "qubits": 50}])
    claim_oplog(ketseal, "shots", [header], shots=2**30)
    claim_oplog(ketseal, "keys", [{**header, "layout": [0] + [None] * 65535}], shots=2**20, memory=True)
    claim_oplog(ketseal, "index", [header], amplitudes=["0" * 10**6])
    sign(ketseal, "good")

    def lengthen(predicate):
        probe = predicate["implementations"][0]["probes"][0]
        probe.update(seeded_cases=probe["seeded_cases"] + 2**27, cases=probe["cases"] + 2**27)

    change(ketseal, "good", lengthen, key="other", to="probe")
    report = ketseal.json(*AUDIT, *device, "--max-work", 2**33, status=1)
    assert [name for name, answer in by_name(report, "replay").items() if answer != "over_limits"] == ["good"]
    assert all("limit" in reason for name, reason in by_name(report, "reason").items() if name != "good")


def test_a_large_run_waits_for_all_of_the_memory(ketseal):
    ketseal("run", ketseal.write("in.qasm", f"{QASM2}qreg q[19];\nh q;\n"), "--key", "k.key", "--out", "a/r")
    ketseal(*AUDIT, "--max-memory", 6, "--threads", 2)
    assert "memory" in by_name(ketseal.json(*AUDIT, "--max-memory", 3, status=1), "reason")["r"]


def test_the_engine_replays_only_what_is_sure_to_end(ketseal):
    waits = f"{QASM3}qubit q;\nbit c = 1;\nwhile (c) {{ h q; c = measure q; }}\n"
    signing = ("--key", "k.key", "--shots", 1000, "--out")
    ketseal("run", ketseal.write("in.qasm", waits), *signing, "a/short")
    ketseal("run", "in.qasm", "--max-trips", 2**20, *signing, "a/long")
    assert by_name(ketseal.json(*AUDIT, "--device", "cpu"), "on_engine") == {"short": True, "long": False}


def test_withdrawn_implementations_and_releases(ketseal, archive):
    implementation = sign(ketseal, "r")["implementation_id"]
    release = read_statement(archive / "r.cert.json")["predicate"]["source"]["release"]
    ketseal(*AUDIT, "--withdrawn-implementation", OTHER, "--withdrawn-release", release[:-1] + "01"[release[-1] == "0"])
    for option in (
        ("--withdrawn-implementation", implementation),
        ("--withdrawn-release", release),
        ("--withdrawn-release", release.partition("+")[0]),
    ):
        (found,) = ketseal.json(*AUDIT, *option, status=1)["certificates"]
        assert (found["replay"], found["trust"]) == GOOD and "withdrawn" in found["objections"][0]
    ketseal(*AUDIT, "--withdrawn-implementation", implementation[:12], status=2)
    for mistyped in (release[:-1], release + " ", "0.1.0+", "0.1.x", "0.1.0.0", "0.01.0", "0..", "0.1.0,0.2.0"):
        ketseal(*AUDIT, "--withdrawn-release", mistyped, status=2)

    ketseal("run", "a/r.oplog", "--key", "k.key", "--out", "a/bare")
    assert ketseal.json(*AUDIT)["remarks"] == []
    (remark,) = ketseal.json(*AUDIT, "--withdrawn-release", "9.10.0")["remarks"]
    assert remark["path"] == "bare.cert.json" and "bare op-log" in remark["reason"]


def test_copies_that_are_not_the_signed_ones_get_a_remark(ketseal, archive):
    for name in "rs":
        sign(ketseal, name)
    (archive / "r.oplog").rename(archive / "kept")
    for ending in ("oplog", "qasm"):
        shutil.copy(archive / f"s.{ending}", archive / f"r.{ending}")
    assert [one["reason"] for one in ketseal.json(*AUDIT)["remarks"]] == [
        "r.oplog is not the op-log that was signed",
        "r.qasm is not the source that was signed",
    ]


def test_strangers_cannot_crowd_out_a_trusted_certificate(ketseal):
    sign(ketseal, "z")
    ketseal("keygen", "other")
    change(ketseal, "z", lambda p: p["implementations"][0].update(device="x" * 20000))
    for k in range(40):
        change(ketseal, "z", lambda _: None, key="other", to=f"stranger{k}")
    found = answers(ketseal.json(*AUDIT, "--max-memory", 16, "--threads", 1, status=1))
    assert found["z"] == GOOD and ("over_limits", "bad_signature") in found.values()


def test_a_claimed_list_that_is_too_long_fails_at_its_first_extra_item(ketseal):
    sign(ketseal, "r", "--amplitudes", "0,1")
    change(ketseal, "r", lambda p: p["amplitudes"].extend([["0", "0"]] * 100_000))
    assert "amplitudes/2 is" in by_name(ketseal.json(*AUDIT, status=1), "reason")["r"]


@pytest.mark.parametrize("field", ["implementation_id", "build_id"])
def test_an_id_must_be_a_digest(ketseal, field):
    sign(ketseal, "r")
    change(ketseal, "r", lambda p: p["implementations"][0].update({field: ""}))
    assert answers(ketseal.json(*AUDIT, status=1))["r"] == ("unreadable", "yes")
    assert "hex digits" in ketseal("verify", "a/r.cert.json", "--pub", "k.pub", status=2).stderr


def test_an_archive_cannot_divert_the_reports(ketseal, archive):
    sign(ketseal, "r")
    outside = ketseal.folder / ketseal.write("outside.txt", "mine")
    for name, target in {"a/page": "../outside.txt", "a/up": "..", "a/to.cert.json": outside, "via": "a/page"}.items():
        (ketseal.folder / name).symlink_to(target)
    os.mkfifo(archive / "pipe")
    for path in ("a/page", "a/up/outside.txt", "a/../a/./page", archive / "page", "via", "a/pipe"):
        for option in ("--html", "--junit"):
            assert "inside the audited folder" in ketseal(*AUDIT, option, path, "--force", status=2).stderr
    ketseal(*AUDIT, "--key", "k.key", "--out", "a/to", "--force", status=2)
    assert outside.read_text() == "mine"

    (archive / "to.cert.json").unlink()
    (ketseal.folder / "own").symlink_to("a")
    ketseal(*AUDIT, "--html", "own/fine.html", "--junit", "/dev/stdout", "--force")


def test_nothing_is_signed_if_a_report_cannot_be_written(ketseal):
    sign(ketseal, "r")
    ketseal(*AUDIT, "--key", "k.key", "--out", "result", "--html", "page", "--junit", "/dev/full", "--force", status=2)
    assert not (ketseal.folder / "result.cert.json").exists() and not (ketseal.folder / "page").exists()


def test_a_run_cites_a_conformance_certificate(ketseal, ketseal_verify, archive):
    sign(ketseal, "r", *CITE)
    (copy,) = archive.glob("conformance-*.cert.json")
    copy.write_text(json.dumps(json.loads(copy.read_text()), indent=4))
    sign(ketseal, "s", *CITE)
    sign(ketseal, "t", "--conformance", copy)
    assert len(list(archive.glob("*.cert.json"))) == 4
    assert ketseal_verify.json("verify", copy, "--pub", "k.pub")["kind"] == "conformance"

    verify = ("verify", "a/r.cert.json", "--pub", "k.pub")
    renamed = copy.rename(archive / "zz.cert.json")
    assert ketseal_verify.json(*verify, "--require-conformance")["conformance"][0]["path"] == "a/zz.cert.json"
    ketseal(*verify[:1], renamed, *verify[2:], "--require-conformance", status=1)
    renamed.write_text(json.dumps({**json.loads(renamed.read_text()), "signatures": []}))
    assert "signature" in ketseal(*verify, "--require-conformance", status=1).stderr
    renamed.unlink()
    ketseal(*verify)
    ketseal(*verify, "--require-conformance", status=1)
    ketseal(*verify, *CITE)
    ketseal(*verify, "--conformance", "a/s.cert.json", status=1)


@pytest.mark.parametrize("field", ["build_id", "device", "driver"])
def test_a_certificate_for_anything_else_is_refused_before_the_run(ketseal, archive, field):
    def alter(statement):
        statement["predicate"]["implementation"][field] = OTHER
        statement["subject"][0]["digest"]["sha256"] = statement["predicate"]["implementation"]["build_id"]

    forge(ketseal.folder / "cpu.cert.json", alter, ketseal.folder / "k.key")
    too_big = ketseal.write("in.qasm", f"{QASM2}qreg q[44];\nry(0.3) q;\n")
    done = ketseal("run", too_big, "--device", "cpu", "--key", "k.key", "--out", "a/r", *CITE, status=1)
    assert field.replace("_", " ") in done.stderr and os.listdir(archive) == []


def test_the_audit_requires_a_cited_certificate_that_stands(ketseal, archive):
    folder = ketseal.folder
    ketseal("keygen", "other")
    forge(
        folder / "cpu.cert.json",
        lambda s: s["predicate"]["mutants"].update(caught=1),
        folder / "k.key",
        folder / "weak.json",
    )
    forge(folder / "cpu.cert.json", lambda _: None, folder / "other.key", folder / "strange.json")
    sign(ketseal, "good", *CITE)
    sign(ketseal, "bare")
    for name in ("weak", "strange"):
        sign(ketseal, name, "--conformance", f"{name}.json")
        ketseal("verify", f"a/{name}.cert.json", "--pub", "k.pub", "--require-conformance", status=1)
    change(ketseal, "good", lambda p: p["implementations"][0].update(driver="newer"), to="moved on")
    change(ketseal, "good", lambda p: p.update(conformance=[OTHER]), to="dangling")
    found = by_name(ketseal.json(*AUDIT, "--require-conformance", status=1), "objections")
    words = {"bare": "cites no", "weak": "failed", "strange": "failed", "moved on": "driver", "dangling": "missing"}
    assert found["good"] == [] and all(word in found[name][0] for name, word in words.items())


def test_required_devices_must_have_passed_on_one_build(ketseal, archive):
    def add(name, key="k", **fields):
        def alter(statement):
            statement["predicate"]["implementation"].update(fields)
            statement["subject"][0]["digest"]["sha256"] = statement["predicate"]["implementation"]["build_id"]

        forge(ketseal.folder / "cpu.cert.json", alter, ketseal.folder / f"{key}.key", archive / f"{name}.cert.json")

    ketseal("keygen", "other")
    required = (*AUDIT, "--require-device", "cpu", "--require-device", "big gpu")
    add("cpu")
    add("elsewhere", backend="vulkan", device="The Big GPU", build_id=OTHER)
    add("same", key="other", backend="vulkan", device="The Big GPU")
    assert "no one build" in ketseal.json(*required, status=1)["problems"][0]
    add("same", backend="vulkan", device="The Big GPU")
    assert ketseal.json(*required)["common_build"] == ketseal.json("devices")["devices"][0]["build_id"]

    add("cpu", device="AMD EPYC")
    for name in ("amd", "gpu"):
        ketseal(*AUDIT, "--require-device", "cpu", "--require-device", name, status=1)
    add("card", backend="vulkan", device="AMD Radeon", device_type="discrete_gpu")
    met = ketseal.json(*AUDIT, *(f"--require-device={name}" for name in ("cpu", "amd", "gpu")))["devices_met"]
    assert [one["device"] for one in met] == ["AMD EPYC", "AMD Radeon", "AMD Radeon"]


def test_a_signed_audit_verifies_and_shows_what_has_gone_since(ketseal, ketseal_verify, archive):
    sign(ketseal, "r")
    sign(ketseal, "s")
    signing = ("--key", "k.key", "--out", "a/audit")
    report = ketseal_verify.json(*AUDIT, *signing)
    verified = ketseal_verify.json("verify", "a/audit.cert.json", "--pub", "k.pub")
    assert verified["kind"] == "audit" and verified["signed_only"].items() <= report.items()
    ketseal(*AUDIT, *signing, status=2)
    assert ketseal.json(*AUDIT)["passed"] == 3

    (archive / "s.cert.json").unlink()
    assert answers(ketseal.json(*AUDIT, "--key", "k.key", "--out", "later", status=1))["audit"] == ("missing", "yes")
    assert "FAILED" in ketseal("verify", "later.cert.json", "--pub", "k.pub").stdout.splitlines()[0]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_text_from_files_stays_text_in_every_report(ketseal, archive):
    nasty = "\"'><img src=x onerror=alert(1)>&amp;]]>\x1b[2J\x9b\u202e\u2066\u061c\u200f\n"
    counts = sign(ketseal, "a good one")["counts"]

    def soil(predicate):
        predicate["implementations"][0].update(dict.fromkeys(("device", "driver"), nasty))
        predicate["source"].update(name=nasty, release=nasty)
        predicate["counts"][nasty] = 2**53
        predicate["error_bound"]["translation"] = -1e308

    change(ketseal, "a good one", soil, key=None, to=nasty)
    (archive / os.fsdecode(b"\xff\xfe.oplog")).write_text(json.dumps({"format": nasty}))
    done = ketseal(*AUDIT, "--html", "page.html", "--junit", "junit.xml", status=1)
    for printed in (
        done.stdout,
        ketseal(*AUDIT, "--json", status=1).stdout,
        ketseal("show", f"a/{nasty}.cert.json").stdout,
    ):
        assert "<img" in printed and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u2066\u061c\u200f]", printed)

    page = Page((ketseal.folder / "page.html").read_text())
    assert "<img src=x onerror=alert(1)>&amp;" in page.text and all(key in page.text for key in counts)
    assert not [tag for tag, attributes in page.tags if tag == "img" or {"src", "href", "onerror"} & set(attributes)]
    assert [attributes["data-result"] for tag, attributes in page.tags if tag == "details"] == ["failed", "passed"]
    suite = ElementTree.parse(ketseal.folder / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    ketseal(*AUDIT, "--html", "page.html", status=2)
    ketseal(*AUDIT, "--html", "k.pub", "--force", status=2)


def test_every_option_is_in_the_manual(ketseal):
    options = set(re.findall(r"--[a-z-]+", ketseal("audit", "--help").stdout)) - {"--help"}
    assert options <= set(re.findall(r"--[a-z-]+", (ROOT / "docs/auditing.md").read_text()))
