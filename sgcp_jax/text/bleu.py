"""BLEU-4 of lower-cased text split on spaces, from 0 to 100, by sacrebleu."""

import functools
from collections.abc import Sequence

from sacrebleu import BLEU

_SENTENCE = BLEU(lowercase=True, tokenize="none", smooth_method="none", force=True)


def bleu_counts(output: str, references: Sequence[str]) -> tuple[int, ...]:
    """The two lengths, and the matched and total n-grams. Their sums over a corpus give its score."""
    return _counts(output, tuple(references))


@functools.lru_cache(maxsize=1 << 16)  # Four metrics are made of the same counts.
def _counts(output: str, references: tuple[str, ...]) -> tuple[int, ...]:
    score = _SENTENCE.corpus_score([output], [[reference] for reference in references])
    return (score.sys_len, score.ref_len, *score.counts, *score.totals)


def corpus_bleu(counts: Sequence[float], smoothing: str = "exp") -> float:
    """From summed `bleu_counts`. The default smoothing, sacrebleu's, matters only if some order has no match."""
    length, reference_length, *ngrams = map(round, counts)
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], length, reference_length, smoothing).score


def sentence_bleu(output: str, references: Sequence[str]) -> float:
    """Unsmoothed, as NLTK's: a sentence that shares no 4-gram with a reference scores 0."""
    return corpus_bleu(bleu_counts(output, references), "none")
