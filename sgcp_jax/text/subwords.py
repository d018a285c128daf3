"""Byte-pair encoding, by SentencePiece."""

import functools
import io
import itertools
from collections.abc import Iterable, Sequence

import sentencepiece

from sgcp_jax.text.placeholders import is_placeholder

START = 0
END = 1  # It is also the padding, as in the authors' code.
UNKNOWN = 2

_WORD_START = "▁"
_STAND_IN = "\ue000"  # A private-use character that takes the place of a literal "▁" in users' text.


class Subwords:
    """Splits words into lower-cased pieces. Characters that it never saw form pieces outside `pieces`."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized)
        self.pieces: Sequence[str] = self._processor.id_to_piece(list(range(len(self._processor))))
        self.split = functools.lru_cache(maxsize=200_000)(self._split)

    @property
    def word_starts(self) -> bytes:
        """Holds a byte for each piece, which is 1 if the piece starts a word and 0 if not."""
        return bytes(piece.startswith(_WORD_START) for piece in self.pieces)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]], size: int) -> "Subwords":
        """Learns at most `size` pieces from tokenised sentences."""
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(_normalise(" ".join(words)) for words in sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=0.9999,
            normalization_rule_name="identity",
            split_by_unicode_script=False,  # Lets "n't" be one piece.
            split_by_number=False,
            bos_id=START,
            eos_id=END,
            unk_id=UNKNOWN,
            num_threads=1,  # The number is written into the model, which should not vary with the machine.
            minloglevel=2,
        )
        return cls(model.getvalue())

    def limited(self, size: int) -> "Subwords":
        """Keeps the earliest merges, which gives the vocabulary that learning `size` pieces would have.

        Single characters are always kept, so the result can be larger than a very small `size`.
        """
        from sentencepiece import sentencepiece_model_pb2  # Only training needs protobuf.

        model = sentencepiece_model_pb2.ModelProto.FromString(self.serialized)  # type: ignore[attr-defined]
        merges = [index for index, piece in enumerate(self.pieces) if index > UNKNOWN and len(piece) > 1]
        surplus = max(0, len(self.pieces) - size)
        for index in itertools.islice(reversed(merges), surplus):
            del model.pieces[index]
        return Subwords(model.SerializeToString())

    def _split(self, word: str) -> tuple[str, ...]:
        if is_placeholder(word):
            return (_WORD_START + word,)
        pieces = self._processor.encode(_normalise(word), out_type=str)
        return tuple(pieces) if pieces else (_WORD_START,)


def piece_ids(pieces: Sequence[str]) -> dict[str, int]:
    """Returns the id of each of a vocabulary's pieces. Text that spells a special token, such as "</s>", has none."""
    return {piece: index for index, piece in enumerate(pieces) if index > UNKNOWN}


def join_pieces(pieces: Sequence[str]) -> list[tuple[int, str]]:
    """Returns the words that `pieces` spell, each after the index of its first piece.

    >>> join_pieces(["▁le", "aking", "▁tap"])
    [(0, 'leaking'), (2, 'tap')]
    """
    starts = []
    for index, piece in enumerate(pieces):
        # A placeholder's piece is the mark of a word's start and the placeholder itself. Nothing may extend it.
        if index == 0 or piece.startswith(_WORD_START) or is_placeholder(pieces[index - 1][1:]):
            starts.append(index)

    words = []
    for start, end in itertools.pairwise([*starts, len(pieces)]):
        word = "".join(pieces[start:end]).replace(_WORD_START, "")
        if word:
            words.append((start, word.replace(_STAND_IN, _WORD_START)))
    return words


def _normalise(text: str) -> str:
    # A stray byte in a command line arrives as half of a surrogate pair, which SentencePiece refuses.
    return text.lower().replace(_WORD_START, _STAND_IN).encode("utf-8", "replace").decode()
