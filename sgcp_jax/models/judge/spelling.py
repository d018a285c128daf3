"""Faults in how an output is written, which need no model to be sure of."""

import re
from collections.abc import Callable, Sequence

from sgcp_jax.text.stems import stem

_SHARED_LETTERS = 4
_PREFIXES = ("re", "un", "non", "pre", "mis", "over", "under")
_SUFFIXES = ("less", "ness", "ful", "ly", "able", "ish", "n", "ns", "ian", "ians")
_DEBRIS = re.compile(r"^x\d+$|\ufffd")  # A code for a protected phrase that stands for none, or half a character.
_DANGLING = re.compile(r" (because|although|unless|whether|if|and|or|but|the|an|my|your|our|their)[.?!]?$")
_TOKENISED = re.compile(r"\w (?:n't|'(?:s|m|d|re|ve|ll))\b|\w [,.?!](?: |$)")


def unknown_words(source: Sequence[str], output: Sequence[str], is_common: Callable[[str], bool]) -> list[str]:
    """Returns the output's words that are in no dictionary, and are no form of one of the source's.

    >>> unknown_words(["we", "book", "it"], ["we", "rebook", "flurb"], is_common=lambda word: False)
    ['flurb']
    """
    from lemminflect import getAllLemmas  # Its imports are slow.

    source_words = _plain_words(source)
    source_stems = set(map(stem, source_words))
    unknown = []
    for word in dict.fromkeys(output):
        is_new = word.isascii() and word.isalpha() and stem(word) not in source_stems
        is_unknown = is_new and not _is_derived(word, source_words) and not is_common(word) and not getAllLemmas(word)
        if is_unknown or (_DEBRIS.search(word) and word not in source):
            unknown.append(word)
    return unknown


def garbled_words(source: Sequence[str], output: Sequence[str], is_common: Callable[[str], bool]) -> list[str]:
    """Returns those `unknown_words` that begin or end as one of the source's does.

    Those are made of its pieces. A judge that reads meanings can weigh any other, which may be a name or a rare word.

    >>> garbled_words("sumo began in japan".split(), "japanumo began in nippon".split(), is_common=lambda word: False)
    ['japanumo']
    """
    long_words = [word for word in _plain_words(source) if len(word) >= _SHARED_LETTERS]
    beginnings = tuple(word[:_SHARED_LETTERS] for word in long_words)
    endings = tuple(word[-_SHARED_LETTERS:] for word in long_words)
    unknown = unknown_words(source, output, is_common)
    return [word for word in unknown if word.startswith(beginnings) or word.endswith(endings) or _DEBRIS.search(word)]


def _plain_words(tokens: Sequence[str]) -> list[str]:
    return [word for token in tokens for word in re.findall(r"[a-z]+", token)]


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


def dangling_word(source: str, output: str) -> str:
    """Returns the output's last word if no sentence can end in it, unless the source does too. Otherwise "".

    >>> dangling_word("We left because it was late.", "It was late, we left because.")
    'because'
    """
    ending = _DANGLING.search(output)
    return ending[1] if ending and not _DANGLING.search(source) else ""
