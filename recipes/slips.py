"""Puts one verb of a sentence in a wrong form. Our generators seldom do, so the judge has to be shown."""

import itertools
import re
from collections.abc import Iterator

from lemminflect import getInflection, getLemma

from sgcp_jax.syntax.tree import Tree

_OTHER_NUMBER = {"is": "are", "are": "is", "am": "is", "was": "were", "were": "was"}
_WRONG_TAGS = {
    "VBZ": ["VBP"],  # She walk.
    "VBP": ["VBZ"],  # They walks.
    "VBD": ["VBN"],  # A ball broken it.
    "VBN": ["VBD", "VB"],  # It was broke by a ball; it was break by a ball.
    "VB": ["VBZ", "VBD"],  # She can walks; did she walked?
}
_SUBJUNCTIVE_SIGNS = frozenset(["if", "wish", "though"])  # After these, "was" and "were" may both be right.
# After these a form may be an adjective or a command, or begin a clause, so that another is right as well.
_UNSURE_PLACES = {"VBN": ("NN", "DT", ",", "CC"), "VB": (",", "CC")}


def slips(sentence: str, parse: Tree) -> Iterator[str]:
    """Yields the sentence with each wrong form in turn.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> parse = read_tree("(S (NP (PRP It)) (VP (VBD was) (VP (VBN broken))))")
    >>> list(slips("It was broken", parse))
    ['It were broken', 'It was broke', 'It was break']
    """
    words = [word.lower() for word in parse.tokens()]
    for before, verb in itertools.pairwise(parse.leaves()):
        spelling = verb.words[0]
        whole_word = rf"(?<![\w'’-]){re.escape(spelling)}(?![\w'’-])"
        if verb.label not in _WRONG_TAGS or not spelling.islower() or len(re.findall(whole_word, sentence)) != 1:
            continue
        if before.label.startswith(_UNSURE_PLACES.get(verb.label, ())):
            continue
        if spelling in ("was", "were") and _SUBJUNCTIVE_SIGNS.intersection(words):
            continue
        yield from (re.sub(whole_word, form, sentence) for form in _wrong_forms(verb))


def _wrong_forms(verb: Tree) -> list[str]:
    spelling = verb.words[0]
    if spelling in _OTHER_NUMBER:
        return [_OTHER_NUMBER[spelling]]
    base = getLemma(spelling, "VERB")[0]
    if spelling not in getInflection(base, verb.label, inflect_oov=False):  # The parser or the dictionary is astray.
        return []
    right_forms = {spelling}
    if verb.label == "VBZ":  # "She put" is as right as "she puts".
        right_forms.update(getInflection(base, "VBD"))
    elif verb.label in ("VBD", "VBN"):  # "Learnt" and "learned", or "got" and "gotten".
        right_forms.update(getInflection(base, verb.label))
    forms = [form for tag in _WRONG_TAGS[verb.label] for form in getInflection(base, tag, inflect_oov=False)[:1]]
    return [form for form in dict.fromkeys(forms) if form not in right_forms]
