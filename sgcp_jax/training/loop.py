"""The one training loop."""

import contextlib
import logging
import math
import time
from pathlib import Path

import grain
import jax
from ml_collections import ConfigDict
from tensorboardX import SummaryWriter
from tqdm import tqdm

from sgcp_jax.runtime import devices
from sgcp_jax.runtime.folders import locked
from sgcp_jax.training import steps
from sgcp_jax.training.checkpoints import Checkpoints, record_run
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)


def train(task: Task, config: ConfigDict, workdir: Path) -> None:
    """Trains in `workdir`, from its latest checkpoint if it has one."""
    with locked(workdir):
        record_run(workdir, task, config)
        checkpoints = Checkpoints(workdir)
        state = steps.first_state(task, config)
        if resumed := checkpoints.resume(state):
            state = resumed
            _log.info("resumed from step %d", state.step)
        first, last = int(state.step), config.train.steps
        if first >= last:
            _log.info("nothing left to do; raise config.train.steps to train further")
            return
        _log.info(
            "training %s parameters on %d %s device(s): %d steps, %.1f epochs",
            f"{sum(array.size for array in jax.tree.leaves(state.params)):,}",
            *(jax.local_device_count(), jax.default_backend(), last, last / task.train.per_epoch),
        )

        state = devices.replicate(state)
        training_step, validation_step = steps.training_step(task, config), steps.validation_step(task)
        prefetch = grain.ReadOptions(num_threads=1, prefetch_buffer_size=4)
        batches = grain.MapDataset.range(first, last).map(task.train.at).to_iter_dataset(prefetch)
        # The purge hides what a killed run logged after its last checkpoint.
        board = SummaryWriter(str(workdir / "tensorboard"), purge_step=first + 1)
        with contextlib.closing(board), tqdm(total=last, initial=first, unit=" steps", disable=None) as bar:
            recent, since = [], time.monotonic()
            for step, batch in enumerate(batches, first + 1):
                state, sums = training_step(state, batch)
                recent.append(sums)
                bar.update()
                is_saving = step % config.train.save_every == 0 or step == last
                if not is_saving and step % config.train.log_every:
                    continue

                scores = _finite(steps.means(recent), step)
                scores["learning_rate"] = float(steps.learning_rate(config.train, step - 1))
                scores["steps_per_second"] = len(recent) / (time.monotonic() - since)
                _write(board, "train", scores, step)
                bar.set_postfix(loss=f"{scores['loss']:.3f}", refresh=False)

                if is_saving:
                    val, report = None, f"step {step}: loss {scores['loss']:.4f}"
                    if task.val is not None:
                        held_out = map(task.val.at, range(task.val.per_epoch))
                        val = _finite(steps.means([validation_step(state.params, b) for b in held_out]), step)
                        _write(board, "val", val, step)
                        report += f", validation loss {val['loss']:.4f}"
                    checkpoints.save(state, val)
                    _log.info("%s", report)
                recent, since = [], time.monotonic()


def _finite(scores: dict[str, float], step: int) -> dict[str, float]:
    if not math.isfinite(scores["loss"]):
        raise FloatingPointError(
            f"the loss is {scores['loss']} by step {step}, which is not saved. Lower config.train.learning_rate."
        )
    return scores


def _write(board: SummaryWriter, split: str, scores: dict[str, float], step: int) -> None:
    for name, value in scores.items():
        board.add_scalar(f"{split}/{name}", value, step)
    board.flush()
