import random

import pytest

from sgcp_jax import InputError
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.models.parse_generator import task
from sgcp_jax.models.parse_generator.inputs import expanded, training_example
from sgcp_jax.nn.seq2seq.inputs import NEXT_TOKEN
from sgcp_jax.parsers import open_expander
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.graft import under_leaves
from sgcp_jax.syntax.named import NAMED, read_template
from sgcp_jax.training.settings import read_config
from tests.conftest import FIXTURES
from tests.stand_ins import random_tree

PARSE = read_tree("(S (NP (DT the) (NN dog)) (VP (VBD sat) (PP (IN on) (NP (DT a) (NN mat)))) (. .))")


def assert_fits(parse, template):
    assert parse.is_whole and read_tree(write_tree(parse)) == parse
    assert [node.label for node in under_leaves(template, parse)] == [leaf.label for leaf in template.leaves()]


def test_the_target_rebuilds_the_parse():
    for height in range(1, 6):
        template = PARSE.pruned(height).without_words()
        assert expanded(template, training_example(PARSE, height).target) == PARSE.without_words()


@pytest.mark.parametrize(("config", "role"), [("parse_generator", "source"), ("scpn_parse_generator", "target")])
def test_it_reads_the_sources_tags_and_writes_that_parse_or_the_paraphrases(monkeypatch, config, role):
    def first_example(_config, corpus, objective, _start):
        return objective.make_example(*next(corpus.sentences("train", "reading")))

    monkeypatch.setattr(task, "seq2seq_task", first_example)
    example = task.make_task(read_config(config, []), [str(FIXTURES / "format-1/data")], None)
    pair = next(PreparedData(FIXTURES / "format-1/data").pairs("train"))
    source, written = read_tree(pair.source.parse), read_tree(getattr(pair, role).parse)
    assert source.without_words() != read_tree(pair.target.parse).without_words()
    assert example.sides[0] == training_example(source, 2).sides[0]
    assert example.target in [training_example(written, height).target for height in range(1, 7)]


def test_learning_from_pairs_needs_pairs():
    with pytest.raises(InputError, match="needs pairs"):
        task.make_task(read_config("scpn_parse_generator", []), [str(FIXTURES / "format-1/sentences")], None)


def test_any_output_is_a_whole_parse_that_fits():
    rng, tokens = random.Random(0), ["(NP", "(VP", ")NP", ")S", "NN", ".", "(ROOT", "nonsense", NEXT_TOKEN]
    for _ in range(300):
        template = random_tree(rng, ["a"], 4).pruned(rng.randint(2, 3)).without_words()
        assert_fits(expanded(template, rng.choices(tokens, k=rng.randrange(30))), template)


def test_the_shipped_one_uses_the_sentences_tags():
    templates = list(map(read_template, NAMED))
    beams = open_expander().expand([(PARSE, template) for template in templates], 1)
    parses = [parse for [(parse, _)] in beams]
    for pair in zip(parses, templates, strict=True):
        assert_fits(*pair)
    assert sorted(leaf.label for leaf in parses[0].leaves()) == sorted(leaf.label for leaf in PARSE.leaves())
