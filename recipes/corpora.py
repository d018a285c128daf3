"""The sentences and pairs that the shipped models learn from, and those that they must not see."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree, unescape
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

LEAST_WORDS = 2
MOST_WORDS = 32

_LABELLED = ("glue/mrpc/train.tsv", "pairs/pan-train.tsv", "pairs/paws-dev.tsv")
_UNLABELLED = "pairs/paranmt-sample.tsv"
_AMR_SENTENCE = "# ::snt "
# Any other column of a table holds sentences. Naming these instead would let a new column slip past the guard.
_OTHER_COLUMNS = ("label", "kind", "genre", "field", "src_parse", "tgt_parse")


class _Files(NamedTuple):
    pattern: str
    least_count: int  # With fewer files than this, some held-out sentences would pass unnoticed.


_BENCHMARK_FILES = (
    _Files("*/val/*.txt", 4),
    _Files("*/test/*.txt", 4),
    _Files("amrpg-test/*.tsv", 4),
    _Files("glue/*/dev.tsv", 2),
    _Files("glue/*/test.tsv", 1),
)
_EVERYDAY_FILES = (
    _Files("written/dev.tsv", 1),
    _Files("pairs/tatoeba-dev.tsv", 1),
    _Files("judge/cola-dev.tsv", 1),
    _Files("utterances/*/dev.tsv", 2),
    _Files("utterances/*/test.tsv", 2),
    _Files("trees/mctb-*.trees", 4),
)


class LabelledPair(NamedTuple):
    """A row of a table of pairs. In a table without labels, the label is empty."""

    first: str
    second: str
    label: str = ""

    @property
    def sentences(self) -> tuple[str, str]:
        """Returns the two sentences."""
        return self.first, self.second


def strict_gist(sentence: str) -> str:
    """Returns a sentence's `gist`, whichever way its brackets and accents are spelt.

    >>> strict_gist("I ca n't -LRB- yet -RRB- .") == strict_gist("I can't (yet).")
    True
    """
    return gist(unicodedata.normalize("NFC", unescape(sentence)))


class Guard:
    """A set of barred sentences, which recognises each of them in any spelling that has the same `key`.

    >>> "DO N'T GO !" in Guard(["Don't go."])
    True
    """

    def __init__(self, sentences: Iterable[str], key: Callable[[str], str] = strict_gist) -> None:
        self._key = key
        self._keys = set(map(key, sentences))

    def __contains__(self, sentence: str) -> bool:
        return self._key(sentence) in self._keys

    def add(self, sentences: Iterable[str]) -> None:
        """Bars these sentences too."""
        self._keys.update(map(self._key, sentences))

    def allows(self, sentences: Iterable[str]) -> bool:
        """Returns whether none of the sentences is barred."""
        return not any(sentence in self for sentence in sentences)


def held_out(data: Path) -> Guard:
    """Returns the guard against every validation and test sentence, of the benchmarks and of the everyday corpora."""
    return Guard(_held_out_sentences(data, _BENCHMARK_FILES + _EVERYDAY_FILES))


def held_out_as_shipped(data: Path) -> Guard:
    """Returns the weaker guard with which the shipped models' data was made.

    It knows only the benchmarks, and it lets a sentence pass that has "(" where the benchmark has "-LRB-".
    """
    guard = Guard(_held_out_sentences(data, _BENCHMARK_FILES), key=gist)
    guard.add(["0", "1"])  # SST-2's labels count as sentences, which keeps "0" and "1 %" out of that data.
    return guard


def _held_out_sentences(data: Path, groups: Iterable[_Files]) -> Iterator[str]:
    for group in groups:
        paths = sorted(data.glob(group.pattern))
        if len(paths) < group.least_count:
            raise InputError(
                f"{data} has {len(paths)} of the {group.least_count} held-out files {group.pattern}. "
                "Add the rest, so that their sentences can be kept out of the training data."
            )
        for path in paths:
            sentences = sentences_of(path)
            if not any(map(str.strip, sentences)):
                raise InputError(f"{path} has no sentences to keep out of the training data. Restore the file.")
            yield from sentences


def sentences_of(path: Path) -> list[str]:
    """Returns the sentences of a table, a file of trees, or a file with one sentence a line, in their order."""
    lines = list(TextFile(path))
    if path.suffix == ".trees":
        return [" ".join(read_tree(line).tokens()) for line in lines if line.strip()]
    if path.suffix != ".tsv" or not lines:
        return lines

    header, *rows = lines
    columns = header.split("\t")
    sentences = []
    for row in rows:
        cells = zip(columns, row.split("\t"), strict=False)
        sentences += [cell for column, cell in cells if column not in _OTHER_COLUMNS]
    return sentences


def pairs_of(path: Path) -> list[LabelledPair]:
    """Returns the rows of a table that has a header, two columns of sentences and perhaps a third of labels."""
    _header, *rows = TextFile(path)
    return [LabelledPair(*row.split("\t")[: len(LabelledPair._fields)]) for row in rows]


def statements(data: Path) -> Iterator[str]:
    """Yields the statements, with the few commands and questions that their corpora have."""
    for name in (*_LABELLED, _UNLABELLED, "glue/rte/train.tsv"):
        yield from sentences_of(data / name)
    for path in sorted(data.glob("amr/*.amr")):
        if path.name != "gold-bio.amr":
            yield from (line.removeprefix(_AMR_SENTENCE) for line in TextFile(path) if line.startswith(_AMR_SENTENCE))


def cased_questions(data: Path, tables: Iterable[str] = ("positive-cased",)) -> Iterator[str]:
    """Yields the questions of Quora's tables, in their original case."""
    for table in tables:
        yield from sentences_of(data / f"pairs/qqp-{table}.tsv")


def usable(sentences: Iterable[str], barred: Guard, most_words: int = MOST_WORDS) -> list[str]:
    """Returns the distinct sentences of a fitting length that are not barred, as tokens joined by spaces."""
    tokenised = (tokenize(sentence) for sentence in dict.fromkeys(sentences) if sentence not in barred)
    fitting = (" ".join(words) for words in tokenised if LEAST_WORDS <= len(words) <= most_words)
    return list(dict.fromkeys(fitting))


def lower_tokens(sentence: str) -> str:
    """Returns a sentence's tokens in lower case, joined by spaces."""
    return " ".join(tokenize(sentence)).lower()
