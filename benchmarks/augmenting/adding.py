"""Runs `augment` as a user would, and keeps its output."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path

from intents import Example

from sgcp_jax import Paraphraser, augment
from sgcp_jax.text.files import chunks

N = 2  # The most rows that are added for each.
MODELS = ("sgcp", "sgcp-bart")

_ROWS_AT_ONCE = 256

_load = functools.cache(Paraphraser.load)


def added_rows(sources: Sequence[Example], name: str, model: str, runs: Path) -> list[tuple[Example, str]]:
    """Returns each added row's source and text. A row of the set `name` is augmented only if `runs` lacks it."""
    runs.mkdir(parents=True, exist_ok=True)
    with (runs / f"{name}-{model}.jsonl").open("a+", encoding="utf-8") as file:
        file.seek(0)
        by_line: dict[int, list[str]] = dict(map(json.loads, file))
        for chunk in chunks([source for source in sources if source.line not in by_line], _ROWS_AT_ONCE):
            new = _augmented(chunk, model)
            file.writelines(json.dumps(item) + "\n" for item in new.items())
            file.flush()
            by_line |= new
    return [(source, text) for source in sources for text in by_line[source.line]]


def _augmented(sources: Sequence[Example], model: str) -> dict[int, list[str]]:
    table = [source._asdict() for source in sources]
    by_line: dict[int, list[str]] = {source.line: [] for source in sources}
    for row in augment(table, column="text", label_column="label", n=N, model=_load(model)):
        if row["paraphrase_of"]:
            by_line[row["line"]].append(row["text"])
    return by_line
