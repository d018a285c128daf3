"""From a checkpoint to an exported model."""

import logging
from pathlib import Path

from sgcp_jax.runtime.model_folder import Description, write_model
from sgcp_jax.training import checkpoints

_log = logging.getLogger(__name__)


def export(workdir: Path, out: Path, checkpoint: str, dtype: str) -> None:
    description = Description.read(workdir, checkpoints.FORMAT)
    step, params = checkpoints.read_weights(workdir, checkpoint)
    write_model(out, description, params, dtype, step)
    _log.info("wrote %s from step %d", out, step)
