"""The AMR parser as a task for the training loop."""

import json
from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.models.amr_parser import inputs
from sgcp_jax.nn.seq2seq.inputs import Example
from sgcp_jax.nn.seq2seq.preview import Output
from sgcp_jax.nn.seq2seq.task import Objective, open_corpus, seq2seq_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.amr import Graph, write_graph
from sgcp_jax.syntax.tree import Tree


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of prepared sentences with their graphs."""
    max_words = config.data.max_words

    def make_example(parse: Tree, graph: Graph) -> Example | None:
        is_too_long = max(len(parse.tokens()), len(graph)) > max_words
        return None if is_too_long else inputs.example(parse, graph)

    objective = Objective(
        make_example,
        example_settings=max_words,
        show=_show,
        encoder_layers=(config.model.encoder_layers,),
        file_learners={inputs.CONCEPTS: inputs.learn_concepts},
    )
    with open_corpus(data, needs_graphs=True) as corpus:
        return seq2seq_task(config, corpus, objective, start)


def _show(output: Output) -> dict[str, str]:
    concepts = json.loads(output.files[inputs.CONCEPTS])
    return {
        "source": " ".join(output.parse.tokens()),
        "output": write_graph(inputs.read_output(output.tokens, concepts)),
        "reference": write_graph(output.basis),
    }
