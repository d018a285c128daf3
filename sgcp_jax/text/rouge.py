"""ROUGE as the SGCP paper's figures define it: F1, from 0 to 1, on lower-cased runs of letters and digits."""

import functools
import re
from collections import Counter
from typing import Any

from rapidfuzz.distance import LCSseq

PUBLISHED_POWER = 1 / 1.2  # The authors' tool applies the weight of ROUGE-W to ROUGE-L too.


def rouge_n(candidate: str, reference: str, order: int) -> float:
    ours, theirs = (
        Counter(zip(*(words[start:] for start in range(order)), strict=False))
        for words in (_stems(candidate), _stems(reference))
    )
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def rouge_l(candidate: str, reference: str, power: float = 1.0) -> float:
    """By the longest common subsequence. Precision and recall are raised to `power`."""
    ours, theirs = _stems(candidate), _stems(reference)
    common = LCSseq.similarity(ours, theirs)
    return 2 * common**power / max(1, len(ours) ** power + len(theirs) ** power)


def _stems(text: str) -> list[str]:
    return [_stem(word) if len(word) > 3 else word for word in re.findall(r"[^\W_]+", text.lower())]


@functools.lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return _stemmer().stem(word)


@functools.cache
def _stemmer() -> Any:
    from nltk.stem.porter import PorterStemmer  # Takes seconds, and SGCP-F never needs it.

    return PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
