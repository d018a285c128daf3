"""BLEU-4 of lower-cased text split on spaces, from 0 to 100, by sacrebleu."""

import functools
from collections.abc import Sequence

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


def sentence_bleu(output: str, references: Sequence[str]) -> float:
    """Returns one sentence's score, unsmoothed as NLTK's is: if it shares no 4-gram with a reference, it scores 0.

    >>> round(sentence_bleu("the cat sat on a mat", ["the cat sat on the mat"]), 1)
    53.7
    """
    return corpus_bleu(bleu_counts(output, references), "none")
