"""Tells text in another language from English, with the py3langid library."""

import functools
import re
from typing import Any

from sgcp_jax.text.dictionary import is_english_word
from sgcp_jax.text.protect import is_all_capitalised

_WORD = re.compile(r"(?<![\w'’#@./-])[^\W\d_]+(?![\w@/]|\.\w)")
_CONTRACTION = re.compile(r"\b(?:\w+n['’]t|i['’](?:m|ve|ll|d)|(?:you|we|they)['’](?:re|ve|ll))\b", re.IGNORECASE)
_PLAINLY_ENGLISH = 0.8  # With more than this share of its words in the dictionary, a text needs no closer look.
# The library is unsure of short texts, so another language must be likely, and far likelier than English.
_LEAST_PROBABILITY = 0.12
_LEAST_ODDS = 6.0


def is_foreign(sentence: str) -> bool:
    """Tells whether a sentence is in another language. Its names do not count.

    >>> is_foreign("quiero cambiar la fecha de mi vuelo"), is_foreign("Play Noche De Ronda by Agustín Lara")
    (True, False)
    """
    words = _WORD.findall(sentence)
    if not (sentence.isupper() or is_all_capitalised(words)):
        words = [word for place, word in enumerate(words) if place == 0 or not word[0].isupper() or word == "I"]
    english_count = sum(map(is_english_word, words))
    if english_count > _PLAINLY_ENGLISH * len(words) or _CONTRACTION.search(sentence):
        return False
    if len(words) < (3 if english_count else 2):
        return False
    probabilities = dict(_identifier().rank(" ".join(words).lower()))
    greatest = max(probabilities.values())
    return greatest >= _LEAST_PROBABILITY and greatest >= _LEAST_ODDS * probabilities["en"]


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # Its model takes half a second to load.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
