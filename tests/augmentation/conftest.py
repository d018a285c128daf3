import pytest

from sgcp_jax import augment
from sgcp_jax.augmentation import api
from tests.augmentation.test_augment import Reverser


@pytest.fixture
def augmented(tmp_path, monkeypatch):
    """Augments a file with a model that reverses the words, and gives the output's path. Names are in `tmp_path`."""
    monkeypatch.setattr(api, "fingerprint", lambda model: "")

    def call(table, out, **options):
        augment(tmp_path / table, **{"column": "text", "out": tmp_path / out, "model": Reverser(), **options})
        return tmp_path / out

    return call
