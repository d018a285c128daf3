import random
import sys
import types

import penman
import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.models.amr_parser import inputs as notation
from sgcp_jax.parsers import open_amr_parser
from sgcp_jax.syntax.amr import read_graph, write_graph
from sgcp_jax.syntax.brackets import read_tree

WANT = "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b :polarity -) :time (n / now))"
PARSE = read_tree("(S (NP (NNS Boys)) (VP (VBP want) (RB not) (S (TO to) (VB go)) (RB now)))")


def test_the_notation_holds_a_whole_graph():
    graph = read_graph(WANT)
    assert notation.read_output(notation.example(PARSE, graph).target, {"fgo": "go-02"}) == graph
    assert notation.learn_concepts([(PARSE, graph)] * 2) == b'{"fgo":"go-02"}'


def test_any_output_is_valid_penman():
    rng, tokens = (
        random.Random(0),
        [" :ARG0", " :mod=", " :op1=", " end", "name", "boy", "(", '"', "a/b", "v0", "#", "\\"],
    )
    for _ in range(500):
        text = write_graph(notation.read_output(rng.choices(tokens, k=rng.randrange(25)), {}))
        graph = penman.decode(text)
        assert len(graph.instances()) == len(graph.variables()) and read_graph(text)


def test_the_shipped_parser_finds_who_did_what(sgcp):
    status, output, _ = sgcp("parse", "--amr", "The dog chased the cat.", "", "The cat was chased by the dog.")
    active, blank, passive = output.splitlines()
    assert (status, blank) == (0, "")
    for graph in (active, passive):
        assert {node[1:3] for node in read_graph(graph)} == {("", "chase-01"), (":ARG0", "dog"), (":ARG1", "cat")}


@pytest.fixture
def amrlib_model(tmp_path, monkeypatch):
    """amrlib as its documentation describes it."""
    answers = {"Boys want not to go now": f"# ::snt x\n{WANT}", "none": None, "empty": (), "broken": "(a / b"}
    model = types.SimpleNamespace(parse_sents=lambda texts: [answers.get(text) for text in texts.copy()])
    monkeypatch.setitem(
        sys.modules, "amrlib", types.SimpleNamespace(load_stog_model={str(tmp_path): model}.__getitem__)
    )
    (tmp_path / "amrlib_meta.json").write_text("{}")
    return tmp_path


def test_amrlibs_failures_cost_only_their_own_rows(amrlib_model):
    failing = [read_tree(f"(NP (NN {word}))") for word in ("none", "empty", "broken")]
    assert open_amr_parser(amrlib_model).parse([*failing, PARSE]) == [None, None, None, WANT]
    result = Paraphraser.load("amrpg", amr_parser=amrlib_model).paraphrase("The dog chased the cat.")
    assert not result and "gave no graph" in result.warnings[0]


def test_without_amrlib_the_extra_is_named(amrlib_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "amrlib", None)
    with pytest.raises(InputError, match="extra `amrlib`"):
        open_amr_parser(amrlib_model).parse([PARSE])


def test_a_model_of_another_kind_is_refused(sgcp):
    status, _, messages = sgcp("parse", "--amr", "--amr-parser=chart", "It rains.")
    assert status == 2 and "Give an AMR parser" in messages
