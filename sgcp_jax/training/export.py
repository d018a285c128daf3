"""From a checkpoint to an exported model."""

import logging

from sgcp_jax.models import registry
from sgcp_jax.runtime import buckets, interrupts, model_folder
from sgcp_jax.runtime.model_folder import Description, UnverifiedExport
from sgcp_jax.training import work_folder
from sgcp_jax.training.checkpoints import read_weights

_log = logging.getLogger(__name__)


def export(workdir: str, out: str, checkpoint: str, dtype: str, stablehlo: bool) -> None:
    """Writes the "best" or "latest" checkpoint of a run to `out`, with a StableHLO decoder if that is asked for."""
    with buckets.writing(out, model_folder.FORMAT) as output:
        with buckets.reading(workdir, work_folder.FORMAT) as run, interrupts.postponed():
            description = Description.read(run, work_folder.FORMAT)
            model_folder.FORMAT.check_vacant(output.path)
            step, params = read_weights(run, checkpoint)
        with interrupts.postponed():
            model = UnverifiedExport(description, model_folder.as_stored(params, dtype), workdir)
            registry.check_fit(model)  # A run's vocabulary has no checksum, and the export's would vouch for it.
            extras = registry.kind_of(model).serving_files(model) if stablehlo else {}
        model_folder.write_model(output.path, description, model.params, step, extras)
    _log.info("wrote %s from step %d", out, step)
