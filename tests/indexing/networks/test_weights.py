import hashlib
from dataclasses import replace

import pytest

from indexing.networks.weights import Published, WeightsError

FILE = Published("maker/tiny", "0" * 40, "model.bin", hashlib.sha256(b"right").hexdigest(), loose=True)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOR_WEIGHTS", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("place", ["model.bin", "tiny/model.bin"])
def test_a_named_folder_is_used(folder, place):
    (folder / "tiny").mkdir()
    (folder / place).write_bytes(b"right")
    FILE.verify()
    assert FILE.path() == folder / place


def test_a_missing_file_is_named_with_where_to_get_it(folder):
    with pytest.raises(WeightsError, match=r"has no model\.bin.*huggingface\.co/maker/tiny"):
        FILE.path()


def test_a_further_model_never_takes_the_loose_file_of_the_same_name(folder):
    (folder / "model.bin").write_bytes(b"another model")
    with pytest.raises(WeightsError, match=r"has no tiny/model\.bin"):
        replace(FILE, loose=False).path()


def test_other_weights_are_refused(folder):
    (folder / "model.bin").write_bytes(b"wrong")
    with pytest.raises(WeightsError, match="damaged or from another model"):
        FILE.verify()
