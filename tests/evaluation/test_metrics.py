import importlib.util
import json
import shutil

import pytest
import sacrebleu
from nltk.translate.bleu_score import sentence_bleu

from sgcp_jax import InputError, evaluate
from sgcp_jax.evaluation.names import TITLES

SOURCES = ["how do i fix a leaking tap ?", "the dog chased the old cat home .", "why is the sky so blue today ?"]
REFERENCES = ["what is the best way to fix a tap ?", "the old cat was chased by the dog .", "what makes the sky blue ?"]
OUTPUTS = ["What is the best way to mend a tap ?", "the dog chased the old cat .", "what makes the sky so blue ?"]


def corpus_bleu(outputs, *references):
    return sacrebleu.corpus_bleu(outputs, references, lowercase=True, tokenize="none", force=True).score


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"out": OUTPUTS, "ref": REFERENCES, "src": SOURCES}.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    return tmp_path


@pytest.mark.filterwarnings("ignore:\\s*The hypothesis")
def test_the_bleu_family_equals_sacrebleu_and_nltk():
    scores = evaluate(OUTPUTS, REFERENCES, sources=SOURCES, metrics="bleu,self_bleu,ibleu,sentence_bleu")
    bleu, self_bleu = corpus_bleu(OUTPUTS, REFERENCES), corpus_bleu(OUTPUTS, SOURCES)
    each = [sentence_bleu([r.split()], o.lower().split()) for o, r in zip(OUTPUTS, REFERENCES, strict=True)]
    assert scores == pytest.approx(
        {"bleu": bleu, "self_bleu": self_bleu, "ibleu": 0.8 * bleu - 0.2 * self_bleu, "sentence_bleu": sum(each) / 0.03}
    )
    assert scores.variants.keys() == scores.keys()


def test_several_references():
    both = evaluate(OUTPUTS, list(zip(REFERENCES, SOURCES, strict=True)), metrics=["bleu"])
    assert both["bleu"] == pytest.approx(corpus_bleu(OUTPUTS, REFERENCES, SOURCES))
    assert evaluate(["a b", "c d"], [["x", "a b"], "c y"], metrics=["ROUGE-1"]) == {"rouge1": 75}


def test_an_empty_output_scores_zero_and_counts(caplog):
    scores = evaluate([REFERENCES[0], " ", ""], [*REFERENCES[:2], ""], metrics="bleu,sentence_bleu,rouge")
    assert scores.pop("bleu") == pytest.approx(corpus_bleu([REFERENCES[0], ""], REFERENCES[:2]))
    assert list(scores.values()) == pytest.approx([50] * 5)
    assert "1 of 2 outputs are empty" in caplog.text


def test_outputs_in_another_form_than_the_references_get_a_warning(caplog):
    evaluate(OUTPUTS, REFERENCES, metrics="bleu")
    assert not caplog.text
    evaluate([text[:-2] + text[-1] for text in OUTPUTS], REFERENCES, metrics="bleu")
    assert "not tokenised alike" in caplog.text
    evaluate([f"{text}\t{text}" for text in OUTPUTS], REFERENCES, metrics="bleu")
    assert "3 lines hold a tab" in caplog.text


@pytest.mark.skipif(not (shutil.which("java") and importlib.util.find_spec("pycocoevalcap")), reason="needs METEOR")
def test_meteor():
    # A copy scores 1. Three equal content words in three chunks lose the full fragmentation penalty, gamma = 0.6.
    outputs, references = ["a ||| b\x85c ?", "", "green red blue"], [["no", "a ||| b c ?"], "b", "blue red green"]
    assert evaluate(outputs, references, metrics="meteor")["meteor"] == pytest.approx((100 + 0 + 40) / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outputs": OUTPUTS[:2]}, "`outputs` has 2, `references` has 3"),
        ({"outputs": [*OUTPUTS, ""]}, "`outputs` has 4"),
        ({"exemplars": ["(ROOT (S))"] * 3}, "it is a tree"),
        ({"outputs": "a sentence"}, "list of strings"),
        ({"references": [None] * 3}, r"references\[0\]"),
        ({"references": ["a", "", "c"]}, "`references`, line 2: it is blank"),
        ({"outputs": [], "references": []}, "is empty"),
        ({"outputs": ["a" * 10_001] * 3}, "line 1: it has over 10000"),
        ({"metrics": "blue"}, "no metric called 'blue'"),
        ({"metrics": "ibleu"}, "needs sources"),
        ({"metrics": "pds", "sources": SOURCES}, "a classifier"),
        ({"metrics": None, "classifier": "folder"}, "PDS needs sources"),
        ({"templates": ["(S (NP))", "(S (NP)", "(S)"]}, "`templates`, line 2"),
        ({"templates": ["(S)"] * 3, "exemplars": SOURCES}, "not both"),
        ({"ted": "other"}, "'published' or 'plain'"),
        ({"height": 0}, "at least 1"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"outputs": OUTPUTS, "references": REFERENCES, "metrics": "bleu"} | arguments)


def test_the_command_gives_the_functions_scores_and_names_the_variants(sgcp, files):
    arguments = ["evaluate", "out", "--references", "ref", "src", "--sources", "src", "--metrics", "ibleu,rouge"]
    expected = evaluate(OUTPUTS, zip(REFERENCES, SOURCES, strict=True), sources=SOURCES, metrics="ibleu,rouge")
    status, output, messages = sgcp(*arguments, "--format", "json")
    assert (status, json.loads(output)) == (0, expected)
    assert list(expected) == ["rouge1", "rouge2", "rougeL", "rougeL_published", "ibleu"]
    for line, (key, score) in zip(sgcp(*arguments)[1].splitlines()[1:], expected.items(), strict=True):
        assert line.split() == f"{TITLES[key]} {score:.2f} {expected.variants[key]}".split()
        assert expected.variants[key] in messages


def test_files_of_unequal_length_are_refused_with_both_counts(sgcp, files):
    (files / "out").write_text("one\ntwo\n")
    status, output, messages = sgcp("evaluate", "out", "--references", "ref")
    assert (status, output) == (2, "") and "out has 2, ref has 3" in messages


def test_without_java_the_default_leaves_its_metrics_out_and_a_request_fails(sgcp, files, monkeypatch):
    monkeypatch.setenv("PATH", str(files))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    status, output, messages = sgcp("evaluate", "out", "--references", "ref", "--format", "json")
    assert status == 0
    assert list(json.loads(output)) == ["bleu", "sentence_bleu", "rouge1", "rouge2", "rougeL", "rougeL_published"]
    assert "leaving out METEOR" in messages and "leaving out TED-R" in messages
    status, output, messages = sgcp("evaluate", "out", "--references", "ref", "--metrics", "bleu,ted")
    assert (status, output) == (2, "") and "`java` is not on PATH" in messages


def test_compare(sgcp, files):
    arguments = ["--references", "ref", "--sources", "src", "--metrics", "rouge1,ibleu", "--samples", 200]
    report = json.loads(sgcp("compare", "out", "src", *arguments, "--format", "json")[1])
    for side, outputs in {"a": OUTPUTS, "b": SOURCES}.items():
        expected = evaluate(outputs, REFERENCES, sources=SOURCES, metrics="rouge1,ibleu")
        assert {key: comparison[side]["value"] for key, comparison in report.items()} == expected
    assert report["ibleu"]["difference"]["low"] > 0
    assert "0.00 [0.00, 0.00]  1 " in sgcp("compare", "out", "out", *arguments)[1]
