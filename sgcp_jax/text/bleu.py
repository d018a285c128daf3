"""BLEU-4 of lower-cased text split on spaces, from 0 to 100, by sacrebleu."""

import functools
from collections.abc import Sequence, Set
from typing import Any, cast

from sacrebleu import BLEU

_ORDERS = 4
_SENTENCE = BLEU(lowercase=True, tokenize="none", smooth_method="none", force=True)


def bleu_counts(output: str, references: Sequence[str]) -> tuple[int, ...]:
    """Returns the two lengths, then the matched and the total n-grams of each order.

    Their sums over a corpus give its score.

    >>> bleu_counts("a b c d", ["a b c e f"])
    (4, 5, 3, 2, 1, 0, 4, 3, 2, 1)
    """
    return _counts(output, tuple(references))


@functools.lru_cache(maxsize=1 << 16)  # Four metrics are made of the same counts.
def _counts(output: str, references: tuple[str, ...]) -> tuple[int, ...]:
    score = _SENTENCE.corpus_score([output], [[reference] for reference in references])
    return (score.sys_len, score.ref_len, *score.counts, *score.totals)


def corpus_bleu(counts: Sequence[float], smoothing: str = "exp") -> float:
    """Returns the score for summed `bleu_counts`.

    The default smoothing, sacrebleu's, matters only if some order has no match.
    """
    length, reference_length, *ngrams = map(round, counts)
    matched = ngrams[:_ORDERS]
    total = ngrams[_ORDERS:]
    return BLEU.compute_bleu(matched, total, length, reference_length, smoothing).score


def sacrebleu_signature(reference_counts: Set[int], smoothing: str) -> str:
    """Returns sacrebleu's own signature of these scores, given the numbers of references that the rows have.

    >>> sacrebleu_signature({1, 2}, "exp").partition("|version")[0]
    'nrefs:var|case:lc|eff:no|tok:none|smooth:exp'
    """
    # It counts the references of a corpus that it is given. None is a reference that a row lacks.
    streams = [["" if place < count else None for count in reference_counts] for place in range(max(reference_counts))]
    bleu = BLEU(lowercase=True, tokenize="none", smooth_method=smoothing, references=cast(Any, streams))
    return str(bleu.get_signature())


def sentence_bleu(output: str, references: Sequence[str]) -> float:
    """Returns one sentence's score, unsmoothed as NLTK's is: if it shares no 4-gram with a reference, it scores 0.

    >>> round(sentence_bleu("the cat sat on a mat", ["the cat sat on the mat"]), 1)
    53.7
    """
    return corpus_bleu(bleu_counts(output, references), "none")
