import json
import re

import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.syntax.brackets import read_tree
from tests.conftest import AWKWARD
from tests.paraphraser.test_markup import check_reasons_for_awkward_lines

PASSIVE = "(S (NP (DT) (NN)) (VP (VBD) (VP (VBN) (PP (IN) (NP (DT) (NN))))) (.))"


@pytest.fixture(scope="module")
def amrpg():
    return Paraphraser.load("amrpg")


def test_a_passive_keeps_who_did_what(amrpg):
    results = amrpg.paraphrase_batch(["The dog chased the cat.", "The cat chased the dog."], template=PASSIVE)
    assert [result[0].text for result in results] == [
        "The cat was chased by the dog.",
        "The dog was chased by the cat.",
    ]


def test_a_named_template_with_a_name_and_spans(sgcp):
    text = "Ngozi Adeyemi left the party because it was late."
    status, output, _ = sgcp("paraphrase", text, "--model=amrpg", "--template=clause-first", "--format=jsonl")
    spans = [span["text"] for span in json.loads(output)["paraphrases"][0]["spans"]]
    assert status == 0 and spans == ["Because it was late", ",", "Ngozi Adeyemi", "left the party", "."]


def test_pronouns_keep_their_verbs_and_a_question_gets_its_mark(amrpg):
    [found] = amrpg.paraphrase("We left the party because it was late.", template="clause-first")
    assert found.text == "Because it was late, we left the party."
    [found] = amrpg.paraphrase("The shop closes at six.", template="(SQ (VBZ) (NP) (VP) (.))")
    assert found.text.endswith("?") and found.warnings


def test_it_has_a_bank_of_its_own(amrpg, shipped):
    bank = amrpg._generator.traits.bank
    assert bank is not None and bank.serialized != shipped._generator.traits.bank.serialized


def test_awkward_lines_give_text_or_a_reason(amrpg):
    results = amrpg.paraphrase_batch(AWKWARD, template="statement")
    check_reasons_for_awkward_lines(results)
    for result in results:
        for item in result:
            assert not re.search(r"unknown|``|[\U000f0000-\U000fffff]", item.text)
            assert len(item.spans) == len(read_tree(item.template).leaves())


def test_a_seed_samples_and_repeats(amrpg):
    def texts(seed):
        return [
            item.text
            for item in amrpg.paraphrase("Many people like old films a lot.", template=PASSIVE, n=4, seed=seed)
        ]

    assert texts(1) == texts(1) and any(texts(seed) != texts(1) for seed in (2, 3, 4))


def test_the_papers_limits(amrpg):
    assert "41 words, over the model's limit of 40" in amrpg.paraphrase("It is " + "very " * 37 + "long.").warnings[0]
    with pytest.raises(InputError, match="tokens, over the model's limit of 160"):
        amrpg.paraphrase("It is long.", template="(S" + " (NP (NP (NN)))" * 35 + ")")
