"""AMRPG as a task for the training loop: it learns to rebuild a sentence from its meaning and its parse."""

from collections.abc import Sequence

from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.errors import InputError
from sgcp_jax.models.amrpg.config import LIMITS
from sgcp_jax.models.amrpg.inputs import Reader
from sgcp_jax.nn.seq2seq.inputs import Example
from sgcp_jax.nn.seq2seq.preview import Output
from sgcp_jax.nn.seq2seq.task import Objective, open_corpus, seq2seq_task
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.amr import Graph, write_graph
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.syntax.tree import Tree

# What a fine-tuned model inherits. A run that began without any of it goes on with it.
_INHERITED = ("cased", *(f"reader.{limit}" for limit in LIMITS))


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for folders of prepared sentences. With `start`, that model decides what is read of them."""
    inputs = config.model
    cased = None
    if start:
        with start.reporting_damage():
            inputs = Reader(**start.description.settings["reader"])
            cased = start.description.settings["cased"]
    reader = Reader(inputs.semantics, inputs.guided, **{limit: config.data[limit] for limit in LIMITS})

    def make_example(parse: Tree, graph: Graph) -> Example | None:
        try:
            return reader.example(reader.meaning(parse, graph), parse)
        except InputError:  # It is over a limit.
            return None

    def show(output: Output) -> dict[str, str]:
        meaning = reader.meaning(output.parse, output.basis)
        words_read = " ".join(position.token for position in meaning.positions)
        return {
            "source": write_graph(output.basis) if reader.needs_graphs else words_read,
            "template": write_tree(output.parse.without_words()),
            "output": " ".join(reader.words(output.tokens, meaning, output.parse)),
            "reference": " ".join(output.parse.tokens()),
        }

    with open_corpus(data, reader.needs_graphs) as corpus:
        objective = Objective(
            make_example,
            example_settings=reader,
            show=show,
            encoder_layers=(config.model.encoder_layers, config.model.syntax_layers),
            advance="token" if reader.guided else "",
            hints=reader.guided,
            pretrained=config.model.pretrained,
            most_stored_gb=config.data.most_stored_gb,
            node_masking=config.train.node_masking,
            drops_previous_words=reader.semantics == "graph",  # With the graph alone, no other word is there to hide.
            settings={
                "reader": reader._asdict(),
                "cased": corpus.cased if cased is None else cased,
                "steering": config.search.to_dict(),
            },
        )
        task = seq2seq_task(config, corpus, objective, start)
    return task._replace(revisable=("steering", *_INHERITED) if start else ("steering",))
