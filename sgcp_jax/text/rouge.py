"""ROUGE as the SGCP paper's figures define it: F1, from 0 to 1, on lower-cased runs of letters and digits."""

import functools
import unicodedata
from collections import Counter
from typing import Any

import regex
from rapidfuzz.distance import LCSseq

PUBLISHED_POWER = 1 / 1.2  # The authors' tool applies the weight of ROUGE-W to ROUGE-L too.
_LONGEST_UNSTEMMED = 3
# Many scripts write vowels as combining marks, and put joiners within a word. For `re`, either would end the word.
_WORD = regex.compile(r"[\p{Letter}\p{Number}][\p{Letter}\p{Number}\p{Mark}\p{Join_Control}]*")


def rouge_n(candidate: str, reference: str, order: int) -> float:
    """Returns the F1 of the n-grams of length `order` that the two texts share.

    >>> rouge_n("a b c d", "b c a", order=2)
    0.4
    """
    candidate_ngrams = _ngrams(_stems(candidate), order)
    reference_ngrams = _ngrams(_stems(reference), order)
    shared = (candidate_ngrams & reference_ngrams).total()
    return 2 * shared / max(1, candidate_ngrams.total() + reference_ngrams.total())


def rouge_l(candidate: str, reference: str, power: float = 1.0) -> float:
    """Returns the F1 of the longest common subsequence, with precision and recall raised to `power`.

    >>> rouge_l("a x b y c", "a b c")
    0.75
    """
    candidate_stems = _stems(candidate)
    reference_stems = _stems(reference)
    common = LCSseq.similarity(candidate_stems, reference_stems)
    return 2 * common**power / max(1, len(candidate_stems) ** power + len(reference_stems) ** power)


def _ngrams(words: list[str], order: int) -> Counter[tuple[str, ...]]:
    shifted = [words[start:] for start in range(order)]
    return Counter(zip(*shifted, strict=False))


def _stems(text: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", text.lower()))
    return [_stem(word) if len(word) > _LONGEST_UNSTEMMED else word for word in words]


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return _stemmer().stem(word)


@functools.cache
def _stemmer() -> Any:
    from nltk.stem.porter import PorterStemmer  # Takes seconds, and SGCP-F never needs it.

    return PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
