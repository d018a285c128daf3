"""`sgcp export` writes a whole model or none."""

import shutil
import signal

import orbax.checkpoint as ocp
import pytest

from sgcp_jax import InputError
from sgcp_jax.models import registry
from sgcp_jax.runtime import checksums, folders
from sgcp_jax.runtime.model_folder import read_model
from tests.conftest import FIXTURES

RUN = FIXTURES / "format-1/run"


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (ocp.type_handlers.NumpyHandler, "deserialize"),
        (registry, "check_fit"),
        (folders.FolderFormat, "claim"),
        (ocp.type_handlers.NumpyHandler, "serialize"),
        (checksums, "of_export"),
        (folders, "sync_all"),
    ],
)
def test_ctrl_c_gives_one_message_and_the_same_command_then_works(sgcp, tmp_path, monkeypatch, owner, step):
    original = getattr(owner, step)

    def interrupted(*arguments, **options):
        signal.raise_signal(signal.SIGINT)
        return original(*arguments, **options)

    out = tmp_path / "model"
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
    try:
        with monkeypatch.context() as patch:
            patch.setattr(owner, step, interrupted)
            assert sgcp("export", RUN, "--out", out) == (130, "", "error: interrupted\n")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, earlier_handler)
    with pytest.raises(InputError, match="not a whole exported model"):
        read_model(out)

    assert sgcp("export", RUN, "--out", out)[0] == 0
    assert read_model(out).kind == "sgcp"
    assert {path.name for path in out.glob("[!.]*")} == {"model.json", "subwords.model", "weights"}


def test_a_run_with_another_vocabulary_gets_no_checksums_to_vouch_for_it(sgcp, tmp_path):
    run = shutil.copytree(RUN, tmp_path / "run")
    shutil.copyfile(FIXTURES / "format-1/sentences/subwords.model", run / "subwords.model")
    status, _, messages = sgcp("export", run, "--out", tmp_path / "model")
    assert status == 2 and f"{run} is damaged" in messages and "subwords" in messages
    assert not (tmp_path / "model").exists()
