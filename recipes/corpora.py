"""The sentences and pairs that the shipped models learn from, and those that they must not see."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

MOST_WORDS = 32

_LABELLED = ("glue/mrpc/train.tsv", "pairs/pan-train.tsv", "pairs/paws-dev.tsv")
_UNLABELLED = "pairs/paranmt-sample.tsv"
_HELD_OUT_TABLES = ("amrpg-test/*.tsv", "glue/*/dev.tsv", "glue/*/test.tsv")


def held_out(data: Path) -> set[str]:
    """The gists of all validation and test sentences."""
    files = [path for split in ("val", "test") for path in data.glob(f"*/{split}/*.txt")]
    tables = [path for pattern in _HELD_OUT_TABLES for path in data.glob(pattern)]
    cells = [cell for path in tables for row in rows(path) for cell in row[:2]]
    return set(map(gist, [*cells, *(line for path in files for line in TextFile(path))]))


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in TextFile(path)][1:]


def statement_pairs(data: Path) -> list[list[str]]:
    labelled = [row[:2] for name in _LABELLED for row in rows(data / name) if row[2] == "1"]
    return labelled + rows(data / _UNLABELLED)


def statements(data: Path) -> Iterator[str]:
    """With the few commands and questions that their corpora have."""
    for name in (*_LABELLED, _UNLABELLED, "glue/rte/train.tsv"):
        yield from (cell for row in rows(data / name) for cell in row[:2])
    for path in sorted(set(data.glob("amr/*.amr")) - {data / "amr/gold-bio.amr"}):
        yield from (line.removeprefix("# ::snt ") for line in TextFile(path) if line.startswith("# ::snt "))


def cased_questions(data: Path, tables: Iterable[str] = ("positive-cased",)) -> Iterator[str]:
    return (cell for table in tables for row in rows(data / f"pairs/qqp-{table}.tsv") for cell in row[:2])


def usable(sentences: Iterable[str], barred: set[str]) -> list[str]:
    """The distinct sentences of a fitting length that are not barred, as tokens joined by spaces."""
    tokenised = (tokenize(text) for text in dict.fromkeys(sentences) if gist(text) not in barred)
    return list(dict.fromkeys(" ".join(words) for words in tokenised if 2 <= len(words) <= MOST_WORDS))
