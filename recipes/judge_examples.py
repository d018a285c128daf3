"""Writes the judge's training tables to RUNS/judge: general.tsv from the corpora, and outputs.tsv from our generators.

A share of both is kept from those, in head.tsv, for `judge_head.py`. The model-written rows count as corpora.
PAWS, and half of DEMETR's sources, are left for testing.
"""

import random
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import command
import corpora
import written
from slips import slips

from sgcp_jax.parsers import open_parser
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

LABELLED_OUTPUTS = Path(__file__).parent / "labelled/outputs.tsv"

_HEAD_ONE_IN = 6
_ROWS_WITH_SLIPS = 5000
_MOST_WORDS = 26  # Of a source from the corpora. Longer ones cost more than they teach.
_ANSWERS = {"y": "1", "n": "0", "?": "0"}  # A doubtful output is one that a user should be warned of.
_BLIMP_KINDS = ("agreement", "irregular_past", "principle_A_case", "passive_", "transitive", "drop_argument")
_TPME_MEANING = ("semantic", "slot omission", "slot addition", "wrong slot", "answering")


class Example(NamedTuple):
    """A row of a judge's table. A label is "1", "0", or empty where it is not known."""

    source: str
    output: str
    same_meaning: str
    grammatical: str
    score: str = ""
    by_rule: str = ""
    by_name: str = ""


def write(data: Path, runs: Path) -> None:
    """Writes the tables, and prints how many rows each corpus gave."""
    barred = corpora.held_out(data)
    rng = random.Random(0)
    written_rows = written.rows(data, barred)
    training_rows = [row for row in written_rows if not row.is_validation]
    general = list(_written_examples(training_rows, rng))
    wrong_verbs = list(_slip_examples(rng.sample(training_rows, _ROWS_WITH_SLIPS), rng))
    general += wrong_verbs
    print(f"wrong verbs, and the same with right ones: {len(wrong_verbs)} rows")
    for name, (examples, count) in _corpus_examples(data).items():
        usable = [row for row in examples if len(row.source.split()) <= _MOST_WORDS]
        usable = [row for row in usable if barred.allows([row.source, row.output])]
        general += rng.sample(usable, min(count, len(usable)))
        print(f"{name}: {min(count, len(usable))} rows")

    labelled = [row for row in _output_examples() if row.source not in barred]
    outputs = [row for row in labelled if not is_for_the_head(row.source)]
    head = [row for row in labelled if is_for_the_head(row.source)]
    head += _written_examples((row for row in written_rows if row.is_validation), rng)
    for name, examples in (("general", general), ("outputs", outputs), ("head", head)):
        write_table(runs / f"judge/{name}.tsv", examples)


def write_table(path: Path, examples: list[Example]) -> None:
    """Writes a judge's table, and prints how many rows it has."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(cells) + "\n" for cells in [Example._fields, *examples]), encoding="utf-8")
    print(f"{path.name}: {len(examples)} rows")


def is_for_testing(source: str) -> bool:
    """Tells whether a source of DEMETR is in the half that no judge trains on."""
    return zlib.crc32(gist(source).encode()) % 2 == 0


def is_for_the_head(source: str) -> bool:
    """Tells whether a source's outputs are kept from the network, so that the head can be fitted to them."""
    return zlib.crc32(source.encode()) % _HEAD_ONE_IN == 0


def _written_examples(rows: Iterable[written.Row], rng: random.Random) -> Iterator[Example]:
    """Yields each row's sentence with one of its paraphrases, and with its near miss."""
    for row in rows:
        sentence, *paraphrases = row.sentences
        yield Example(sentence, rng.choice(paraphrases), "1", "1")
        yield Example(sentence, row.near_miss, "0", "1")


def _slip_examples(rows: list[written.Row], rng: random.Random) -> Iterator[Example]:
    """Yields two sentences of each row, as they are and with a wrong form of a verb in the second."""
    pairs = [rng.sample(row.sentences, 2) for row in rows]
    parses = open_parser().parse([tokenize(output) for _, output in pairs])
    for (source, output), parse in zip(pairs, parses, strict=True):
        if parse and (wrong_outputs := list(slips(output, parse))):
            yield Example(source, output, "1", "1")
            yield Example(source, rng.choice(wrong_outputs), "", "0")


def _output_examples() -> Iterator[Example]:
    """Yields the labelled outputs of our generators.

    A user who asks for a passive accepts a stiff one. The head is to learn that, but not the network, which cannot see
    what was asked for.
    """
    for row in table(LABELLED_OUTPUTS):
        if not row["grammar"]:  # It has not been read yet.
            continue
        by_rule = "1" if row["system"] in ("rules", "named") else ""
        by_name = "1" if row["system"] == "named" else ""
        grammatical = _ANSWERS[row["grammar"]]
        if by_name and row["grammar"] == "?":
            grammatical = "1" if is_for_the_head(row["source"]) else ""
        yield Example(row["source"], row["output"], _ANSWERS[row["meaning"]], grammatical, "", by_rule, by_name)


def table(path: Path) -> list[dict[str, str]]:
    """Returns the rows of a TSV file that has a header and no quoting."""
    header, *lines = TextFile(path)
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]


def _corpus_examples(data: Path) -> dict[str, tuple[Iterable[Example], int]]:
    """Returns each corpus's examples, and how many of them to draw."""
    folder = data / "judge"
    return {
        "sugarcrepe-pp": (_labelled(folder / "sugarcrepe-pp.tsv"), 800),
        "mnli-syntactic": (_labelled(folder / "mnli-syntactic.tsv"), 600),
        "semantoneg": (_labelled(folder / "semantoneg.tsv"), 300),
        "snli-counterfactual": (_not_entailed(folder / "snli-counterfactual.tsv"), 200),
        "tpme": (_tpme(folder / "tpme.tsv"), 600),
        "paraquality": (_paraquality(folder / "paraquality.tsv"), 300),
        "blimp": (_blimp(folder / "blimp.tsv"), 800),
        "demetr": (_demetr(folder / "demetr.tsv"), 700),
    }


def _labelled(path: Path) -> Iterator[Example]:
    return (Example(row["source"], row["target"], row["label"], "") for row in table(path))


def _not_entailed(path: Path) -> Iterator[Example]:
    """Entailment in one direction says nothing of sameness, but its absence does."""
    return (Example(row["source"], row["target"], "0", "") for row in table(path) if row["label"] != "entailment")


def _tpme(path: Path) -> Iterator[Example]:
    for row in table(path):
        faults = row["kind"].split(", ")
        if faults == ["correct"]:
            yield Example(row["source"], row["target"], "1", "1")
        elif set(faults).intersection(_TPME_MEANING):
            yield Example(row["source"], row["target"], "0", "")
        elif "grammar" in faults:
            yield Example(row["source"], row["target"], "", "0")


def _paraquality(path: Path) -> Iterator[Example]:
    """Only its faults serve: what it calls correct need only keep the intent, which is less than we ask."""
    for row in table(path):
        if row["kind"] == "Semantic Error":
            yield Example(row["source"], row["target"], "0", "")
        elif row["kind"] == "Linguistic Error":
            yield Example(row["source"], row["target"], "", "0")


def _blimp(path: Path) -> Iterator[Example]:
    """Each pair serves both ways round, or the judge would learn that a small change is an error."""
    for row in table(path):
        if any(kind in row["kind"] for kind in _BLIMP_KINDS):
            yield Example(row["source"], row["target"], "", "0")
            yield Example(row["target"], row["source"], "", "1")


def _demetr(path: Path) -> Iterator[Example]:
    for row in table(path):
        if row["severity"] != "minor" and not is_for_testing(row["source"]):
            yield Example(row["source"], row["target"], "0", "")


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)
