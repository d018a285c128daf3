"""A pretrained model's tokenizer, on either side of the `tokenizers` library's version 1.0.

`transformers`, and so amrlib, can only be installed beside the earlier interface.
"""

from typing import Any

import tokenizers


class PretrainedTokenizer:
    """From a `tokenizer.json`. Text that spells a special token stays text, and nothing is padded."""

    def __init__(self, serialized: bytes, max_length: int | None = None) -> None:
        tokenizer: Any = tokenizers.Tokenizer.from_str(serialized.decode())
        self._options: dict[str, Any] = {}
        if hasattr(tokenizer, "compile"):
            cut = tokenizers.Truncation(max_length) if max_length else None
            tokenizer = tokenizer.compile()
            self._options = {"encode_special_tokens": True, "padding": None, "truncation": cut}
        else:
            tokenizer.encode_special_tokens = True
            tokenizer.no_padding()
            tokenizer.enable_truncation(max_length) if max_length else tokenizer.no_truncation()
        self._tokenizer = tokenizer

    def encode(self, *texts: str, marked: bool = True) -> tuple[list[int], list[int]]:
        """The ids and segments of one text or two. `marked` adds the model's tokens for their start and end."""
        arguments = [texts] if texts[1:] and self._options else texts
        found = self._tokenizer.encode(*arguments, add_special_tokens=marked, **self._options)
        return found.ids, found.type_ids
