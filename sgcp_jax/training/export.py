"""From a checkpoint to an exported model."""

import logging

from sgcp_jax.models.sgcp.serving import serving_files
from sgcp_jax.models.sgcp.spec import Spec
from sgcp_jax.runtime import buckets, model_folder
from sgcp_jax.training import work_folder
from sgcp_jax.training.checkpoints import read_weights

_log = logging.getLogger(__name__)


def export(workdir: str, out: str, checkpoint: str, dtype: str, stablehlo: bool) -> None:
    with buckets.writing(out, model_folder.FORMAT) as (folder, _):
        with buckets.reading(workdir, work_folder.FORMAT) as run:
            description = model_folder.Description.read(run, work_folder.FORMAT)
            model_folder.FORMAT.check_vacant(folder)
            step, params = read_weights(run, checkpoint)
        stored = model_folder.as_stored(params, dtype)
        extras = serving_files(Spec.described_by(description, workdir), stored) if stablehlo else {}
        model_folder.write_model(folder, description, stored, step, extras)
    _log.info("wrote %s from step %d", out, step)
