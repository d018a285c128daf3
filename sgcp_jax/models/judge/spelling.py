"""Faults of spelling, which need no model to be sure of."""

import re
from collections.abc import Callable, Sequence

from sgcp_jax.text.stems import stem

_SHARED_LETTERS = 4
_PREFIXES = ("re", "un", "non", "pre", "mis", "over", "under")
_SUFFIXES = ("less", "ness", "ful", "ly", "able", "ish", "n", "ns", "ian", "ians")
_DEBRIS = re.compile(r"^x\d+$|\ufffd")  # A code for a protected phrase that stands for none, or half a character.
_TOKENISED = re.compile(r"\w (?:n't|'(?:s|m|d|re|ve|ll))\b|\w [,.?!](?: |$)")


def garbled_words(source: Sequence[str], output: Sequence[str], is_common: Callable[[str], bool]) -> list[str]:
    """Returns the output's words that are in no dictionary, and begin or end as one of the source's does.

    Those are made of its pieces. Any other unknown word is more likely a name or a rare word.

    >>> garbled_words("sumo began in japan".split(), "japanumo began in nippon".split(), is_common=lambda word: False)
    ['japanumo']
    """
    from lemminflect import getAllLemmas  # Its imports are slow.

    source_words = [word for token in source for word in re.findall(r"[a-z]+", token)]
    source_stems = set(map(stem, source_words))
    long_words = [word for word in source_words if len(word) >= _SHARED_LETTERS]
    beginnings = tuple(word[:_SHARED_LETTERS] for word in long_words)
    endings = tuple(word[-_SHARED_LETTERS:] for word in long_words)

    garbled = []
    for word in dict.fromkeys(output):
        is_alike = word.isascii() and word.isalpha() and (word.startswith(beginnings) or word.endswith(endings))
        is_new = is_alike and stem(word) not in source_stems and not _is_derived(word, source_words)
        is_unknown = is_new and not is_common(word) and not getAllLemmas(word)
        if is_unknown or (_DEBRIS.search(word) and word not in source):
            garbled.append(word)
    return garbled


def _is_derived(word: str, source_words: Sequence[str]) -> bool:
    """Returns whether a word is one of the source's with a usual affix, as "rebook" and "contactless" are."""
    bases = [*map(word.removeprefix, _PREFIXES), *map(word.removesuffix, _SUFFIXES)]
    return any(base in source_words for base in bases)


def is_left_tokenised(source: str, output: str) -> bool:
    """Returns whether the output has spaces inside contractions or before punctuation, and the source has none.

    >>> is_left_tokenised("i cant find my order", "i ca n't find my order .")
    True
    """
    return _TOKENISED.search(output) is not None and _TOKENISED.search(source) is None
