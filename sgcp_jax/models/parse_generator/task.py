"""The parse generator as a task for the training loop."""

import random
from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data.pairs import Pair
from sgcp_jax.errors import InputError
from sgcp_jax.models.parse_generator.inputs import expanded, training_example
from sgcp_jax.nn.seq2seq.inputs import Example
from sgcp_jax.nn.seq2seq.preview import Output
from sgcp_jax.nn.seq2seq.task import Corpus, Objective, Parsed, open_corpus, seq2seq_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree

_TEMPLATE_HEIGHTS = (2, 2, 2, 2, 1, 3, 3, 4, 5, 6)  # Each sentence is cut at one of these, drawn by its words.


class _Sentences(Corpus):
    """Each sentence is its own source."""

    def parsed(self, pair: Pair) -> Parsed:
        """Returns the sentence's parse twice."""
        parse = read_tree(pair.source.parse)
        return parse, parse


class _Pairs(Corpus):
    """Each target has its pair's source."""

    def parsed(self, pair: Pair) -> Parsed:
        """Returns the target's parse and the source's."""
        if not pair.target.parse:
            raise InputError("--data has single sentences, and config.data.from_pairs needs pairs. Give those.")
        return read_tree(pair.target.parse), read_tree(pair.source.parse)


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of any prepared sentences or pairs."""
    max_words = config.data.max_words
    from_pairs = config.data.from_pairs

    def make_example(parse: Tree, source: Tree) -> Example | None:
        if max(len(parse.tokens()), len(source.tokens())) > max_words:
            return None
        return training_example(parse, _template_height(parse), source)

    objective = Objective(
        make_example,
        example_settings=(max_words, "from pairs") if from_pairs else max_words,
        show=_show,
        encoder_layers=(config.model.encoder_layers, config.model.syntax_layers),
        advance="next",
    )
    with open_corpus(data, needs_graphs=False, corpus_type=_Pairs if from_pairs else _Sentences) as corpus:
        return seq2seq_task(config, corpus, objective, start)


def _template_height(parse: Tree) -> int:
    return random.Random(repr(parse.tokens())).choice(_TEMPLATE_HEIGHTS)


def _show(output: Output) -> dict[str, str]:
    template = output.parse.pruned(_template_height(output.parse)).without_words()
    return {
        "source": " ".join(output.basis.tokens()),
        "template": write_tree(template),
        "output": write_tree(expanded(template, output.tokens)),
        "reference": write_tree(output.parse.without_words()),
    }
