"""Notices offsets and tags in a column that the user has not named, so that they are not left stale in silence."""

import itertools
from collections.abc import Sequence
from typing import Any

from sgcp_jax.augmentation.annotations.annotated import read_text
from sgcp_jax.augmentation.annotations.cells import is_list, read_cell, whole_number
from sgcp_jax.augmentation.annotations.offsets import Offsets, find_offsets
from sgcp_jax.augmentation.annotations.spans import is_on_word_edges
from sgcp_jax.augmentation.annotations.tags import read_label, read_tags, tag_name
from sgcp_jax.errors import InputError

_FEWEST_TAGS = 3  # Any shorter list could match the tokens by chance.
_MOST_TRIED = 200  # Of a cell's spans and values.
_PARTS_OF_SPEECH = frozenset(["NOUN", "VERB", "PROPN", "PRON", "NN", "NNS", "NNP", "PRP", "VB", "VBD", "VBZ"])


def suspected_option(value: Any, text_value: Any) -> str | None:
    """Returns "--spans-column" if a cell looks like offsets into the text, or "--tags-column" if like its tags.

    Offsets into another text, such as an answer's beside a question, give None. So does a number alone, but not an
    object such as `{"answer_start": 32}`: to have a column of plain numbers looked at, pass it under its name.

    >>> [suspected_option(value, "Fly to Faro") for value in ([[7, 11, "LOC"]], "O O B-LOC", "travel")]
    ['--spans-column', '--tags-column', None]
    """
    if not (isinstance(value, str | dict) or is_list(value)):
        return None
    try:
        text = read_text(text_value).value
        is_token_list = is_list(text) and len(text) > 1
        spaced = " ".join(text) if is_list(text) else text
        words = list(text) if is_token_list else spaced.split()
        if _are_tags(read_tags(value).value, words, is_token_list):
            return "--tags-column"
        found = itertools.islice(find_offsets({"cell": read_cell(value).value}), _MOST_TRIED)
        tokens = words if is_token_list else []
        if any(isinstance(item, Offsets) and _point_into(item, spaced, tokens) for item in found):
            return "--spans-column"
    except InputError:
        pass
    return None


def _are_tags(tags: Any, words: Sequence[str], is_token_list: bool) -> bool:
    if not is_list(tags) or len(tags) < 2 or any(is_list(tag) or isinstance(tag, dict) for tag in tags):
        return False
    is_one_each = len(tags) == len(words)
    # Tags of this shape give themselves away, even if they were made for other tokens than those between spaces.
    is_about_one_each = len(words) <= len(tags) <= 2 * len(words)
    if not is_about_one_each:
        return False
    names = [tag_name(tag) for tag in tags]
    if all(name == "O" or read_label(name).position for name in names):
        return is_one_each or any(len(name) > 1 for name in names)
    if not is_one_each or len(tags) < _FEWEST_TAGS or names == list(words):
        return False
    if all(whole_number(name) is not None for name in names):
        return is_token_list or "0" in names
    is_grammar = not _PARTS_OF_SPEECH.isdisjoint(names) and all(name == name.upper() for name in names)
    return is_grammar or names.count("O") >= (1 if is_token_list else 2)


def _point_into(offsets: Offsets, text: str, tokens: Sequence[str]) -> bool:
    start = offsets.start
    if start < 0:
        return False
    if offsets.stored_text is not None:
        stored = offsets.stored_text.strip().lower()
        # Offsets that count from 1, or that count an emoji twice, are a little out.
        is_near = stored in text[max(start - 2, 0) : start + len(stored) + 2].lower()
        return bool(stored) and (is_near or " ".join(tokens[start:]).lower().startswith(stored))
    if offsets.end is None:
        return start > 0 and text[start - 1 : start].isspace()
    if is_on_word_edges(start, offsets.end, text):
        return True
    is_labelled = bool(offsets.strings) or offsets.unit is not None
    counts_tokens = start <= offsets.end <= len(tokens or (text.split() if offsets.unit == "token" else ()))
    return is_labelled and (counts_tokens or is_on_word_edges(start, offsets.end + 1, text))
