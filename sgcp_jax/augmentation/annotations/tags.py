"""Reads a row's tags, one for each token, and gives them to the tokens of a paraphrase."""

import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sgcp_jax.augmentation.annotations.cells import Cell, is_list, is_missing, list_like, read_cell, whole_number
from sgcp_jax.errors import InputError

_PREFIXED = re.compile(r"(?P<position>[BIESLUMbi])[-_](?P<kind>.+)")
_SUFFIXED = re.compile(r"(?P<kind>.+)-(?P<position>[BIESLUM])")
_BARE = re.compile(r"(?P<position>[BIESLU])(?P<kind>)")
IGNORED = "-100"  # The tag that PyTorch's losses pass over.
_GRAMMAR_COLUMN = re.compile(r"(?<![a-z])(?:[ux]?pos|chunks?|deps?|deprels?|lemmas?)(?:tags?)?(?![a-z])", re.IGNORECASE)
_SUBWORD = re.compile(r"\[CLS\]|\[SEP\]|</?s>|##\w+|[▁Ġ]\w+")


class Label(NamedTuple):
    """The parts of a tag such as B-PER. A tag that has no such parts is all `kind`."""

    position: str
    kind: str


class Tags:
    """One column's tags. `entities` has the places of the tokens that must stay together, and keep their tags.

    `outside` is the column's tag for words in no entity, or None if it has none.

    >>> tags = Tags("tags", "B-PER O O", ["Ana", "left", "."], outside="O")
    >>> tags.entities, tags.moved([range(2, 3)], 4)
    ([range(0, 1)], 'O O B-PER O')
    """

    def __init__(self, column: str, cell: Any, words: Sequence[str], outside: str | None) -> None:
        self._cell = read_tags(cell)
        if not is_list(self._cell.value) or any(is_list(tag) or isinstance(tag, dict) for tag in self._cell.value):
            raise InputError(f"{column!r} holds no list of tags. Give one string or integer for each token.")
        self._tags = list(self._cell.value)
        if len(self._tags) != len(words):
            raise InputError(
                f"{column!r} has {len(self._tags)} tags for {len(words)} tokens. "
                "Give one tag for each token, and the text as a list of tokens or with spaces between them."
            )
        self._names = [tag_name(tag) for tag in self._tags]
        self._are_numbers = all(whole_number(name) is not None for name in self._names)
        if IGNORED in self._names and any(map(_SUBWORD.fullmatch, words)):
            raise InputError(f"{column!r} tags a model's subwords. Augment the words, and cut them up afterwards.")

        if outside is None or _GRAMMAR_COLUMN.search(column):
            raise InputError(
                f"{column!r} seems to label every word, as parts of speech do, so the tags of new words cannot be "
                "known. Take the column out and tag the new rows afterwards, or give O or 0 to words outside entities."
            )
        self._outside = outside
        self.entities = self._entities(self._names)

    def moved(self, new_places: Sequence[range], count: int) -> Any:
        """Returns the cell for `count` tokens, among which the entities have new places.

        It returns None if two entities have become neighbours, and the tags cannot show where one ends.
        """
        tags = [self._outside_tag()] * count
        for old, new in zip(self.entities, new_places, strict=True):
            tags[new.start : new.stop] = self._tags[old.start : old.stop]

        in_order = sorted(new_places, key=lambda places: places.start)
        if self._is_iob1():
            for places in in_order:
                tags[places.start] = _in_iob1(tags[places.start], tags[places.start - 1] if places.start else "O")
        if not self._are_told_apart(in_order, [tag_name(tag) for tag in tags]):
            return None
        return self._cell.write(list_like(self._cell.value, tags))

    def _outside_tag(self) -> Any:
        """Returns the outside tag in the type that this row's tags have."""
        if self._outside in self._names:
            return self._tags[self._names.index(self._outside)]
        number = whole_number(self._outside)
        return type(self._tags[0])(number) if self._tags and self._are_numbers and number is not None else self._outside

    def _entities(self, names: Sequence[str]) -> list[range]:
        """Integers do not say where an entity begins, so those that touch count as one."""
        entities: list[range] = []
        for index, name in enumerate(names):
            if name == self._outside:
                continue
            is_after_an_entity = bool(entities) and entities[-1].stop == index
            if is_after_an_entity and (self._are_numbers or _continues(names[index - 1], name)):
                entities[-1] = range(entities[-1].start, index + 1)
            else:
                entities.append(range(index, index + 1))
        return entities

    def _is_iob1(self) -> bool:
        """In IOB1 an entity begins with B only straight after another of its kind."""
        labels = [read_label(name) for name in ["O", *self._names]]
        beginnings = [(before, label) for before, label in itertools.pairwise(labels) if label.position == "B"]
        has_only_b_and_i = all(label.position in ("B", "I", "") for label in labels)
        follow_their_kind = all(before.position and before.kind == label.kind for before, label in beginnings)
        return bool(beginnings) and has_only_b_and_i and follow_their_kind

    def _are_told_apart(self, entities: list[range], names: Sequence[str]) -> bool:
        if not self._are_numbers:
            return self._entities(names) == entities
        neighbours = [(left, right) for left, right in itertools.pairwise(entities) if left.stop == right.start]
        return not any(names[right.start] in (*names[left.start : left.stop], IGNORED) for left, right in neighbours)


def read_tags(cell: Any) -> Cell:
    """Reads a cell as `read_cell` does, and also a string of tags that are parted by spaces or commas.

    >>> cell = read_tags("O, B-LOC")
    >>> cell.value, cell.write(["B-LOC", "O", "O"])
    (['O', 'B-LOC'], 'B-LOC, O, O')
    """
    decoded = read_cell(cell)
    if not isinstance(decoded.value, str):
        return decoded
    text = cell.strip()
    opening, closing = ("[", "]") if text.startswith("[") and text.endswith("]") else ("", "")
    text = text.removeprefix(opening).removesuffix(closing).strip()
    # A comma between spaces is itself a tag.
    gap = re.search(r"(?<=\S), *", text) or re.search(r"\s+", text)
    separator = gap.group() if gap else " "
    tags = [tag.strip() for tag in text.split("," if "," in separator else None)]
    return Cell(tags, lambda new_tags: opening + separator.join(new_tags) + closing)


def tag_name(tag: Any) -> str:
    """Returns a tag as a string, which is the same for 1, 1.0, "1" and True.

    >>> tag_name(1.0), tag_name(None)
    ('1', '')
    """
    number = int(tag) if isinstance(tag, bool | np.bool_) else whole_number(tag)
    if number is not None:
        return str(number)
    return "" if is_missing(tag) else str(tag).strip()


def read_label(name: str) -> Label:
    """Takes a tag apart.

    >>> read_label("B-PER"), read_label("PER")
    (Label(position='B', kind='PER'), Label(position='', kind='PER'))
    """
    match = _parts(name)
    return Label(match["position"].upper(), match["kind"]) if match else Label("", name)


def _parts(name: str) -> re.Match[str] | None:
    return _PREFIXED.fullmatch(name) or _SUFFIXED.fullmatch(name) or _BARE.fullmatch(name)


def _continues(previous_name: str, name: str) -> bool:
    previous = read_label(previous_name)
    label = read_label(name)
    is_open = previous.position not in ("E", "L", "S", "U")
    # Some schemes name the kind only in an entity's first tag.
    return is_open and label.position not in ("B", "S", "U") and label.kind in (previous.kind, "")


def _in_iob1(tag: str, previous_tag: Any) -> str:
    """Returns the first tag of an entity as IOB1 has it after `previous_tag`."""
    match = _parts(tag)
    if match is None:
        return tag
    previous = read_label(tag_name(previous_tag))
    position = "B" if previous.position and previous.kind == match["kind"] else "I"
    if match["position"].islower():
        position = position.lower()
    return tag[: match.start("position")] + position + tag[match.end("position") :]
