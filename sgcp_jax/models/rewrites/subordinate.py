"""Moves a clause of time, cause, condition or concession to the other end of its sentence."""

import itertools
import re

from sgcp_jax.models.rewrites import lexicon
from sgcp_jax.models.rewrites.pronouns import with_noun_first
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import times
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    first_words,
    is_verb,
    labels,
    last_words,
    lowered,
    right_edge,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.verbs import Form, read_verb
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.protect import is_all_capitalised

# The first kind can only open a clause. The second may be a preposition, so a verb must be found after it.
_SURE = "because|if|whenever|when|wherever|although|though|whilst|while|whereas|unless|as soon as|as long as|now that"
_SURE += "|provided|so that|in case|by the time|every time|each time"
_DOUBTFUL = "after|before|until|till|once|since|the moment|as"
_MODIFIER = r"just|even|shortly|soon|right|long|ever|immediately|\w+ (?:minute|hour|day|week|month|year)s?"
_CONJUNCTION = re.compile(
    rf"(?:(?:{_MODIFIER}) )?(?P<word>(?P<sure>{_SURE})|{_DOUBTFUL}) (?!(?:if|though|of|to|well|many|much) )"
)
# As in "He came four hours | after we had left", but not "He waited for four hours | after we had left".
_MEASURE_AT_THE_END = re.compile(r"(?<!\bfor) (?:an?|\w+(?= \w+s$)|one) (?:second|minute|hour|day|week|month|year)s?$")
_AFTER_A_COMMA = ("although", "though", "whereas")
_AUXILIARIES = word_set("is are am was were do does did can could will would should has have")
_NEEDING_WHAT_FOLLOWS = word_set("only not ever even is was 's and or but")
_BEFORE_A_QUESTION = word_set("of about for on to at")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_NO_CLAUSE = "it has no clause of time, cause or condition at its {end}"


def conjunction(phrase: Tree) -> str:
    """Returns the conjunction of a subordinate clause that has a subject and a verb, or "" for any other phrase."""
    match = _CONJUNCTION.match(text(phrase))
    if match is None:
        return ""
    first, *later = phrase.leaves()[len(match.group().split()) :]
    if not later or (first.label in ("VBG", "VBN", "MD") and not any(leaf.label in _FINITE for leaf in later)):
        return ""
    if match["sure"]:
        return "" if is_verb(first) and first.label != "VBG" else match["word"]
    is_clause = phrase.label != "PP" and any(map(is_verb, later))
    return match["word"] if is_clause and not is_verb(first) else ""


def main_and_final_clause(sentence: Sentence) -> tuple[Tree, Tree]:
    """Returns a sentence's main clause, and the subordinate one that ends it."""
    body = sentence.body
    _whole, *edge = right_edge(body)
    for place, node in enumerate(edge):
        if word := conjunction(node):
            count = len(body.tokens()) - len(node.tokens())
            has_comma = body.tokens()[count - 1] == ","
            is_title = node.tokens()[0].istitle() and not is_all_capitalised(body.tokens())
            if count < 2 or is_title:
                break
            main = first_words(body, count - 1 if has_comma else count)
            _check_is_adjunct(word, node, main, edge[:place], has_comma)
            return main, node
    raise NotApplicableError(_NO_CLAUSE.format(end="end"))


def clause_first(sentence: Sentence) -> Words:
    """Turns "We left because it was late." into "Because it was late, we left."."""
    if sentence.is_compound:
        raise NotApplicableError("it has several main clauses")
    if conjunction(sentence.body.children[0]):
        raise NotApplicableError("it opens with such a clause already")
    main, clause = main_and_final_clause(sentence)
    if _has_a_second_half(main) or conjunction(main):
        raise NotApplicableError("it has several main clauses")
    if sentence.stop == "?" and conjunction(clause) in ("because", "since", "as", "so that"):
        raise NotApplicableError("the question asks about that very clause")
    return sentence.ended(fronted(clause, main))


def _has_a_second_half(main: Tree) -> bool:
    """Tells by its words, since the parse may not show it, whether ", but" or ", so" divides a main clause."""
    return any(pair in ((",", "but"), (",", "so")) for pair in itertools.pairwise(lowered(main)))


def fronted(phrase: Tree, main: Tree) -> Words:
    """Returns a phrase before its main clause, but after any "But" or "Yes," that opens that."""
    words = words_of(main)
    leaves = main.leaves()
    skipped = 0
    if leaves[0].label == "CC":
        skipped = 1
    elif len(words) > 2 and words[1] == "," and leaves[0].label in ("UH", "RB"):
        skipped = 2
    return words_of(words[:skipped], phrase, ",", words[skipped:])


def opening_clause_and_main(sentence: Sentence) -> tuple[Tree, Tree]:
    """Returns the subordinate clause that opens a sentence, and the main clause after it."""
    body = sentence.body
    length = _first_comma_outside_a_list(body) or len(body.children[0].tokens())
    first_part = body.children[0]
    if "," not in lowered(body) and first_part.label == "SBAR" and len(body.children[-1].tokens()) < 3:
        raise NotApplicableError("it is not clear where its first clause ends")
    clause = first_part if len(first_part.tokens()) == length else first_words(body, length)
    later = lowered(body)[length:]
    while later and later[0] in (",", "then"):
        later.pop(0)
    if not later or not conjunction(clause):
        raise NotApplicableError(_NO_CLAUSE.format(end="start"))
    main = last_words(body, len(later))
    is_question = sentence.stop == "?" and lowered(clause)[1] in _AUXILIARIES  # "When does it leave, and where?"
    if is_question or not any(map(is_verb, main.leaves())) or main.leaves()[0].label == "CC":
        raise NotApplicableError(_NO_CLAUSE.format(end="start"))
    return clause, main


def _first_comma_outside_a_list(body: Tree) -> int:
    """Returns the number of words before the comma that ends the first clause, or 0 if there is no comma."""
    leaves = body.leaves()
    commas = [place for place, leaf in enumerate(leaves) if leaf.label == ","]
    for comma, next_comma in itertools.pairwise(commas):
        between = leaves[comma + 1 : next_comma]
        if any(map(is_verb, between)) and "CC" not in labels(between):
            break
        if "CC" in labels(between) and not any(map(is_verb, between[:2])):
            is_subject_of_main = not any(map(is_verb, leaves[next_comma:]))
            return commas[0] if is_subject_of_main else next_comma
    first_part = len(body.children[0].tokens())
    if first_part in commas:
        return first_part
    return commas[0] if len(commas) == 1 else 0


def clause_last(sentence: Sentence) -> Words:
    """Turns "When Priya got the job, she rang us." into "Priya rang us when she got the job."."""
    clause, main = opening_clause_and_main(sentence)
    if _has_a_second_half(main):
        raise NotApplicableError("it has several main clauses")
    word = conjunction(clause)
    # Without a comma, "I didn't go because it rained" and "ask him if he calls" would each have a second reading.
    needs_comma = word in (*_AFTER_A_COMMA, "as") or (word == "since" and "have" not in lowered(main))
    needs_comma |= word == "because" and not {"not", "n't", "never"}.isdisjoint(lowered(main))
    needs_comma |= word in ("if", "when") and _takes_a_question(main)
    main_words, clause_words = with_noun_first(clause, main)
    return sentence.ended(main_words, "," if needs_comma else None, clause_words)


def _check_is_adjunct(word: str, clause: Tree, main: Tree, above: list[Tree], has_comma: bool) -> None:
    """Raises if the clause completes a word before it, or belongs to a clause inside the main one."""
    if not any(map(is_verb, main.leaves())) and word in _DOUBTFUL.split("|"):
        raise NotApplicableError(_NO_CLAUSE.format(end="end"))
    previous = lowered(main)[-1]
    is_relative = word == "when" and (
        previous in ("is", "was") or (times.is_time(main.leaves()[-1]) and "the" in lowered(main)[-3:])
    )
    is_comparison = word.startswith("as") and not has_comma and {"as", "same", "such"}.intersection(lowered(main))
    is_asked = word in ("if", "when") and text(clause).startswith(word) and not has_comma and _takes_a_question(main)
    is_asked |= main.leaves()[-1].label in ("IN", "TO") and not has_comma and previous in _BEFORE_A_QUESTION
    is_asked |= previous in ("think", "believe", "guess", "that", "said", "says")
    is_measured = word in ("after", "before") and not has_comma and _MEASURE_AT_THE_END.search(text(main))
    if is_relative or is_comparison or is_asked or is_measured or previous in _NEEDING_WHAT_FOLLOWS:
        raise NotApplicableError(f"the clause with {word!r} completes the words before it")

    for node in above:
        is_reported = node.label == "SBAR" and (
            first_word(node) in ("that", "if", "whether") or len(node.children) == 1
        )
        if (is_reported and not _is_relative(node, main)) or conjunction(node):
            raise NotApplicableError(f"the clause with {word!r} belongs to another clause inside the sentence")


def _is_relative(clause: Tree, main: Tree) -> bool:
    """Tells "the flat that he had bought" from "said that he had left", by the word before "that"."""
    words = lowered(main)
    after_a_noun = "that" in words and main.leaves()[words.index("that") - 1].label in ("NN", "NNS", "JJ")
    is_told = not {"told", "tell", "tells", "sure", "fact", "glad", "afraid"}.isdisjoint(words)
    return clause.children[0].label == "WHNP" or (after_a_noun and not is_told)


def _takes_a_question(main: Tree) -> bool:
    """Tells whether a clause ends in words like "asked", "asked the guard" or "find out"."""
    leaves = main.leaves()
    for place in reversed(range(len(leaves))):
        word = text(leaves[place])
        verb = (
            read_verb(word, [Form.BASE, Form.PAST, Form.PRESENT, Form.GERUND, Form.PARTICIPLE])
            if is_verb(leaves[place])
            else None
        )
        lemma = verb.lemma if verb else word
        following = lowered(leaves[place + 1 :])
        if lemma in lexicon.TAKING_A_QUESTION and (verb or not following):
            return following in ([], ["out"]) or (lemma in ("ask", "tell", "show") and len(following) <= 2)
        if verb:
            return False
    return False
