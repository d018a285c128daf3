"""The shipped models on real text: the right results for the kinds of input that break other tools."""

import json
import re

import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.contracts import Draft
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.tokens import gist
from tests.conftest import AWKWARD, FIXTURES

PASSIVE = "(S (NP) (VP (VBD) (VP)) (.))"
RAIN = "Because it is raining, you should carry an umbrella."


@pytest.fixture(scope="module")
def awkward(shipped):
    """The best attempts, rejected or not."""
    return dict(zip(AWKWARD, shipped.paraphrase_batch(AWKWARD, n=2, min_score=0), strict=True))


def test_the_readmes_command_prints_what_it_shows(shipped):
    readme = (FIXTURES.parents[1] / "README.md").read_text(encoding="utf-8")
    [like] = shipped.paraphrase("The storm damaged the roof.", like="The cake was eaten by the children.")
    assert like.text == "The roof was damaged by the storm." and not like.warnings
    [split] = shipped.paraphrase("My uncle, who lives in Cardiff, drives a bus.", template="split")
    assert f"\n{like.text}\n" in readme and f"\n{split.text}\n" in readme


def test_five_paraphrases_differ_from_each_other_and_the_source(sgcp):
    status, output, _ = sgcp("paraphrase", RAIN, "-n", 5, "--judge", "rules")
    texts = output.rstrip("\n").split("\t")
    assert status == 0 and len({gist(text) for text in [RAIN, *texts]}) == 6


@pytest.mark.parametrize(
    "phrase",
    [
        *("(555) 010-4477", "15%", "$48,500.50", "C++", "Node.js v18.2.0", "MacBook", "paper(s)", "Dr. Okonkwo-Smith"),
        *("U.S.", "crème fraîche", "São Paulo", "東京", "🙂", "https://example.com/a?b=1&c=2", "<script>"),
        *("=SUM(A1:A3)", "Maria", "Tom", "-LRB-", "ROOT", "@@", "</s>", "7:45", "#A-1093"),
    ],
)
def test_names_numbers_and_odd_tokens_are_kept_whole(awkward, phrase):
    [result] = [result for source, result in awkward.items() if phrase in source]
    assert phrase in result[0].text


def test_the_text_is_written_as_its_source_was(awkward):
    for source, result in awkward.items():
        for text in (item.text for item in result):
            assert not re.search(r"<unk>|``|''| [?.,](?!\w)| n't| 's|[\U000f0000-\U000fffff]", text)
            assert (text.isupper(), text.islower()) == (source.isupper(), source.islower())
    assert "“" in awkward["“Is it ‘its’ or ‘it’s’ in this sentence?”"][0].text


def test_one_word_or_punctuation_alone_is_not_rewritten(awkward):
    idle = {source: result.warnings for source, result in awkward.items() if not result}
    assert idle.keys() == {"", "Thanks", "???"} and all("nothing to rewrite" in found[0] for found in idle.values())


def test_one_output_line_for_each_input_line(sgcp, awkward):
    status, output, _ = sgcp(
        "paraphrase", "--input", FIXTURES / "awkward-sentences.txt", "-n", 2, "--min-score", 0, "--format", "jsonl"
    )
    rows = [json.loads(line) for line in output.splitlines()]
    assert status == 0 and [row["source"] for row in rows] == AWKWARD
    for row in rows:
        assert [item["text"] for item in row["paraphrases"]] == [item.text for item in awkward[row["source"]]]


def test_a_negation_and_the_roles_are_kept_or_warned_of(shipped):
    negated = shipped.paraphrase("Maria did not send the 3 invoices to Tom.", n=5)
    assert (negated[0].text, negated[0].warnings) == ("The 3 invoices were not sent to Tom by Maria.", ())
    assert all(re.search(r" not |n't", item.text) for item in negated)

    # The model can lose the negation of this one.
    outputs = Paraphraser.load(judge="rules").paraphrase("Why won't Node.js install on my second disk?", n=8)
    are_lost = [re.search(r"\bnot\b|n't", item.text) is None for item in outputs]
    assert any(are_lost) and ["a negation was lost." in item.warnings for item in outputs] == are_lost

    chased = shipped.paraphrase("The dog chased the cat on the street.", n=5)
    right_roles = re.compile("dog (that )?chased the cat|cat.* was chased (on the street )?by the dog")
    assert chased and all(right_roles.search(item.text) and not item.warnings for item in chased)


@pytest.mark.parametrize(
    ("source", "keep", "written", "warning"),
    [
        ("We did not send the invoices.", [], "we did send the invoices .", "a negation was lost."),
        ("We did send the invoices.", [], "we did not send the invoices .", "a negation was added."),
        ("The dog chased the cat.", [], "the cat chased the dog .", "the roles seem swapped"),
        ("The dog chased the cat.", [], "the dog was chased by the cat .", "the roles seem swapped"),
        ("We sent the invoices to Tom.", [], "we sent the invoices .", "the output lacks 'Tom'."),
        ("We found the best way.", ["best way"], "we found the way .", "the output lacks 'best way'."),
    ],
)
def test_a_fault_of_the_generator_is_warned_of(shipped, monkeypatch, source, keep, written, warning):
    words = written.split()
    draft = Draft(words, leaves=[0] * len(words), log_probability=-1.0, finished=True)
    monkeypatch.setattr(shipped._generator, "generate", lambda *_: [[draft]])
    [faulty] = shipped.paraphrase(source, template="statement", keep=keep)
    assert faulty.warnings[0].startswith(warning)


def test_a_passive_with_names_and_its_spans(shipped):
    [found] = shipped.paraphrase("Ngozi Adeyemi wrote the 2019 report.", template=PASSIVE)
    assert [span.text for span in found.spans] == ["The 2019 report", "was", "written by Ngozi Adeyemi", "."]
    assert not found.warnings


def test_a_template_that_fits_and_one_that_does_not(shipped):
    results = shipped.paraphrase_batch(["We left because it was late."] * 2, template=["clause-first", "wh-question"])
    (good,), (poor,) = results
    assert (good.text, good.warnings) == ("Because it was late, we left.", ())
    assert poor.score < good.score / 2 and "it turns a statement into a question." in poor.warnings


def test_every_spelling_of_a_template_gives_the_same(shipped):
    spellings = ["(ROOT (S (NP ) (VP ) (. )))", "(S(NP)(VP)(.))", "( ROOT ( S ( NP ) ( VP ) ( . ) ) ) EOP", "statement"]
    spellings += ["(TOP\n (S (NP-SBJ (PRP It))\n (VP (VBZ is)) (. .)))"]
    results = shipped.paraphrase_batch([RAIN] * 5, template=spellings, height=2)
    expected = ("You should carry an umbrella because it is raining.", "(ROOT (S (NP) (VP) (.)))")
    assert [(result[0].text, result[0].template) for result in results] == [expected] * 5
    with pytest.raises(InputError, match="'NOUN'"):
        shipped.paraphrase(RAIN, template="(S (NOUN))")


def test_when_every_candidate_is_rejected(shipped):
    result = shipped.paraphrase(RAIN, min_score=1)
    assert list(result) == [] and "every candidate was rejected" in result.warnings[0]


def test_a_kept_phrase(shipped):
    text, phrase = "What is the best way to lose weight?", "best way"
    assert any(phrase not in item.text for item in shipped.paraphrase(text, n=8, min_score=0))
    kept = shipped.paraphrase(text, n=3, keep=[phrase], min_score=0)
    assert [phrase in item.text for item in kept] == [True] * 3


def test_a_paragraph_is_split_unless_it_is_tokenised(shipped):
    long = "It is " + "very " * 70 + "long."
    text = f"{RAIN}  {long}\n\nHow do I fix a leaking tap?"
    [found] = result = shipped.paraphrase(text)
    first, last = (shipped.paraphrase(sentence)[0].text for sentence in (RAIN, "How do I fix a leaking tap?"))
    assert found.text == f"{first}  {long}\n\n{last}" and result.source == text
    assert "sentence 2: " in result.warnings[0] and "left as it is" in result.warnings[0]
    assert len(found.spans) == len(read_tree(found.template).leaves())
    assert f"  {long}\n\n" in shipped.paraphrase(text, template="statement")[0].text
    unsplit = shipped.paraphrase(text, tokenized=True)
    assert list(unsplit) == []
    assert re.match(r"the sentence has \d+ subword pieces, over the model's limit", unsplit.warnings[0])


def test_a_seed_repeats_its_own_draw(shipped):
    def tried(seed):
        return [item.template for item in shipped.paraphrase("How can I learn to swim?", n=2, seed=seed)]

    assert tried(1) == tried(1) and any(tried(seed) != tried(1) for seed in range(2, 8))
