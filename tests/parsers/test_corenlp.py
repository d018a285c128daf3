"""CoreNLP itself."""

import psutil
import pytest

from sgcp_jax.cli import parse
from sgcp_jax.parsers.corenlp.install import VERSION
from sgcp_jax.syntax.brackets import read_tree, unescape, write_tree
from sgcp_jax.text.tokens import tokenize
from tests.conftest import AWKWARD, FIXTURES

pytestmark = pytest.mark.corenlp


def test_a_known_parse(corenlp):
    [tree] = corenlp.parse([tokenize("Maria didn't send the invoices.")])
    expected = "(ROOT (S (NP (NNP Maria)) (VP (VBD did) (RB n't) (VP (VB send) (NP (DT the) (NNS invoices)))) (. .)))"
    assert write_tree(tree) == expected
    assert VERSION in corenlp.identity


def test_every_awkward_line_gets_exactly_one_parse(corenlp, sgcp, monkeypatch):
    monkeypatch.setattr(parse, "open_parser", lambda name: corenlp)
    monkeypatch.setattr(corenlp, "close", lambda: None)  # Loading it again would take twenty seconds.
    status, output, messages = sgcp("parse", "--parser=corenlp", "--input", FIXTURES / "awkward-sentences.txt")
    assert (status, messages) == (0, "")
    for sentence, line in zip(AWKWARD, output.splitlines(), strict=True):
        assert (read_tree(line).tokens() if line else ()) == tuple(map(unescape, tokenize(sentence)))


def test_a_batch_larger_than_a_pipe_keeps_its_order_around_failures(corenlp):
    sentences = [("item", str(number) * 40, "is", "here") for number in range(600)]
    sentences[3], sentences[5], sentences[7] = (), ("word",) * 201, ("odd\x1fspace", "\u200b", "\ud83d")
    trees = corenlp.parse(sentences)
    expected = [None if index in (3, 5) else words for index, words in enumerate(sentences)]
    assert [tree and tree.tokens() for tree in trees] == expected


def test_it_is_a_child_that_listens_on_no_port(corenlp):
    corenlp.parse([("it", "rains")])
    [java] = [child for child in psutil.Process().children() if "ParseLines.java" in " ".join(child.cmdline())]
    assert java.net_connections("inet") == []
