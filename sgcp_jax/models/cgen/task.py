"""CGEN as a task for the training loop."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data import prepared
from sgcp_jax.data.bank import BANK_FILE, learn_bank
from sgcp_jax.errors import InputError
from sgcp_jax.models.cgen.inputs import EXEMPLARS_FILE, Exemplars, piece_kinds, substitutes
from sgcp_jax.models.cgen.loss import Noise, Weights, losses
from sgcp_jax.models.cgen.network import CGEN
from sgcp_jax.nn.recurrent.spec import Ids, RecurrentSpec
from sgcp_jax.nn.recurrent.task import Objective, make_spec, recurrent_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree

_MOST_SAMPLED = 8000  # Targets, which give the substitutes and the exemplars.


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of prepared pairs."""
    with prepared.paired(data, "CGEN") as parts:
        corpus = prepared.Combined(parts)
        spec = make_spec(config, corpus, start, positions=config.data.max_length + 1)
        sampled = _sampled_targets(corpus, spec)
        bank = learn_bank(corpus, corpus.count("train"))
        spec = dataclasses.replace(
            spec, files={BANK_FILE: bank.serialized, EXEMPLARS_FILE: Exemplars.serialize(sampled)}
        )

        train = config.train
        network = CGEN(**spec.sizes)
        weights = Weights(
            reconstruction=1.0,
            paraphrase=train.paraphrase_weight,
            position=train.position_weight,
            meaning_kl=train.meaning_kl_weight,
            syntax_kl=train.syntax_kl_weight,
        )
        noise = Noise(train.dropout, train.word_noise, substitutes(spec, sampled))
        objective = Objective(
            network,
            examples=lambda parses: [_example(spec, parses)],
            axes=(0, 0, 0, 0),
            losses=functools.partial(losses, network, weights, noise),
            guide=lambda parse: spec.sentence_ids(parse.tokens()),
        )
        task = recurrent_task(config, corpus, spec, objective, start)
    return task._replace(rate_factors={"vocab_of_meaning": train.meaning_rate_factor})


def _sampled_targets(corpus: prepared.Combined, spec: RecurrentSpec) -> list[Tree]:
    stride = 1 + corpus.count("train") // _MOST_SAMPLED
    parses = (read_tree(pair.target.parse) for pair in itertools.islice(corpus.pairs("train"), 0, None, stride))
    fitting = [parse for parse in parses if spec.holds_sentence(spec.sentence_ids(parse.tokens()))]
    if not fitting:
        raise InputError("the training pairs are longer than config.data.max_length. Raise it.")
    return fitting


def _example(spec: RecurrentSpec, parses: list[Tree]) -> list[Ids] | None:
    sentences = [spec.sentence_ids(parse.tokens()) for parse in parses]
    if not all(map(spec.holds_sentence, sentences)):
        return None
    return sentences + [piece_kinds(spec, parse) for parse in parses]
