"""All that defines a classifier but its weights, how that is stored, and how it turns text into tokens."""

import dataclasses
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from sgcp_jax.errors import InputError
from sgcp_jax.nn.bert import BertConfig, Tokens
from sgcp_jax.runtime.model_folder import Description
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer

_KIND = "classifier"
_TOKENIZER = "tokenizer.json"
_SPLIT_OFF = re.compile(r" (?=(?:n't|'s|'m|'d|'re|'ve|'ll)\b)")
# The Treebank splits these too.
_TWO_WORDS = re.compile(r"\b(?:can not|gon na|wan na|got ta|gim me|lem me)\b")
_WORD = re.compile(r"\w+(?:'\w+)*|[^\w\s'\"`“”]")


def normal_form(sentence: str) -> str:
    """The same for a sentence as typed, tokenised or lower-cased, so that its spelling says nothing of its label."""
    plain = unicodedata.normalize("NFC", unescape(sentence)).lower().replace("’", "'").replace("‘", "'")
    joined = _TWO_WORDS.sub(lambda match: match[0].replace(" ", ""), _SPLIT_OFF.sub("", " ".join(plain.split())))
    return " ".join(_WORD.findall(joined))


class ClassifierSpec:
    def __init__(self, config: BertConfig, tokenizer: bytes, max_length: int, classes: int = 2) -> None:
        self.classes = classes
        self.config, self._serialized, self._max_length = config, tokenizer, min(max_length, config.positions)
        try:
            self._tokenizer = PretrainedTokenizer(tokenizer, self._max_length)
        except Exception as error:  # The library raises no narrower type.
            raise InputError(f"the model's {_TOKENIZER} is damaged ({error!s:.200}). Copy it again.") from None

    def describe(self) -> Description:
        settings = {"config": dataclasses.asdict(self.config), "max_length": self._max_length, "classes": self.classes}
        return Description(_KIND, settings, {_TOKENIZER: self._serialized})

    @classmethod
    def described_by(cls, description: Description, location: object) -> "ClassifierSpec":
        with description.of_kind(_KIND, "a classifier", location) as settings:
            config, tokenizer = BertConfig(**settings["config"]), description.files[_TOKENIZER]
            return cls(config, tokenizer, settings["max_length"], settings.get("classes", 2))

    def encode(self, *texts: str) -> list[np.ndarray]:
        """The ids and segments of one or two normal forms. Past the greatest length, the longer one is cut."""
        ids, segments = (np.array(part, np.int32) for part in self._tokenizer.encode(*texts))
        return [ids, np.minimum(segments, self.config.segments - 1)]


def padded(encoded: Sequence[Sequence[np.ndarray]], size: int) -> Tokens:
    ids, segments = np.zeros((2, len(encoded), size), np.int32)
    length = np.array([len(parts[0]) for parts in encoded], np.int32)
    for index, array in enumerate((ids, segments)):
        array[np.arange(size) < length[:, None]] = np.concatenate([parts[index] for parts in encoded])
    return Tokens(ids, segments, length)
