"""Finds the tag that a column gives to the words which are in no entity."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sgcp_jax.augmentation.annotations.cells import is_list, whole_number
from sgcp_jax.augmentation.annotations.tags import IGNORED, read_label, read_tags, tag_name

_USUAL_NAMES = ("O", "o", "_", "-", "", "OTHER", "Other", "other", "NONE", "None", "none")
_SMALL_WORD = re.compile(r"the|an?|to|of|in|on|at|for|from|with|by|is|are|was|i|me|my|you|it|what|how", re.IGNORECASE)
_LEAST_SHARE = 0.1  # Of the words. A tag of fewer is a part of speech, such as that of stops or of articles.
_LONGEST_NAME = 3  # So few tokens may well be one entity.
_FEW_TAGS = 3  # Outside, and one entity's beginning and inside.


class TagTally:
    """Give it a column's rows with `note`, and then ask for the `outside` tag.

    >>> tally = TagTally()
    >>> tally.note(["Google", "acquired", "YouTube", "."], [0, 4, 0, 4])
    >>> tally.outside()
    '4'
    """

    def __init__(self) -> None:
        self._all: Counter[str] = Counter()
        self._of_stops: Counter[str] = Counter()
        self._of_small_words: Counter[str] = Counter()
        self._of_other_words: Counter[str] = Counter()
        self._of_likely_outsiders: Counter[str] = Counter()

    def note(self, words: Sequence[str], cell: Any) -> None:
        """Counts a row's tags, unless the cell does not have one for each word."""
        tags = read_tags(cell).value
        if not is_list(tags) or len(tags) != len(words):
            return
        names = [tag_name(tag) for tag in tags]
        run_counts = Counter(name for name, _ in itertools.groupby(names))
        has_no_entity = len(run_counts) == 1 and len(words) > _LONGEST_NAME
        for place, (word, name) in enumerate(zip(words, names, strict=True), 1):
            if name == IGNORED:
                continue
            self._all[name] += 1
            is_small = _SMALL_WORD.fullmatch(word) is not None
            if place == len(words) and word in (".", "?", "!"):
                self._of_stops[name] += 1
            elif any(map(str.isalnum, word)):
                (self._of_small_words if is_small else self._of_other_words)[name] += 1
            may_be_in_an_entity = name not in ("0", names[0]) and run_counts[name] == 1  # "play the rolling stones"
            if has_no_entity or (is_small and not may_be_in_an_entity):
                self._of_likely_outsiders[name] += 1

    def outside(self) -> str | None:
        """Returns the tag, or None if the column labels every word."""
        number_count = sum(count for name, count in self._all.items() if whole_number(name) is not None)
        return self._outside_number() if 2 * number_count > self._all.total() else self._outside_name()

    def _outside_name(self) -> str | None:
        labels = [read_label(name) for name in self._all if name not in _USUAL_NAMES]
        if {"NP", "VP"} <= {label.kind for label in labels}:  # Phrase chunks have O for little but punctuation.
            return None
        name = max(_USUAL_NAMES, key=self._all.__getitem__)
        is_common = self._all[name] >= _LEAST_SHARE * self._all.total()
        return name if is_common or all(label.position for label in labels) else None

    def _outside_number(self) -> str | None:
        """Returns the tag that the final stops have, or else the small words, if other words have it too."""
        telling = self._of_stops or self._of_likely_outsiders
        likeliest = max(telling, key=telling.__getitem__, default="0")
        is_common = self._of_other_words[likeliest] > _LEAST_SHARE * self._of_other_words.total()
        if is_common and 2 * telling[likeliest] > telling.total():
            return likeliest
        # A few short rows show too little for that.
        name = likeliest if self._of_stops else "0"
        of_words = self._of_small_words + self._of_other_words
        return name if name in of_words and (len(of_words) <= _FEW_TAGS or not self._of_small_words) else None
