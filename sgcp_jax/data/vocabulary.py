"""Chooses the subwords of a training run."""

from collections.abc import Sequence

from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.text.subwords import Subwords

_LEAST_LEARNT_PIECES = 2000  # SentencePiece refuses a size that has no room for every character.


def subwords_for(corpora: Sequence[PreparedData | DemoCorpus], size: int) -> Subwords:
    """Returns about `size` pieces. For several corpora they are learnt anew, since each knows only its own words."""
    if len(corpora) == 1:
        return corpora[0].subwords.limited(size)

    def learn() -> bytes:
        pairs = (pair for corpus in corpora for pair in corpus.pairs("train"))
        texts = dict.fromkeys(sentence.text for pair in pairs for sentence in (pair.source, pair.target))
        return Subwords.learn(map(str.split, texts), max(size, _LEAST_LEARNT_PIECES)).limited(size).serialized

    return Subwords(remembered("vocabularies", ("subwords", [corpus.fingerprint for corpus in corpora], size), learn))
