"""Writes the sentences for AMRPG and its parsers to RUNS/graphs, leaving out those of validation and test sets.

They are in lower case, like the sentences whose parses are the test sets' templates.
"""

import re
from pathlib import Path
from typing import NamedTuple

import command
import corpora
from corpora import Guard, lower_tokens

from sgcp_jax.data.sample import sample
from sgcp_jax.text.files import TextFile

QUESTIONS = 6000
STATEMENTS = 12_000
OF_A_FIELD = 12_000
PAIRS_OF_EACH = 250
TEST_GRAPHS = 1000
VAL_GRAPHS = 300
LEAST_WORDS = 3
MOST_WORDS = 40

_VALIDATION_TABLES = ("glue/mrpc/train.tsv", "pairs/pan-train.tsv", "pairs/paranmt-sample.tsv")
_FIELD_TABLES = {"quora": "pairs/qqp-positive-cased.tsv", "pan": "pairs/pan-train.tsv", "mrpc": "glue/mrpc/train.tsv"}
_AMR_ENTRY = re.compile(
    r"^# ::id (?P<name>\S+).*?^# ::snt (?P<sentence>[^\n]*)\n(?P<graph>.*?)\n\n", re.MULTILINE | re.DOTALL
)


class _Entry(NamedTuple):
    name: str
    sentence: str
    graph: str


def write(data: Path, runs: Path, strict: bool = False) -> None:
    """Writes the validation pairs, the three splits of the graphs, and sentences that have no graphs yet."""
    barred = corpora.held_out(data) if strict else corpora.held_out_as_shipped(data)
    out = runs / "graphs"
    out.mkdir(exist_ok=True)

    # Pairs to choose settings on, since the test sets have no validation split.
    validation_pairs = []
    for table in _VALIDATION_TABLES:
        validation_pairs += sample(paraphrases(data / table, barred), PAIRS_OF_EACH, seed=0)
    write_lines(out / "val.tsv", validation_pairs)
    for line in validation_pairs:
        barred.add(line.split("\t"))

    splits = _split(_amr_entries(data, barred))
    barred.add(entry.sentence for entry in splits["val"] + splits["test"])
    if strict:  # Some sentences differ from one in another split only in their punctuation.
        splits["train"] = [entry for entry in splits["train"] if entry.sentence not in barred]
    for split, entries in splits.items():
        blocks = [f"# ::id {entry.name}\n# ::snt {entry.sentence}\n{entry.graph}\n" for entry in entries]
        write_lines(out / f"{split}.amr", blocks)

    statements = _sample_sentences(data / "pairs/paranmt-sample.tsv", STATEMENTS, barred)
    questions = _sample_sentences(data / "pairs/qqp-negative.tsv", QUESTIONS, barred)
    write_lines(out / "more.txt", statements + questions)
    for field, table in _FIELD_TABLES.items():
        write_lines(out / f"{field}.txt", _sample_sentences(data / table, OF_A_FIELD, barred))


def paraphrases(table: Path, barred: Guard) -> list[str]:
    """Returns those of a table's paraphrases that fit, each as two sentences with a tab between them."""
    lines = []
    for pair in corpora.pairs_of(table):
        if pair.label == "0" or not barred.allows(pair.sentences):
            continue
        sentences = [lower_tokens(sentence) for sentence in pair.sentences]
        if all(map(_has_fitting_length, sentences)):
            lines.append("\t".join(sentences))
    return lines


def _sample_sentences(table: Path, count: int, barred: Guard) -> list[str]:
    allowed = (sentence for sentence in corpora.sentences_of(table) if sentence not in barred)
    candidates = map(lower_tokens, sample(allowed, 2 * count, seed=0))  # Twice as many, since some will not fit.
    return list(sample(filter(_has_fitting_length, candidates), count, seed=0))


def _has_fitting_length(sentence: str) -> bool:
    return LEAST_WORDS <= len(sentence.split()) <= MOST_WORDS


def _amr_entries(data: Path, barred: Guard) -> list[_Entry]:
    """Returns the entries of all the AMR corpora whose sentences are not barred."""
    lines = []
    for path in sorted(data.glob("amr/*.amr")):
        lines += [*TextFile(path), ""]  # A blank line ends an entry.
    entries = []
    for match in _AMR_ENTRY.finditer("".join(f"{line}\n" for line in lines)):
        if match["sentence"] not in barred:
            entries.append(_Entry(match["name"], lower_tokens(match["sentence"]), match["graph"]))
    return entries


def _split(entries: list[_Entry]) -> dict[str, list[_Entry]]:
    """Returns the entries of each split. The sentences of least hash are for testing, and the next for validation."""
    hashes = sample((entry.sentence for entry in entries), TEST_GRAPHS + VAL_GRAPHS, seed=0)
    drawn_sentences = sorted(hashes, key=lambda sentence: hashes[sentence])
    split_of = dict(zip(drawn_sentences, ["test"] * TEST_GRAPHS + ["val"] * VAL_GRAPHS, strict=True))

    splits: dict[str, list[_Entry]] = {"train": [], "val": [], "test": []}
    for entry in entries:
        splits[split_of.get(entry.sentence, "train")].append(entry)
    return splits


def write_lines(path: Path, lines: list[str]) -> None:
    """Writes a file, and prints its number of lines."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    print(f"{path.name}: {len(lines)}")


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=True)
