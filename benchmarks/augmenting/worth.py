"""Measures how many added rows are worth keeping. docs/augmenting-results.md has the method.

Rows without a label go to a sheet for a reader. Give the reader's answers with --answers, and it prints the table.
"""

import argparse
import random
from pathlib import Path

import intents
from adding import MODELS, added_rows
from labels import LabelFile, Labelled

from sgcp_jax.runtime.cache import keep_compilations

_SOURCES_OF_A_SET = 150
_LABELS = Path(__file__).with_name("labels.tsv")


def _line(title: str, source_count: int, rows: list[Labelled]) -> str:
    answered = len({row.source for row in rows})
    counts = (
        sum(row.is_right and row.shape == "r" for row in rows),
        sum(row.is_right and row.shape != "r" for row in rows),
        sum(not row.is_right and not row.is_bad for row in rows),
        sum(row.is_bad for row in rows),
    )
    shares = " | ".join(f"{count / len(rows):.1%}" for count in counts)
    return f"| {title} | {answered} of {source_count} | {len(rows)} | {shares} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--answers", type=Path)
    args = parser.parse_args()
    keep_compilations()

    samples = {}
    for name in intents.TEST_FILES:
        rows = {row for seed in intents.SEEDS for row in intents.drawn(args.data, name, max(intents.SIZES), seed)}
        # The first half served for tuning.
        samples[name] = random.Random(name).sample(sorted(rows), 2 * _SOURCES_OF_A_SET)[_SOURCES_OF_A_SET:]
    labels = LabelFile(_LABELS, {f"{name}:{row.line}": row.text for name in samples for row in samples[name]})
    pairs = {}
    for model in MODELS:
        for name, sources in samples.items():
            added = added_rows(sources, name, model, args.runs)
            pairs[model, name] = [(source.text, text) for source, text in added]
            labels.add(Labelled(*pair) for pair in pairs[model, name])

    sheet = args.runs / "sheet.txt"
    if args.answers:
        labels.take_answers(sheet, args.answers)
        labels.save()
    if unread_count := labels.write_sheet(sheet):
        raise SystemExit(f"{sheet} has {unread_count} rows to be read.")
    print(f"| Model | Set | Rows answered | Rows added | Worth keeping | Too alike | Doubtful | Bad |\n{'|---' * 8}|")
    for model in MODELS:
        by_set = {name: [labels.rows[pair] for pair in pairs[model, name]] for name in samples}
        all_rows = [row for rows in by_set.values() for row in rows]
        print(_line(f"`{model}` | All", len(samples) * _SOURCES_OF_A_SET, all_rows))
        for name, rows in by_set.items():
            print(_line(f"| {name.upper()}", _SOURCES_OF_A_SET, rows))


if __name__ == "__main__":
    main()
