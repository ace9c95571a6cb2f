"""ketseal.verify and ketseal.audit, on certificates of shots and samples."""

import pytest

import ketseal
from forging import read_statement, sign_batch


def test_shots_and_samples_verify_and_are_audited(command, tmp_path):
    pub = ketseal.keygen(tmp_path / "k").pub
    sign_batch(command, "frames", "a", count=3000)
    sign_batch(command, "temper", "b")
    shots, samples = tmp_path / "a.cert.json", tmp_path / "b.cert.json"

    checked = ketseal.verify(shots, pub, source=tmp_path / "in.stim", data=tmp_path / "shots", spot=1)
    assert (checked.kind, checked.partial, checked.state_digest) == ("frames", True, None)
    assert checked.shots_digest == read_statement(shots)["predicate"]["shots_digest"]
    checked = ketseal.verify(samples, pub, source=tmp_path / "bonds.txt")
    assert (checked.kind, checked.partial) == ("temper", False)
    assert checked.state_digest == read_statement(samples)["predicate"]["state_digest"]
    assert len(ketseal.audit(tmp_path, pub).passed) == 2

    sign_batch(command, "frames", "c", first=1, count=3000)
    for options, kind in (({}, "check"), ({"data_format": "b9"}, "usage")):
        with pytest.raises(ketseal.Error) as failure:
            ketseal.verify(shots, pub, data=tmp_path / "shots", **options)
        assert failure.value.kind == kind
    assert not ketseal.audit(tmp_path, pub) and ketseal.audit(tmp_path, pub, allow_overlap=True)
