import random

from sgcp_jax.models.parse_generator.inputs import expanded, training_example
from sgcp_jax.nn.seq2seq.inputs import NEXT_TOKEN
from sgcp_jax.parsers import open_expander
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.graft import under_leaves
from sgcp_jax.syntax.named import NAMED, read_template
from tests.stand_ins import random_tree

PARSE = read_tree("(S (NP (DT the) (NN dog)) (VP (VBD sat) (PP (IN on) (NP (DT a) (NN mat)))) (. .))")


def assert_fits(parse, template):
    assert parse.is_whole and read_tree(write_tree(parse)) == parse
    assert [node.label for node in under_leaves(template, parse)] == [leaf.label for leaf in template.leaves()]


def test_the_target_rebuilds_the_parse():
    for height in range(1, 6):
        template = PARSE.pruned(height).without_words()
        assert expanded(template, training_example(PARSE, height).target) == PARSE.without_words()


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
