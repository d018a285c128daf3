"""The parse generator as a task for the training loop."""

import random
from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.models.parse_generator.inputs import training_example
from sgcp_jax.nn.seq2seq.inputs import Example
from sgcp_jax.nn.seq2seq.task import Objective, open_corpus, seq2seq_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.amr import Graph
from sgcp_jax.syntax.tree import Tree

_TEMPLATE_HEIGHTS = (2, 2, 2, 2, 1, 3, 3, 4, 5, 6)  # Each sentence is cut at one of these, drawn by its words.


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of any prepared sentences or pairs."""
    max_words = config.data.max_words

    def make_example(parse: Tree, _graph: Graph) -> Example | None:
        words = parse.tokens()
        if len(words) > max_words:
            return None
        return training_example(parse, height=random.Random(repr(words)).choice(_TEMPLATE_HEIGHTS))

    objective = Objective(
        make_example,
        example_settings=max_words,
        encoder_layers=(config.model.encoder_layers, config.model.syntax_layers),
        advance="next",
    )
    with open_corpus(data, needs_graphs=False) as corpus:
        return seq2seq_task(config, corpus, objective, start)
