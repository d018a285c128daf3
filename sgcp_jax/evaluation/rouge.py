"""ROUGE, as the SGCP paper's figures define it."""

import functools
import re
from collections import Counter
from typing import Any


def rouge1(candidate: str, reference: str) -> float:
    """Unigram F1, from 0 to 1, on lower-cased runs of letters and digits, stemmed above three characters."""
    ours, theirs = _unigrams(candidate), _unigrams(reference)
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def _unigrams(text: str) -> Counter[str]:
    return Counter(_stemmer().stem(word) if len(word) > 3 else word for word in re.findall(r"[^\W_]+", text.lower()))


@functools.cache
def _stemmer() -> Any:
    from nltk.stem.porter import PorterStemmer  # Takes seconds, and SGCP-F never needs it.

    return PorterStemmer()
