"""The cheap ways of adding rows that paraphrasing has to beat."""

import random
from collections.abc import Sequence

from intents import Example

_EDITED_SHARE = 0.1


def duplicated(rows: Sequence[Example], n: int, seed: int) -> list[Example]:
    """Returns `n` copies of each row."""
    return [row for row in rows for _ in range(n)]


def randomly_edited(rows: Sequence[Example], n: int, seed: int) -> list[Example]:
    """Returns `n` copies of each row, in each of which a tenth of the words, or one, are swapped, dropped or added."""
    rng = random.Random(seed)
    vocabulary = [word for row in rows for word in row.text.split()]
    return [row._replace(text=_edited(row.text.split(), vocabulary, rng)) for row in duplicated(rows, n, seed)]


def _edited(words: list[str], vocabulary: Sequence[str], rng: random.Random) -> str:
    kind = rng.choice(["swap", "drop", "add"]) if len(words) > 1 else "add"
    for _ in range(max(1, round(_EDITED_SHARE * len(words)))):
        if kind == "add":
            words.insert(rng.randint(0, len(words)), rng.choice(vocabulary))
        elif kind == "drop":
            del words[rng.randrange(len(words))]
        else:
            first, second = rng.sample(range(len(words)), 2)
            words[first], words[second] = words[second], words[first]
    return " ".join(words)
