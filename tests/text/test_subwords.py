import random

from sgcp_jax.text.subwords import Subwords, join_pieces
from tests.conftest import AWKWARD

RNG = random.Random(0)
CORPUS = [["".join(RNG.choices("abcdefgh'", k=RNG.randint(1, 6))) for _ in range(8)] for _ in range(300)]


def test_a_limited_vocabulary_is_the_one_learnt_at_that_size():
    limited = Subwords.learn(CORPUS, 500).limited(100)
    learnt = Subwords.learn(CORPUS, 100)
    assert len(limited.pieces) == 100
    assert limited.pieces == learnt.pieces
    assert all(limited.split(word) == learnt.split(word) for word in CORPUS[0] + CORPUS[1])


def test_any_word_can_be_put_together_again():
    subwords = Subwords.learn(CORPUS, 100)
    words = [*" ".join(AWKWARD).split(), "<unk>", "<s>", "a▁b", "▁"]
    pieces = [piece for word in words for piece in subwords.split(word)]
    assert [word for _, word in join_pieces(pieces)] == [word.lower() for word in words]
