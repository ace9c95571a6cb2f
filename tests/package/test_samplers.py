"""The samplers of Stim circuits, against Stim's own and against the commands."""

import inspect
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import stim

import ketseal
from ketseal import compile_detector_sampler as detector_sampler
from ketseal import compile_sampler as measurement_sampler

CODE = stim.Circuit.generated(
    "surface_code:rotated_memory_x",
    distance=3,
    rounds=3,
    after_clifford_depolarization=0.02,
    before_measure_flip_probability=0.01,
) + stim.Circuit("DETECTOR rec[-1] rec[-2] rec[-3]")
# Every error is certain, so both samplers must give the same bits.
CERTAIN = stim.Circuit(
    "X_ERROR(1) 0 3 9 10\nX 1\nM "
    + " ".join(map(str, range(11)))
    + "".join(f"\nDETECTOR rec[-{k}]" for k in range(1, 12))
    + "\nOBSERVABLE_INCLUDE(0) rec[-3]\nOBSERVABLE_INCLUDE(2) rec[-1]"
)
PLACES = [(), ("separate",), ("append",), ("prepend",), ("prepend", "append")]


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    for one, other in zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]:
        np.testing.assert_array_equal(one, other, strict=True)


def keywords(places):
    return {f"{place}_observables": True for place in places}


@pytest.mark.parametrize("circuit", [CERTAIN, stim.Circuit(), stim.Circuit("M 0")], ids=["certain", "empty", "bare"])
def test_arrays_are_stims(circuit):
    for shots, packed in itertools.product((0, 1, 70), (False, True)):
        for places in PLACES:
            asked = {"bit_packed": packed, **keywords(places)}
            theirs = circuit.compile_detector_sampler().sample(shots, **asked)
            assert_same(detector_sampler(circuit).sample(shots, **asked), theirs)
        reference = np.arange(circuit.num_measurements) % 3 == 1
        references = [{"reference_sample": one} for one in (reference, np.packbits(reference, bitorder="little"))]
        for asked in ({}, {"skip_reference_sample": True}, *references):
            theirs = circuit.compile_sampler(**asked).sample(shots, bit_packed=packed)
            assert_same(measurement_sampler(circuit, **asked).sample(shots, bit_packed=packed), theirs)


def test_every_method_and_keyword_of_stims_is_taken():
    pairs = {
        stim.CompiledDetectorSampler: ketseal.DetectorSampler,
        stim.CompiledMeasurementSampler: ketseal.MeasurementSampler,
    }
    for theirs, ours in pairs.items():
        for name in (name for name in dir(theirs) if not name.startswith("_")):
            signature = getattr(theirs, name).__doc__.splitlines()[0]
            named = {word.rstrip(":").rpartition("(")[2] for word in signature.split() if word.endswith(":")}
            assert {"shots"} <= named <= set(inspect.signature(getattr(ours, name)).parameters)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("places", PLACES)
def test_the_callers_arrays_are_filled(packed, order, places):
    asked = {"bit_packed": packed, **keywords(places)}
    expected = detector_sampler(CODE, seed=1).sample(99, **asked)
    expected = expected[0] if "separate" in places else expected
    flips = detector_sampler(CODE, seed=1).sample(99, bit_packed=packed, separate_observables=True)[1]
    dets_out, obs_out = np.ones_like(expected, order=order), np.ones_like(flips, order=order)
    returned = detector_sampler(CODE, seed=1).sample(99, dets_out=dets_out, obs_out=obs_out, **asked)
    assert (returned[0] if "separate" in places else returned) is dets_out
    assert_same((dets_out, obs_out), (expected, flips))


@pytest.mark.parametrize("format", ["01", "b8", "r8", "ptb64", "hits", "dets"])
def test_files_are_stims(tmp_path, format):
    def written(sampler, **asked):
        sampler.sample_write(64, filepath=str(tmp_path / "shots"), format=format, **asked)
        return [path.read_bytes() for path in (tmp_path / "shots", asked.get("obs_out_filepath")) if path]

    assert written(measurement_sampler(CERTAIN)) == written(CERTAIN.compile_sampler())
    apart = {"obs_out_filepath": tmp_path / "flips", "obs_out_format": "hits"}
    for asked in ({}, keywords(["append"]), apart, keywords(["prepend"])):
        assert written(detector_sampler(CERTAIN), **asked) == written(CERTAIN.compile_detector_sampler(), **asked)


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
def test_calls_go_on_through_the_commands_shots(command, tmp_path, device):
    CODE.to_file(tmp_path / "code.stim")
    common = ("--in", "code.stim", "--seed", 2**64 - 1, "--first-shot", 5, "--shots", 3000, "--out", "all.01")
    for compile, words in ((measurement_sampler, ["sample"]), (detector_sampler, ["detect"])):
        command(*words, *common)
        expected = np.array([[digit == "1" for digit in line] for line in (tmp_path / "all.01").read_text().split()])
        sampler = compile(CODE, seed=2**64 - 1, first_shot=5, device=device, threads=2)
        assert_same(np.vstack([sampler.sample(shots) for shots in (1, 0, 1500)]), expected[:1501])
        sampler.sample_write(499, filepath=tmp_path / "part.01")
        assert (tmp_path / "part.01").read_text().split() == (tmp_path / "all.01").read_text().split()[1501:2000]
        assert_same(sampler.sample_bit_packed(1000), np.packbits(expected[2000:], axis=1, bitorder="little"))
        assert sampler.next_shot == 3005


def test_every_form_of_a_circuit_gives_the_same_shots(tmp_path):
    first = detector_sampler(CODE)
    first.save(tmp_path / "code.oplog")
    CODE.to_file(tmp_path / "my code.stim")
    expected = first.sample(200)
    for circuit in (str(CODE), tmp_path / "my code.stim", str(tmp_path / "my code.stim"), tmp_path / "code.oplog"):
        assert_same(detector_sampler(circuit, seed=first.seed).sample(200), expected)
    assert (detector_sampler(CODE).sample(200) != expected).any()
    assert measurement_sampler("CX sweep[1] 0 sweep[2] 1\nM 0 1", sweep=[2]).sample(1).tolist() == [[False, True]]
    assert measurement_sampler("MPAD 1").sample(1).tolist() == [[True]]


@pytest.mark.parametrize(
    "text",
    [
        "REPEAT[a] 2 {\nREPEAT 3 {\nX_ERROR[b(\\C(1)](0.123456789012345) 0\nH[c(2)] 1\n}\nM(1.23456789e-13) !0\n}",
        "PAULI_CHANNEL_1(0.3333336, 0.3333336, 0.3333328) 0\nM 0",
    ],
)
def test_no_digit_of_a_probability_is_lost(tmp_path, text):
    for name, circuit in (("exact", text), ("ours", stim.Circuit(text))):
        measurement_sampler(circuit).save(tmp_path / name)
    assert (tmp_path / "ours").read_text() == (tmp_path / "exact").read_text()


def test_threads_that_share_a_sampler_get_different_shots():
    noise = "X_ERROR(0.5) 0\nM 0\n" * 80
    with ThreadPoolExecutor(3) as pool:
        rows = np.vstack(list(pool.map(measurement_sampler(noise, seed=1).sample_bit_packed, [500] * 12)))
    assert sorted(map(bytes, rows)) == sorted(map(bytes, measurement_sampler(noise, seed=1).sample_bit_packed(6000)))


def test_signed_shots_verify(tmp_path, keys):
    signed, plain = (detector_sampler(CODE, seed=4) for _ in range(2))
    for number, (places, packed) in enumerate(itertools.product(PLACES[:4], (False, True))):
        asked = {"bit_packed": packed, **keywords(places)}
        ours = signed.sample(300, key=keys.key, cert=tmp_path / f"part{number}", **asked)
        assert_same(ours, plain.sample(300, **asked))
        if packed and places in ((), ("append",)):
            ours.tofile(tmp_path / "shots.b8")
            ketseal.verify(tmp_path / f"part{number}.cert.json", keys.pub, data=tmp_path / "shots.b8")
    certificate = signed.sample_write(99, filepath=tmp_path / "shots.01", key=keys.key, cert=tmp_path / "file")
    ketseal.verify(certificate, keys.pub, data=tmp_path / "shots.01", source=tmp_path / "file.stim")
    assert ketseal.audit(tmp_path, keys.pub)

    with pytest.raises(ketseal.Error, match="file"):
        signed.sample(5, key=keys.key, cert=tmp_path / "file")
    assert signed.next_shot == 2499
    signed.sample(5, key=keys.key, cert=tmp_path / "file", force=True)


REFUSALS = [
    ("usage", "found int", lambda: detector_sampler(5)),
    ("file", "absent.stim", lambda: detector_sampler("absent.stim")),
    ("input", "HADAMARD", lambda: detector_sampler("H 0\nHADAMARD 1")),
    ("usage", "seed", lambda: detector_sampler(CODE, seed=-1)),
    ("usage", "threads", lambda: detector_sampler(CODE, threads=5000)),
    ("usage", "shots", lambda: detector_sampler(CODE).sample(-1)),
    ("usage", "shots", lambda: detector_sampler(CODE).sample(1e3)),
    ("usage", "shots", lambda: detector_sampler(CODE).sample(None)),
    ("memory", "in batches", lambda: detector_sampler(CODE).sample(2**62)),
    ("usage", "2^63", lambda: detector_sampler(CODE, first_shot=2**63 - 1).sample(2)),
    ("usage", "excludes", lambda: detector_sampler(CODE).sample(1, **keywords(["separate", "append"]))),
    ("usage", "shape (2, 25)", lambda: detector_sampler(CODE).sample(2, dets_out=np.zeros((2, 25), np.uint8))),
    ("usage", "key and cert", lambda: detector_sampler(CODE).sample(1, key="lab.key")),
    ("usage", "found 'b9'", lambda: detector_sampler(CODE).sample_write(1, filepath="x", format="b9")),
    ("usage", "reference_sample", lambda: measurement_sampler(CODE, reference_sample=[True])),
    ("usage", "without", lambda: measurement_sampler("M 0", reference_sample=[True]).sample_write(1, filepath="x")),
    ("usage", "repeat its shots", lambda: pickle.dumps(detector_sampler(CODE))),
]


@pytest.mark.parametrize(("kind", "words", "call"), REFUSALS)
def test_a_refusal(kind, words, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ketseal.Error) as failure:
        call()
    assert failure.value.kind == kind and words in str(failure.value)


# The timer's thread can send the signal only if the GIL is free.
INTERRUPTED = """
import ketseal, os, signal, sys, threading
assert not {"stim", "sinter", "matplotlib"} & set(sys.modules)
signal.signal(signal.SIGINT, signal.default_int_handler)
text = "REPEAT 10000 {\\nH 0\\nCX 0 1\\nDEPOLARIZE2(0.5) 0 1\\n}\\nM 0 1"
sampler = ketseal.compile_sampler(text, seed=1)
for job in (lambda: sampler.sample(10**8), lambda: sampler.sample_write(10**8, filepath="shots")):
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        job()
        raise SystemExit("the job was not stopped")
    except KeyboardInterrupt:
        assert os.listdir() == []
assert (sampler.sample(64) == ketseal.compile_sampler(text, seed=1).sample(64)).all()
"""


def test_ctrl_c_stops_sampling_and_spends_no_shot(python):
    python("-c", INTERRUPTED)
