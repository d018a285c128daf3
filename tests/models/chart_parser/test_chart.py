import functools

import jax.numpy as jnp
import numpy as np
import pytest

from sgcp_jax import train
from sgcp_jax.nn.cky import best_splits
from sgcp_jax.parsers import open_parser
from sgcp_jax.syntax.brackets import read_tree, unescape, write_tree
from sgcp_jax.text.tokens import tokenize
from tests.conftest import AWKWARD, FIXTURES

CONFIG = f"--config={FIXTURES.parents[1] / 'configs/parser.py'}"
PARSES = [
    "(ROOT (S (NP (DT the) (NN cat)) (VP (VBD saw) (NP (PRP us))) (. .)))",
    "(ROOT (S (VP (VB try) (S (VP (TO to) (VP (VB go)))))))",
]


@pytest.mark.parity
def test_cky_finds_the_best_of_all_trees_whatever_lies_past_the_end():
    scores = np.random.default_rng(0).normal(size=(7, 7, 7)).astype(np.float32)
    for length, (own, splits) in enumerate(zip(scores, np.asarray(best_splits(jnp.asarray(scores))), strict=True), 1):

        def totals(start, width, choices, own=own):
            below = [
                a + b
                for left in (choices(start, width) if width > 1 else ())
                for a in totals(start, left, choices)
                for b in totals(start + left, width - left, choices)
            ]
            return [own[width - 1, start] + total for total in below or [0]]

        [found] = totals(0, length, functools.partial(lambda splits, start, width: [splits[width - 1, start]], splits))
        assert found == pytest.approx(max(totals(0, length, lambda _, width: range(1, width))))


def test_it_is_the_default_and_needs_no_java(sgcp, monkeypatch):
    monkeypatch.setenv("PATH", "")
    expected = "(ROOT (S (NP (NNP Maria)) (VP (VBD did) (RB n't) (VP (VB send) (NP (DT the) (NNS invoices)))) (. .)))"
    assert sgcp("parse", "Maria didn't send the invoices.") == (0, f"{expected}\n", "")


def test_every_awkward_line_gets_exactly_one_parse(sgcp):
    output = sgcp("parse", "--input", FIXTURES / "awkward-sentences.txt")[1]
    for sentence, line in zip(AWKWARD, output.splitlines(), strict=True):
        assert (read_tree(line).tokens() if line else ()) == tuple(map(unescape, tokenize(sentence)))


def test_padding_and_neighbours_change_no_tree():
    parser, sentences = open_parser(), [tokenize(text) for text in AWKWARD if len(tokenize(text)) <= 12]
    odd = [("word",) * 201, ("\ud83d", "\u200b")]
    trees = parser.parse(sentences)
    assert [tree.tokens() for tree in trees if tree] == [tuple(words) for words in sentences if words]
    assert parser.parse(sentences * 20) == trees * 20
    assert [tree and tree.tokens() for tree in parser.parse(odd)] == [None, odd[1]]


def test_a_parser_of_ones_own(tmp_path, sgcp):
    (tmp_path / "trees").write_text("\n\n".join(PARSES * 4))
    settings = ["model.hidden_size=16", "model.embedding_size=8", "model.layers=1", "train.steps=80"]
    settings += ["train.batch_size=8", "train.optimizer=adam", "train.learning_rate=3e-2", "train.warmup_steps=0"]
    flags = [CONFIG, f"--data={tmp_path}/trees", *(f"--config.{setting}" for setting in settings)]
    assert train.main([*flags, f"--workdir={tmp_path}/run"]) == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "parser")[0] == 0
    parser = open_parser(str(tmp_path / "parser"))
    assert list(map(write_tree, parser.parse([read_tree(parse).tokens() for parse in PARSES]))) == PARSES
    assert parser.identity != open_parser().identity
    assert "Give a parser" in sgcp("parse", "It is.", "--parser", FIXTURES / "format-1/model")[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [("(S (NP) (VP))", "line 1: a parse needs one word"), ("\nIt rains.", "line 2: 'It'"), ("\n", "found no parse")],
)
def test_a_bad_treebank(tmp_path, capsys, content, message):
    (tmp_path / "trees").write_text(content)
    assert train.main([CONFIG, f"--data={tmp_path}/trees", f"--workdir={tmp_path}/run"]) == 2
    assert message in capsys.readouterr().err
