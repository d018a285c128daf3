"""What the user sees of a generator's drafts under a calibrated judge."""

import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.contracts import NO_TEMPLATE, Abilities, Draft, Traits, Verdict

SOURCE = "We left because it was late."
WRONG = "It was late because we left."
CLEFT = "It was because it was late that we left."
PREFIXED = "I think we left because it was late."
REWORDED = "We went because it was late."
FRONTED = "Because it was late, we left."
SO = "It was late, so we went."
SCORES = {WRONG: 0.2, CLEFT: 0.99, PREFIXED: 0.95, REWORDED: 0.98, FRONTED: 0.9, SO: 0.6}


class Proposer:
    """Writes the given outputs for any template that the user gives, and for none."""

    identity = "proposer"
    traits = Traits(max_leaves=20, least_height=1, greatest_height=9, cased=True, reranks=True)
    abilities = Abilities(chooses_shape=True, has_loose_mode=True)

    def __init__(self, outputs, log_probabilities=None):
        self._drafts = []
        for text, log_probability in zip(outputs, log_probabilities or [-1.0] * len(outputs), strict=True):
            words = text.lower().replace(",", " ,").replace(".", " .").split()
            self._drafts.append(Draft(words, [0] * len(words), log_probability, True))

    def takes_placeholders(self, template):
        return True

    def check_template(self, template):
        pass

    def check_source(self, words):
        pass

    def read(self, sentences):
        return sentences

    def generate(self, requests, search):
        return [self._drafts if template == NO_TEMPLATE or len(requests) == 1 else [] for _, template in requests]


class LateProposer(Proposer):
    """Writes the given outputs in its first search and `FRONTED` in its second, and notes each search's templates."""

    def __init__(self, outputs):
        super().__init__(outputs)
        self.searches = []

    def generate(self, requests, search):
        if not requests:
            return []
        self.searches.append([template for _, template in requests])
        if len(self.searches) == 1:
            return super().generate(requests, search)
        return Proposer([FRONTED]).generate(requests[:1], search) * len(requests)


class Judge:
    identity = "by heart"
    is_calibrated = True

    def verdicts(self, attempts):
        scores = [SCORES[attempt.output] for attempt in attempts]
        return [Verdict(score, () if score > 0.5 else ("the roles seem swapped.",)) for score in scores]


class NoRules:
    names = frozenset()

    def rewrites(self, requests):
        return [[] for _ in requests]


def judged(generator, is_built_in=False):
    model = Paraphraser(generator)
    generator.abilities = generator.abilities._replace(judge=None if is_built_in else "large")
    model._rewriter = NoRules()
    model._judge = Judge()
    return model


def paraphrase(outputs, is_built_in=False, **options):
    return judged(Proposer(outputs), is_built_in).paraphrase(SOURCE, **{"n": 5, **options})


def test_rejected_and_merely_reworded_outputs_are_withheld_and_clefts_are_ranked_down():
    result = paraphrase([WRONG, CLEFT, REWORDED, FRONTED])
    assert [(item.text, item.score) for item in result] == [(FRONTED, 0.9), (CLEFT, 0.99)]


def test_clefts_and_polite_prefixes_come_last_and_once():
    assert [item.text for item in paraphrase([PREFIXED, CLEFT, SO])] == [SO, CLEFT]


def test_a_built_in_models_output_that_is_not_sure_is_withheld():
    def texts(outputs, **options):
        return [item.text for item in paraphrase(outputs, is_built_in=True, **options)]

    assert texts([SO, FRONTED]) == [FRONTED] and texts([SO]) == []
    assert texts([SO, FRONTED], min_score=0) == [FRONTED, SO]


@pytest.mark.parametrize(("log_probability", "expected"), [(-8.0, FRONTED), (-16.0, SO)])
def test_a_surer_output_comes_first_unless_it_is_far_less_likely(log_probability, expected):
    generator = Proposer([SO, FRONTED], [-1.0, log_probability])
    assert judged(generator).paraphrase(SOURCE)[0].text == expected


@pytest.mark.parametrize(("first", "expected"), [(WRONG, [FRONTED]), (REWORDED, [FRONTED]), (SO, [FRONTED, SO])])
def test_other_templates_are_tried_if_no_candidate_is_sure(first, expected):
    generator = LateProposer([first])
    assert [item.text for item in judged(generator).paraphrase(SOURCE, n=2)] == expected
    earlier, later = generator.searches
    assert set(earlier).isdisjoint(later)


@pytest.mark.parametrize(
    ("first", "options"), [(CLEFT, {}), (WRONG, {"template": "statement"}), (WRONG, {"loose": True})]
)
def test_one_search_is_enough_for_a_sure_candidate_a_given_shape_or_the_loose_mode(first, options):
    generator = LateProposer([first])
    judged(generator).paraphrase(SOURCE, **options)
    assert len(generator.searches) == 1


def test_an_output_written_without_a_template_reports_its_own_shape():
    [best] = paraphrase([FRONTED], height=2)
    assert best.template == "(ROOT (S (SBAR) (,) (NP) (VP) (.)))"
    assert [span.text for span in best.spans] == ["Because it was late", ",", "we", "left", "."]


@pytest.mark.parametrize(
    ("outputs", "reason"),
    [
        ([WRONG], "every candidate was rejected. In the best, the roles seem swapped. `--min-score 0` shows them."),
        (
            [WRONG, SO],
            "every candidate was rejected. In the best, the judge is not sure enough that the output is right. "
            "`--min-score 0` shows them.",
        ),
        ([REWORDED], "the model found no other shape for this sentence."),
    ],
)
def test_an_empty_result_says_why(outputs, reason):
    result = paraphrase(outputs, is_built_in=True)
    assert (len(result), result.warnings) == (0, (f"{reason} `--model sgcp-bart` answers more often.",))


def test_a_model_with_a_judge_of_its_own_suggests_no_other():
    assert paraphrase([REWORDED]).warnings == ("the model found no other shape for this sentence.",)


def test_the_loose_mode_under_the_rules_says_that_it_found_no_other_shape():
    result = Paraphraser(Proposer([REWORDED]), judge="rules").paraphrase(SOURCE, loose=True)
    assert (len(result), result.warnings) == (0, ("the model found no other shape for this sentence.",))


def test_a_least_score_shows_rejected_outputs_with_their_warnings():
    assert [(item.text, item.warnings) for item in paraphrase([WRONG, FRONTED], min_score=0)] == [
        (FRONTED, ()),
        (WRONG, ("the roles seem swapped.",)),
    ]


def test_in_a_given_shape_the_best_attempt_is_returned_with_its_warning():
    [only] = paraphrase([WRONG], template="statement")
    assert (only.text, only.warnings) == (WRONG, ("the roles seem swapped.",))


def test_in_a_given_shape_following_it_counts_for_more_than_a_slightly_higher_score():
    assert paraphrase([REWORDED, WRONG, FRONTED], template="clause-first")[0].text == FRONTED


def test_the_loose_mode_ranks_by_wording_and_not_by_the_judge_or_the_search():
    result = paraphrase([FRONTED, WRONG], template="statement", loose=True)
    assert [(item.text, item.score) for item in result] == [(WRONG, 0.2), (FRONTED, 0.9)]


def test_the_loose_mode_without_a_shape_prefers_new_wording_to_a_higher_score():
    result = paraphrase([REWORDED, FRONTED, WRONG, SO], loose=True)
    assert [item.text for item in result] == [SO, FRONTED]


def test_a_paragraph_ranks_clefts_down_although_they_score_higher():
    model = judged(Proposer([CLEFT, FRONTED]))
    assert [item.text for item in model.paraphrase(f"{SOURCE} {SOURCE}", n=2)] == [
        f"{FRONTED} {FRONTED}",
        f"{CLEFT} {CLEFT}",
    ]


def test_a_model_without_a_loose_mode_says_so():
    generator = Proposer([FRONTED])
    generator.abilities = Abilities()
    with pytest.raises(InputError, match="no loose mode"):
        judged(generator).paraphrase(SOURCE, loose=True)
