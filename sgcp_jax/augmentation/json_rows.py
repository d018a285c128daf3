"""Edits the text of a JSON object, so that its other values keep every digit and escape."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sgcp_jax.text.files import BYTE_ORDER_MARK

_PUNCTUATION = re.compile(r"[\s\ufeff]*[{:,][\s\ufeff]*")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    value: Any
    start: int
    end: int


def with_paraphrase(line: str, key: str, paraphrase: str, mark: str, row_number: int) -> str:
    """Returns the object on `line` with the paraphrase under `key`, and the row's number under the new key `mark`.

    A sentence that was given as a list of its tokens is replaced by another such list.

    >>> with_paraphrase('{"text": "a b", "price": 1.10}', "text", "b a", "paraphrase_of", 7)
    '{"text": "b a", "price": 1.10, "paraphrase_of": 7}'
    """
    spans = list(_keys_and_values(line))
    values = {name.value: value for name, value in zip(spans[::2], spans[1::2], strict=True)}
    sentence = values[key]
    replacement = json.dumps(_shaped_like(sentence.value, paraphrase), ensure_ascii=line.isascii())
    before = line[: sentence.start].removeprefix(BYTE_ORDER_MARK)
    after = line[sentence.end : spans[-1].end]
    return f'{before}{replacement}{after}, "{mark}": {row_number}}}'


def _keys_and_values(line: str) -> Iterator[_Span]:
    """Yields the first key, its value, the second key, and so on."""
    end = 0
    while punctuation := _PUNCTUATION.match(line, end):
        value, end = _DECODER.raw_decode(line, punctuation.end())
        yield _Span(value, punctuation.end(), end)


def _shaped_like(original: Any, text: str) -> str | list[str]:
    if not isinstance(original, list):
        return text
    return text.split() if len(original) > 1 else [text]
