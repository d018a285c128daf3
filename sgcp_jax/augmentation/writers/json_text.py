"""Edits the text of JSON, so that all else in it keeps every digit, escape and space."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from sgcp_jax.augmentation.rows import Columns, Family, NewRow
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.text.formats.json_tables import Item, array_items

_PUNCTUATION = re.compile(r"\s*[{:,]\s*")
_DECODER = json.JSONDecoder()


def edited_object(text: str, keys: Sequence[str], new_row: NewRow) -> str:
    """Returns the object in `text` with the new row's values. `keys` has the key of each column.

    >>> edited_object('{"text": "a b", "price": 1.10}', ["text", "price"], NewRow({0: "b a"}, {"paraphrase_of": 7}))
    '{"text": "b a", "price": 1.10, "paraphrase_of": 7}'
    """
    items = list(_keys_and_values(text))
    changed = {keys[column]: value for column, value in new_row.changed.items()}
    parts = []
    copied_until = 0
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key.value in changed:
            parts += [text[copied_until : value.start], json.dumps(changed[key.value], ensure_ascii=text.isascii())]
            copied_until = value.end
    parts.append(text[copied_until : items[-1].end])

    indent = text[text.index("{") + 1 : items[0].start]
    is_indented = "\n" in indent
    for name, added in new_row.added.items():
        parts.append(f",{indent if is_indented else ' '}{json.dumps(name)}: {json.dumps(added)}")
    return "".join(parts) + (text[items[-1].end :] if is_indented else "}")


def copy_array(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a JSON array as its file has it, with each new object after its source and laid out like it."""
    assert sheet.lines is not None
    text = "".join(sheet.lines.verbatim())
    copied_until = 0
    for item, family in zip(array_items(text), families, strict=True):
        before = text[copied_until : item.start]
        space = before[len(before.rstrip()) :] or " "
        source = text[item.start : item.end]
        new_objects = [f",{space}{edited_object(source, sheet.table.columns, new_row)}" for new_row in family.new_rows]
        file.write("".join([before, source, *new_objects]).encode("utf-8", "replace"))
        copied_until = item.end
    file.write(text[copied_until:].encode())


def _keys_and_values(text: str) -> Iterator[Item]:
    """Yields the first key, its value, the second key, and so on."""
    end = 0
    while punctuation := _PUNCTUATION.match(text, end):
        value, end = _DECODER.raw_decode(text, punctuation.end())
        yield Item(value, punctuation.end(), end)
