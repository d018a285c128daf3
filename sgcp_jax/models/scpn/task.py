"""SCPN as a task for the training loop."""

import dataclasses
import functools
from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data import prepared
from sgcp_jax.data.bank import BANK_FILE, learn_bank
from sgcp_jax.models.scpn.loss import losses
from sgcp_jax.models.scpn.network import SCPN
from sgcp_jax.nn.recurrent.spec import TREE_VOCAB_SIZE, Ids, RecurrentSpec, tree_ids
from sgcp_jax.nn.recurrent.task import Objective, make_spec, recurrent_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.tree import Tree


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of prepared pairs."""
    with prepared.paired(data, "SCPN") as parts:
        corpus = prepared.Combined(parts)
        spec = make_spec(config, corpus, start, tree_vocab_size=TREE_VOCAB_SIZE)
        spec = dataclasses.replace(spec, files={BANK_FILE: learn_bank(corpus, corpus.count("train")).serialized})
        network = SCPN(**spec.sizes)
        objective = Objective(
            network,
            examples=functools.partial(_examples, spec),
            axes=(0, 1, 2),
            losses=functools.partial(losses, network, config.train.dropout),
            guide=tree_ids,
        )
        return recurrent_task(config, corpus, spec, objective, start)


def _examples(spec: RecurrentSpec, parses: list[Tree]) -> list[list[Ids] | None]:
    """Returns a source, a parse and a target for each direction of a pair. One with equal parses teaches no shape."""
    first, second = parses
    if first.without_words() == second.without_words():
        return []
    first_ids = spec.sentence_ids(first.tokens())
    second_ids = spec.sentence_ids(second.tokens())
    first_tree = tree_ids(first)
    second_tree = tree_ids(second)
    sentences_fit = spec.holds_sentence(first_ids) and spec.holds_sentence(second_ids)
    if not (sentences_fit and spec.holds_tree(first_tree) and spec.holds_tree(second_tree)):
        return [None, None]
    return [[first_ids, second_tree, second_ids], [second_ids, first_tree, first_ids]]
