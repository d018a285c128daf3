import json

import pytest

from sgcp_jax import InputError, evaluate
from sgcp_jax.evaluation import trees
from sgcp_jax.parsers.corenlp import install
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.named import NAMED

PARSES = {
    "short": "(S (NP (NN a)) (VP (VB b)))",
    "long": "(S (NP (DT a) (NN b)) (VP (VB c) (S (VP (VB d)))))",  # Four more nodes, of which one is S.
    "question": "(SQ (VB a) (NP (NN b)))",
}


@pytest.fixture
def asked(monkeypatch):
    """Stands in for CoreNLP, and notes each model and sentence."""
    asked = []

    class Parser:
        def __init__(self, model):
            self._model = model

        def parse(self, sentences):
            asked.extend((self._model, words[0]) for words in sentences)
            return [read_tree(PARSES[words[0]]) if words[0] in PARSES else None for words in sentences]

        def close(self):
            pass

    monkeypatch.setattr(trees, "CoreNLPProcess", Parser)
    monkeypatch.setattr(trees, "java_command", lambda model: [])
    monkeypatch.setattr(install, "find_jars", list)
    monkeypatch.setattr(install, "find_model", lambda jars: install.SHIFT_REDUCE)
    return asked


@pytest.mark.parametrize(
    ("ted", "distance", "model"), [("published", 3, install.PCFG), ("plain", 4, install.SHIFT_REDUCE)]
)
def test_the_variants(asked, ted, distance, model):
    scores = evaluate(["short"] * 2, ["long"] * 2, exemplars=["long", "short"], metrics="ted", ted=ted)
    assert scores == {"ted_r": distance, "ted_e": distance / 2}
    assert asked == [(model, "short"), (model, "long")]
    assert scores.variants["ted_e"].startswith(ted)


def test_zss_gives_the_distances_on_request(asked, monkeypatch, tmp_path, sgcp):
    monkeypatch.delattr(trees, "edit_distance")
    scores = evaluate(["short", "question"], ["long", "short"], metrics="ted_r", zss=True)
    assert scores == {"ted_r": (3 + 4) / 2} and scores.variants["ted_r"].endswith("by zss")

    for name in ("short", "long"):
        (tmp_path / name).write_text(name)
    files = [tmp_path / "short", "--references", tmp_path / "long", "--zss"]
    assert "3.00" in sgcp("evaluate", *files, "--metrics=ted")[1]
    assert "zss is not used" in sgcp("evaluate", *files, "--metrics=bleu")[2]


def test_the_nearest_reference_counts(asked):
    assert evaluate(["short"], [["long", "short"]], metrics="ted_r") == {"ted_r": 0}


@pytest.mark.parametrize(
    ("templates", "height", "distance", "extent"),
    [
        (["(S (NP) (VP))"], None, 0, "to height 2"),
        (["(S (NP (NN)) (VP (VB) (S)))"], None, 1, "to height 3"),
        ([PARSES["short"]], None, 4, "whole trees"),  # It was not cut, so what lies deeper in the output counts.
        ([PARSES["short"]], 2, 0, "to height 2"),
        ([PARSES["short"], "(S (NP (DT) (NN)) (VP (VB) (S (VP))))"], None, 3 / 2, "to height 4"),
        (["(S)", "(S (NP) (VP) (.))"], None, 1 / 2, "to each template's height"),
    ],
)
def test_trees_are_compared_down_to_the_templates_height(asked, templates, height, distance, extent):
    outputs = ["long"] * len(templates)
    scores = evaluate(outputs, outputs, templates=templates, metrics="ted_e", ted="plain", height=height)
    assert scores == {"ted_e": distance} and extent in scores.variants["ted_e"]


def test_tma_and_outputs_without_a_tree(asked, caplog):
    outputs, templates = ["long", "question", "question", "", "nonsense"], [PARSES["short"]] * 5
    templates[2] = "(SQ)"
    scores = evaluate(outputs, outputs[:3] + ["short"] * 2, templates=templates, metrics="tma,ted_r", ted="plain")
    assert scores == {"tma": 40, "ted_r": 2 * 5 / 5}
    assert "1 sentences have no parse" in caplog.text
    assert evaluate(["long"], ["long"], exemplars=["nonsense"], metrics="tma") == {"tma": 0}


@pytest.mark.parametrize("name", NAMED)
def test_a_name_in_any_spelling_scores_as_its_tree_does(asked, name):
    def scores(template):
        return evaluate(["long"], ["long"], templates=[template], metrics="ted_e,tma", ted="plain")

    for spelling in (name, f" {name.upper()} ", name.replace("-", "_")):
        assert scores(spelling) == scores(NAMED[name].brackets)


def test_a_misspelt_name_gets_its_line_and_the_nearest_name(asked):
    with pytest.raises(InputError, match=r"`templates`, line 2: .* Did you mean 'clause-first'\?"):
        evaluate(["long"] * 2, ["long"] * 2, templates=["command", "clause-frist"])


@pytest.mark.parametrize("command", [["evaluate", "out"], ["compare", "out", "out", "--samples=5"]])
def test_the_commands_take_names_among_trees(asked, sgcp, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").write_text("short\nshort\n")
    arguments = [*command, "--references=out", "--templates=shapes", "--metrics=ted_e", "--format=json"]

    (tmp_path / "shapes").write_text("(S (NP) (VP))\nStatement\n")  # The second has one more node than the output.
    status, output, _ = sgcp(*arguments)
    assert status == 0
    reported = json.loads(output)["ted_e"]
    assert (reported if "evaluate" in command else reported["a"]["value"]) == 1 / 2

    (tmp_path / "shapes").write_text("(S (NP) (VP))\nstatment\n")
    status, output, messages = sgcp(*arguments)
    assert (status, output) == (2, "")
    assert "shapes, line 2: there is no template called 'statment'. Did you mean 'statement'?" in messages


@pytest.mark.corenlp
def test_with_corenlp():
    scores = evaluate(
        ["The dog (a puppy) barked.", "The big dog barked ."],
        ["The dog -LRB- a puppy -RRB- barked .", "The dog barked ."],
        metrics="ted",
    )
    assert scores == {"ted_r": 1 / 2}
    assert scores.variants["ted_r"].endswith("CoreNLP 3.9.2 PCFG")
