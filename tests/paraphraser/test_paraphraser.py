import dataclasses

import numpy as np
import pytest

from sgcp_jax import InputError, Paraphraser, Result
from sgcp_jax.contracts import Draft
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import api
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.text.rouge import rouge_n
from tests.conftest import AWKWARD
from tests.paraphraser.test_markup import check_reasons_for_awkward_lines
from tests.stand_ins import FlatParser

SOURCE = "The farmer chased the old dog in the garden."
PASSIVE = "(ROOT (S (NP) (VP (VBD) (VP)) (.)))"
FRONTED = "(ROOT (S (PP) (,) (NP) (VP (VBD) (NP)) (.)))"
DEEP = "(ROOT (S (NP (DT) (JJ) (NN)) (VP (VBD) (VP (VBN) (PP (IN) (NP (DT) (NN))) (PP (IN) (NP (DT) (NN))))) (.)))"


@pytest.fixture(scope="module")
def model(demo_model):
    return Paraphraser.load(demo_model)


def test_the_template_decides_the_shape(model):
    passive, fronted = model.paraphrase_batch([SOURCE] * 2, template=[PASSIVE, FRONTED])
    assert passive[0].text == "The old dog was chased by the farmer in the garden."
    assert fronted[0].text == "In the garden, the farmer chased the old dog."
    assert [(span.label, span.text) for span in fronted[0].spans] == [
        ("PP", "In the garden"),
        (",", ","),
        ("NP", "the farmer"),
        ("VBD", "chased"),
        ("NP", "the old dog"),
        (".", "."),
    ]


def test_a_result_is_a_ranked_sequence_of_frozen_paraphrases(demo_model):
    result = Paraphraser.load(demo_model, judge="rules").paraphrase(SOURCE, template=PASSIVE, n=3)
    assert isinstance(result, Result) and (result.source, result.warnings) == (SOURCE, ())
    assert len({item.text for item in result}) == 3
    assert 1 > result[0].score > result[1].score >= result[-1].score > 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        result[0].text = ""


@pytest.mark.parametrize(("height", "used", "leaves"), [(None, 6, 12), (99, 6, 12), (2, 2, 3)])
def test_a_chosen_height(model, height, used, leaves):
    [found] = model.paraphrase(SOURCE, template=DEEP, height=height)
    assert (found.height, len(found.spans)) == (used, leaves)
    assert found.template == (DEEP if used == 6 else "(ROOT (S (NP) (VP) (.)))")


def test_sgcp_r_is_the_closest_to_the_source_of_five_heights(demo_model):
    model = Paraphraser.load(demo_model, judge="rules")
    source = "the farmer chased the old dog in the garden ."
    each = [model.paraphrase(source, template=DEEP, height=h, tokenized=True)[0] for h in range(6, 1, -1)]
    best = max(each, key=lambda item: rouge_n(item.text, source, 1))
    result = model.paraphrase(source, template=DEEP, select="rouge", n=9, tokenized=True)
    assert (result[0].text, result[0].height, result[0].score) == (
        best.text,
        best.height,
        rouge_n(best.text, source, 1),
    )
    assert {item.text for item in result} == {item.text for item in each}


@pytest.mark.parametrize(
    ("least", "greatest", "heights", "warnings"),
    [
        (1, 9, [6, 5, 4, 3, 2], ()),
        (3, 5, [5, 4, 3], ()),
        (7, 9, [6], ("the template's height is 6, and the model was trained on 7 and above.",)),
    ],
)
def test_sgcp_r_keeps_to_the_heights_of_training(model, monkeypatch, least, greatest, heights, warnings):
    traits = model._generator.traits._replace(least_height=least, greatest_height=greatest)
    monkeypatch.setattr(model._generator, "traits", traits)

    def generate(requests, search):
        assert search.select == "rouge"
        return [[Draft([str(tree.height)], [0], -1.0, True)] for _, tree in requests]

    monkeypatch.setattr(model._generator, "generate", generate)
    result = model.paraphrase(SOURCE, template=DEEP, select="rouge", n=9)
    assert ([item.height for item in result], result.warnings) == (heights, warnings)


def test_exact_takes_the_draft_whose_parse_is_nearest(model, monkeypatch):
    texts = ["the farmer chased the old dog .", "the old dog was chased by the farmer in the garden ."]
    drafts = [Draft(text.split(), [0] * len(text.split()), -rank, True) for rank, text in enumerate(texts)]
    monkeypatch.setattr(model._generator, "generate", lambda *_: [drafts])
    for select, text in zip(["full", "exact"], texts, strict=True):
        assert model.paraphrase(SOURCE, template=DEEP, select=select, tokenized=True)[0].text == text


def test_failures_of_the_search_are_reported(model, monkeypatch):
    empty, cut, whole = (
        Draft([], [], -1.0, True),
        Draft(["a"], [0], -2.0, False),
        Draft(["b"], [0], -3.0, True),
    )
    monkeypatch.setattr(model._generator, "generate", lambda *_, **__: [[empty], [empty, cut], [cut, whole]])
    nothing, short, good = model.paraphrase_batch([SOURCE] * 3, template=PASSIVE, n=2)
    assert not nothing and "wrote no words" in nothing.warnings[0]
    assert "cut short" in short[0].warnings[0]
    assert [item.text for item in good] == ["B"]


def test_a_batch_gives_each_row_what_it_would_get_alone(model):
    texts = [SOURCE, "the cat saw the dog because it was late " * 3, "Why did the nurse call the pilot?"]
    for text, together in zip(texts, model.paraphrase_batch(texts, template=PASSIVE), strict=True):
        [alone] = model.paraphrase(text, template=PASSIVE)
        assert (together[0].text, together[0].score) == (alone.text, pytest.approx(alone.score, abs=1e-4))
    assert model.paraphrase_batch([], template=PASSIVE) == []


def test_awkward_sentences_get_text_or_a_reason(model):
    results = model.paraphrase_batch(AWKWARD, template=PASSIVE)
    assert [result.source for result in results] == AWKWARD
    check_reasons_for_awkward_lines(results)


def test_a_piece_outside_the_vocabulary_is_copied_in_its_own_spelling(demo_model):
    export = read_model(demo_model)
    export.params["heads"]["generate"]["bias"] = np.full(1, -99, np.float32)  # It can only copy.
    copier = Paraphraser(registry.load(export, "generator"))
    text = " ".join(item.text for item in copier.paraphrase("東京 Ёж", template=PASSIVE, n=4))
    assert set(text) <= set("東京 Ёёж") and set(text) & set("東ж")


def test_a_bad_row_spoils_no_other(model):
    texts = [SOURCE, "dog " * 61, "dog " * 3000, "dog " * 10**6, SOURCE]
    results = model.paraphrase_batch(texts, template=["(S (NOUN))", *[PASSIVE] * 4])
    assert [len(result) for result in results] == [0, 0, 0, 0, 1]
    for result, reason in zip(
        results, ["'NOUN'", "limit of 60", "10000 characters", "100,000 characters"], strict=False
    ):
        assert reason in result.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select": "rouge"}, "Give an exemplar or a template"),
        ({"template": "clause-frist"}, "Did you mean 'clause-first'"),
        ({"template": "(S " * 202 + ")" * 202}, "more than 200 deep"),
        ({"min_score": 2}, "from 0 to 1"),
        ({"seed": "a"}, "whole number"),
        ({"keep": [1]}, "not a string"),
        ({"keep": [["a"], ["b"]]}, "1 texts but 2 lists"),
        ({"like": "a b", "template": PASSIVE}, "not both"),
        ({"like": " "}, "no parse"),
        ({"template": "(S (NOUN))"}, "'NOUN'"),
        ({"template": "(S" + "(NP)" * 61 + ")"}, "61 leaves"),
        ({"template": [PASSIVE] * 2}, "1 texts but 2"),
        ({"template": [None]}, "not a string"),
        ({"template": PASSIVE, "height": 0}, "height is 0"),
        ({"template": PASSIVE, "n": 1.5}, "n is 1.5"),
        ({"template": PASSIVE, "beam": 10**6}, "at most 256"),
        ({"template": PASSIVE, "select": "bleu"}, "'full', 'rouge' or 'exact'"),
    ],
)
def test_mistakes(model, options, message):
    with pytest.raises(InputError, match=message):
        model.paraphrase_batch([SOURCE], **options)


def test_a_string_is_not_a_batch_and_a_book_is_not_a_text(model):
    with pytest.raises(InputError, match="list of strings"):
        model.paraphrase_batch(SOURCE, template=PASSIVE)
    with pytest.raises(InputError, match="100,000 characters"):
        model.paraphrase("a" * 100_001)


def test_exemplars_are_parsed_once_and_in_the_case_of_the_training_data(demo_model, monkeypatch):
    parser = FlatParser()
    monkeypatch.setattr(api, "open_parser", lambda name: parser)
    results = Paraphraser.load(demo_model).paraphrase_batch([SOURCE] * 3, like=["It's so", "gibberish", "It's so"])
    assert parser.seen[:2] == ["it 's so", "gibberish"] and parser.seen.count("it 's so") == 1
    assert "no parse" in results[1].warnings[0]
    assert results[0][0].template == "(ROOT (S (NN) (NN) (NN)))"


def test_an_exemplar_sentence(model):
    [found] = model.paraphrase("The dog chased the cat.", like="The letter was written by a friend.")
    assert found.text == "The cat was chased by the dog."


def test_any_trained_model_proposes_templates_from_its_own_bank(demo_model):
    texts = [item.text for item in Paraphraser.load(demo_model, judge="rules").paraphrase(SOURCE, n=2)]
    assert sorted(texts) == [
        "In the garden, the farmer chased the old dog.",
        "The old dog was chased by the farmer in the garden.",
    ]
