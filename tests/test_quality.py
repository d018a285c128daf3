"""A floor under the quality of each shipped model, against answers that owe nothing to that model.

The pins notice any change, and are recorded again after a deliberate one. These say whether a model is still good.
Each floor is a little below the measured score, and each test shows that a trivial answer falls short of it.
"""

import csv
from collections import Counter

from sgcp_jax import Paraphraser
from sgcp_jax.models.chart_parser.inputs import phrases
from sgcp_jax.parsers import open_amr_parser, open_expander, open_parser
from sgcp_jax.syntax.amr import Node, read_graph
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.graft import under_leaves
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.tokens import gist, tokenize
from tests.conftest import FIXTURES

QUALITY = FIXTURES / "quality"


def read_table(name):
    with (QUALITY / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


REWRITES = read_table("rewrites.tsv")
GRAPHS = read_table("graphs.tsv")
PARSES = [read_tree(line) for line in (QUALITY / "corenlp.trees").read_text(encoding="utf-8").splitlines()]


def f1(answers, references, parts):
    """Returns the F1, from 0 to 100, of all the answers' parts against those of their references."""
    shared = 0
    total = 0
    for answer, reference in zip(answers, references, strict=True):
        answer_parts = Counter(parts(answer))
        reference_parts = Counter(parts(reference))
        shared += (answer_parts & reference_parts).total()
        total += answer_parts.total() + reference_parts.total()
    return 200 * shared / total


def count_acceptable(outputs):
    """Counts the outputs that are right for their row of the rewrites, but for case and punctuation."""
    count = 0
    for output, row in zip(outputs, REWRITES, strict=True):
        if gist(output) in map(gist, row["acceptable"].split(" | ")):
            count += 1
    return count


def first_outputs(model):
    sources = [row["source"] for row in REWRITES]
    results = model.paraphrase_batch(sources, template=[row["template"] for row in REWRITES])
    return [result[0].text if result else "" for result in results]


def test_sgcp_rewrites_in_a_given_template(shipped):
    floor = 21  # Of 32. It has 23 right, and copying the source has none.
    copies = [row["source"] for row in REWRITES]
    assert count_acceptable(first_outputs(shipped)) >= floor > count_acceptable(copies)


def test_amrpg_rewrites_in_a_given_template():
    floor = 14  # Of 32. It has 16 right, and copying the source has none.
    copies = [row["source"] for row in REWRITES]
    assert count_acceptable(first_outputs(Paraphraser.load("amrpg"))) >= floor > count_acceptable(copies)


def labelled_brackets(parse):
    for span, labels in phrases(parse).items():
        for label in labels:
            yield span, label


def test_the_chart_parser_finds_corenlps_brackets():
    floor = 93  # It scores 95.3, and one S over all the words 8.2.
    parses = open_parser().parse([parse.tokens() for parse in PARSES])
    flat_trees = [Tree("ROOT", (Tree("S", tuple(parse.leaves())),)) for parse in PARSES]
    assert f1(parses, PARSES, labelled_brackets) >= floor > f1(flat_trees, PARSES, labelled_brackets)


def triples(graph):
    """Yields each concept, and each edge with the concepts at its ends.

    Smatch instead searches for a mapping of the variables, from random starts that cannot be seeded.
    """
    for node in graph:
        if node.is_instance:
            yield node.concept.lower()
        if node.parent >= 0:
            yield graph[node.parent].concept.lower(), node.role, node.concept.lower()


def test_the_amr_parser_finds_concepts_and_roles():
    floor = 92  # It scores 95.7, and the words as concepts with no edges 27.8.
    sentences = [tokenize(row["sentence"]) for row in GRAPHS]
    references = [read_graph(row["graph"]) for row in GRAPHS]
    graphs = [read_graph(text) for text in open_amr_parser().parse(open_parser().parse(sentences))]
    loose_words = [[Node(parent=-1, role="", concept=word) for word in words] for words in sentences]
    assert f1(graphs, references, triples) >= floor > f1(loose_words, references, triples)


def productions(node):
    """Yields the label of each phrase with those of its children."""
    if node.children:
        yield node.label, tuple(child.label for child in node.children)
    for child in node.children:
        yield from productions(child)


def productions_below_the_template(parse):
    """The template's own are left out, since an expansion has them by construction."""
    for phrase in under_leaves(parse.pruned(2), parse):
        yield from productions(phrase)


def flat_below_the_template(parse):
    """Returns the parse with the right tags straight under each phrase of its template."""
    [clause] = parse.children
    children = [Tree(child.label, tuple(child.leaves())) if child.children else child for child in clause.children]
    return Tree("ROOT", (Tree(clause.label, tuple(children)),))


def test_the_parse_generator_rebuilds_a_parse_from_its_top_and_its_tags():
    floor = 50  # It scores 54.1, and flat phrases with the right tags 21.0.
    requests = [(parse, parse.pruned(2).without_words()) for parse in PARSES]
    beams = open_expander().expand(requests, 2)  # AMRPG's width, so that it is compiled once.
    expansions = [best for (best, _log_probability), _second in beams]
    flat_trees = list(map(flat_below_the_template, PARSES))
    parts = productions_below_the_template
    assert f1(expansions, PARSES, parts) >= floor > f1(flat_trees, PARSES, parts)
