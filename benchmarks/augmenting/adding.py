"""Runs `augment` as a user would, and keeps its output."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path

from intents import Example

from sgcp_jax import Paraphraser, augment

N = 2  # The most rows that are added for each.
MODELS = ("sgcp", "sgcp-bart")

_load = functools.cache(Paraphraser.load)


def added_rows(sources: Sequence[Example], model: str, folder: Path) -> list[tuple[Example, str]]:
    """Returns each added row's source and text. They are made only if `folder` lacks them."""
    table = folder / "sources.jsonl"
    out = folder / f"{model}.jsonl"
    if not out.exists():
        folder.mkdir(parents=True, exist_ok=True)
        table.write_text("".join(json.dumps(row._asdict()) + "\n" for row in sources), encoding="utf-8")
        augment(table, column="text", label_column="label", out=out, n=N, model=_load(model))
    rows = map(json.loads, out.read_bytes().splitlines())
    return [(sources[row["paraphrase_of"] - 1], row["text"]) for row in rows if "paraphrase_of" in row]
