"""SIVAE as a task for the training loop."""

import functools
from collections.abc import Sequence

import numpy as np
from ml_collections import ConfigDict

from sgcp_jax.contracts import BatchSource, Task
from sgcp_jax.data import prepared
from sgcp_jax.data.batches import Batch
from sgcp_jax.models.sivae.loss import Noise, losses
from sgcp_jax.models.sivae.network import SIVAE
from sgcp_jax.nn.recurrent.spec import TREE_VOCAB_SIZE, Ids, RecurrentSpec, tree_ids
from sgcp_jax.nn.recurrent.task import Objective, make_spec, recurrent_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.tree import Tree


class _Weighted:
    """Adds to each batch the weight of the divergences, which rises over the first steps."""

    def __init__(self, batches: BatchSource, weight: float, warmup_steps: int) -> None:
        self._batches = batches
        self._weight = weight
        self._warmup_steps = warmup_steps
        self.per_epoch = batches.per_epoch

    def at(self, step: int) -> Batch:
        """Returns the batch of a step, with that step's weight for each row."""
        batch = self._batches.at(step)
        weight = self._weight * min(1, (step + 1) / (self._warmup_steps + 1))
        return batch._replace(arrays=(*batch.arrays, np.full(len(batch.rows), weight, np.float32)))


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of prepared sentences. Of a pair, it takes each sentence on its own."""
    with prepared.opened(data) as parts:
        corpus = prepared.Combined(parts)
        spec = make_spec(config, corpus, start, tree_vocab_size=TREE_VOCAB_SIZE)
        network = SIVAE(**spec.sizes)
        objective = Objective(
            network,
            examples=lambda parses: [_example(spec, parse) for parse in parses],
            axes=(0, 1),
            losses=functools.partial(losses, network, Noise(config.train.dropout, config.train.word_dropout)),
            guide=tree_ids,
        )
        task = recurrent_task(config, corpus, spec, objective, start)
    weight = config.train.kl_weight
    return task._replace(
        train=_Weighted(task.train, weight, config.train.kl_warmup_steps),
        # Validation always has the full weight, so that its losses can be compared.
        val=_Weighted(task.val, weight, warmup_steps=0) if task.val else None,
    )


def _example(spec: RecurrentSpec, parse: Tree) -> list[Ids] | None:
    sentence = spec.sentence_ids(parse.tokens())
    tree = tree_ids(parse)
    return [sentence, tree] if spec.holds_sentence(sentence) and spec.holds_tree(tree) else None
