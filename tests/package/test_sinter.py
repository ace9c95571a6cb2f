"""ketseal.sinter, in this process and under sinter's own workers."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import sinter
import stim
from sinter._decoding._stim_then_decode_sampler import StimThenDecodeSampler

import ketseal
import ketseal.sinter
from conftest import ROOT
from ketseal.sinter import Sampler, task_seed

CODE = stim.Circuit.generated("surface_code:rotated_memory_z", distance=3, rounds=3, after_clifford_depolarization=0.02)
COINS = stim.Circuit("X_ERROR(0.5) 0\nMR 0\nDETECTOR rec[-1]\n") * 80


def task_of(circuit, **options):
    model = circuit.detector_error_model(decompose_errors=True)
    return sinter.Task(circuit=circuit, decoder="pymatching", detector_error_model=model, **options)


class Guesser(sinter.Decoder, sinter.CompiledDecoder):
    """Keeps the shots that it sees. It predicts the first detectors, and gives up by the next byte."""

    def __init__(self, columns):
        self.columns, self.seen = columns, []

    def compile_decoder_for_dem(self, *, dem):
        return self

    def decode_shots_bit_packed(self, *, bit_packed_detection_event_data):
        self.seen += map(bytes, bit_packed_detection_event_data)
        return bit_packed_detection_event_data[:, : self.columns] & 3


@pytest.mark.parametrize("decoder", [sinter.BUILT_IN_DECODERS["pymatching"], Guesser(2)], ids=["matching", "gives up"])
@pytest.mark.parametrize(
    "masks", [{}, {"postselection_mask": [16, 0, 1]}, {"postselected_observables_mask": [2]}], ids=str
)
def test_the_same_shots_count_as_sinter_counts_them(tmp_path, decoder, masks):
    circuit = CODE + stim.Circuit("M(0.1) 99\nOBSERVABLE_INCLUDE(1) rec[-1]")
    task = task_of(circuit, **{name: np.uint8(mask) for name, mask in masks.items()})
    counting = {"count_detection_events": True, "count_observable_error_combos": True}
    ours = Sampler(decoder, seed=3, ledger=tmp_path, **counting).compiled_sampler_for_task(task).sample(2000)
    compiled = StimThenDecodeSampler(decoder=decoder, tmp_dir=None, **counting).compiled_sampler_for_task(task)
    compiled.stim_sampler = ketseal.compile_detector_sampler(circuit, seed=task_seed(3, task.strong_id()))
    theirs = compiled.sample(2000)
    assert ours.custom_counts.pop("shots_of_seed=3") == 2000
    for name in ("shots", "errors", "discards", "custom_counts"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.errors > 0 and (ours.discards > 0) == bool(masks or isinstance(decoder, Guesser))


@pytest.mark.parametrize("seed", [None, 5])
def test_workers_tasks_and_later_runs_share_no_shot(tmp_path, seed):
    decoder = Guesser(0)
    for _ in range(2):
        sampler = Sampler(decoder, seed=seed, ledger=seed and tmp_path)
        workers = [sampler.compiled_sampler_for_task(task_of(COINS, json_metadata=name)) for name in "aab"]
        for worker in workers * 2:
            worker.sample(100)
    assert len(set(decoder.seen)) == 1200


def test_the_example_counts_alike_for_any_workers_and_when_resumed(python):
    def counts(folder, workers, shots):
        script, small = (
            ROOT / "examples/python/surface_code_threshold.py",
            ("--distances", 3, 5, "--rates", 0.002, 0.02),
        )
        return python(script, folder, *small, "--workers", workers, "--shots", shots).stdout

    whole = counts("one", 1, 3000)
    counts("several", 3, 1700)
    assert counts("several", 2, 3000) == whole
    low3, high3, low5, high5 = map(int, re.findall(r"(\d+) errors in 3000 shots", whole))
    assert low5 < low3 < high3 < high5
    assert (python.folder / "one/threshold.png").read_bytes().startswith(b"\x89PNG")

    shutil.rmtree(python.folder / "one/stats.csv.ledger")
    saved = python.folder / "one/stats.csv"
    for files in ({"save_resume_filepath": saved}, {"existing_data_filepaths": [saved]}):
        with pytest.raises(ketseal.Error, match="3000 shots of seed 7 that its ledger does not record"):
            ketseal.sinter.collect(tasks=[task_of(CODE)], seed=7, num_workers=1, max_shots=9, **files)


def test_sinters_command_takes_the_samplers(python):
    CODE.to_file(python.folder / "code.stim")
    words = "collect --circuits code.stim --decoders ketseal-pymatching pymatching --max_shots 4000 --processes 1"
    ours = ("--custom_decoders_module_function", "ketseal.sinter:samplers", "--save_resume_filepath", "stats.csv")
    python("-c", "from sinter._command._main import main; main()", *words.split(), *ours, "--quiet")
    one, other = sinter.read_stats_from_csv_files(python.folder / "stats.csv")
    assert one.shots == other.shots == 4000
    assert abs(one.errors - other.errors) < 6 * (one.errors + other.errors) ** 0.5 < one.errors


def test_refusals(tmp_path):
    def sample(decoder="vacuous", **options):
        Sampler(decoder, **options).compiled_sampler_for_task(task_of(CODE)).sample(5)

    def by_files(*, dem):
        raise NotImplementedError

    (tmp_path / f"1-{task_of(CODE).strong_id()}").write_text("many")
    for words, options in {
        "seed and ledger": {"seed": 1},
        "seed: found -1": {"seed": -1, "ledger": tmp_path},
        "damaged": {"seed": 1, "ledger": tmp_path},
        "cannot keep": {"seed": 1, "ledger": next(tmp_path.iterdir())},
        "one of vacuous": {"decoder": "perfectionist"},
        "only through files": {"decoder": SimpleNamespace(compile_decoder_for_dem=by_files)},
        "expected the decoder": {"decoder": Guesser(3)},
    }.items():
        with pytest.raises(ketseal.Error, match=words):
            sample(**options)
