"""A pretrained model's tokenizer, on either side of the `tokenizers` library's version 1.0.

`transformers`, and so amrlib, can only be installed beside the earlier interface.
"""

from collections.abc import Sequence
from typing import Any

import tokenizers

from sgcp_jax.errors import InputError


class PretrainedTokenizer:
    """The tokenizer that a `tokenizer.json` describes.

    Text that spells a special token stays text, and nothing is padded.
    """

    def __init__(self, serialized: bytes, max_length: int | None = None) -> None:
        try:
            tokenizer: Any = tokenizers.Tokenizer.from_str(serialized.decode())
        except Exception as error:  # The library raises no narrower type.
            raise InputError(f"the model's tokenizer.json is damaged ({error!s:.200}). Copy it again.") from None
        self._options: dict[str, Any] = {}
        if hasattr(tokenizer, "compile"):
            truncation = tokenizers.Truncation(max_length) if max_length else None
            tokenizer = tokenizer.compile()
            self._options = {"encode_special_tokens": True, "padding": None, "truncation": truncation}
        else:
            tokenizer.encode_special_tokens = True
            tokenizer.no_padding()
            if max_length:
                tokenizer.enable_truncation(max_length)
            else:
                tokenizer.no_truncation()
        self._tokenizer = tokenizer

    def encode(self, *texts: str, marked: bool = True) -> tuple[list[int], list[int]]:
        """Returns the ids and the segments of one text or of a pair.

        With `marked`, the model's tokens for their start and end are added.
        """
        if len(texts) > 1 and self._options:  # From version 1.0 on, a pair is one argument.
            encoding = self._tokenizer.encode(texts, add_special_tokens=marked, **self._options)
        else:
            encoding = self._tokenizer.encode(*texts, add_special_tokens=marked, **self._options)
        return encoding.ids, encoding.type_ids

    def decode(self, ids: Sequence[int]) -> str:
        """Returns the text that some ids spell, without any special tokens."""
        return self._tokenizer.decode(list(ids), skip_special_tokens=True)
