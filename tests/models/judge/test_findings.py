import pytest

from sgcp_jax.models.judge.findings import findings
from sgcp_jax.models.judge.spelling import garbled_words, is_left_tokenised
from sgcp_jax.syntax.tree import flat_parse


def seen(source, output):
    parses = [flat_parse(len(text.split())).with_words(text.split()) for text in (source, output)]
    return {name: warning for name, warning in findings(*parses).items() if warning}


@pytest.mark.parametrize(
    ("source", "output", "name", "warning"),
    [
        ("it is not open", "it is open", "negation", "a negation was lost."),
        ("i paid 40 on monday", "on monday i paid 14", "added_number", "the output adds '14'."),
        ("i lost my card", "my card can be lost by me", "added_modal", "the output adds the sense of 'can'."),
        ("how do i change your name", "how do i change my name", "lost_person", "the output lacks the sense of 'you'."),
        ("why is it blue", "what is it blue", "lost_question_word", "the output lacks the sense of 'why'."),
        ("go unless it rains", "if it rains , go", "lost_link", "the output lacks the sense of 'unless'."),
        ("turn it off", "turn it", "lost_particle", "the output lacks the sense of 'off'."),
        ("it is late", "it was late", "tense", "the tense seems to have changed."),
        ("she wrote it yesterday", "it was written by her", "lost_word", "the output lacks 'yesterday'."),
        ("carry a bag", "carry a bag to be carried", "repeat", "the output repeats 'carried', 'carry'."),
    ],
)
def test_a_difference_is_named(source, output, name, warning):
    assert seen(source, output)[name] == warning


def test_words_of_one_sense_are_no_difference():
    assert seen("because it is late , we must stay", "it is late , so we need to stay") == {}


def test_only_an_unknown_word_made_of_the_sources_is_garbled():
    source = ["plants", "absorb", "carbon", "near", "ouagadougou"]
    output = ["absoured", "absorbed", "absorption", "reabsorb", "carbonless", "ouagadougou", "zyxwv"]
    assert garbled_words(source, output, is_common=lambda word: False) == ["absoured"]


def test_a_tokenised_source_may_have_a_tokenised_output():
    assert not is_left_tokenised("where is it ?", "it is n't where ?")
    assert not is_left_tokenised("It costs .5 cents.", "Its cost is .5 cents.")
