"""Reads downloads as rows of cells. A converter takes a file's downloads, and raises `InputError` for a wrong one."""

import contextlib
import csv
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.opti import undo_bpe
from sgcp_jax.text.files import TextFile, align_lines

Row = tuple[str, ...]

_AMR_SENTENCE = "# ::snt "
_TATOEBA_LEAST_WORDS = 3


def copy_lines(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields line-aligned files side by side, just as they are. Blank lines at the end do not count."""
    rows = list(align_lines({str(path): TextFile(path) for path in paths}))
    while rows and not "".join(rows[-1]).strip():
        rows.pop()
    yield from rows


def one_side(paths: Sequence[Path], side: int) -> Iterator[Row]:
    """Yields one of several line-aligned files, less any BPE marks."""
    for row in copy_lines(paths):
        yield _tidy(undo_bpe(row[side]))


def pick_columns(
    paths: Sequence[Path], columns: Sequence[str], header: Sequence[str] = (), is_quoted: bool = False
) -> Iterator[Row]:
    """Yields some columns of each table. `header` names the columns of a table that does not name them itself."""
    for path in paths:
        delimiter = "," if path.suffix == ".csv" else "\t"
        quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        reader = csv.reader(TextFile(path).verbatim(), delimiter=delimiter, quoting=quoting)
        rows = (cells for cells in reader if any(map(str.strip, cells)))
        with _expecting(path, "a table"):
            names = header or _tidy(*next(rows, []))
            if absent := [column for column in columns if column not in names]:
                raise InputError(f"{path} has no column {absent[0]!r}.")
            positions = [names.index(column) for column in columns]
            for cells in rows:
                if len(cells) != len(names):
                    raise InputError(f"{path}, line {reader.line_num}: {len(cells)} cells, not {len(names)}.")
                yield _tidy(*(cells[position] for position in positions))


def quora_pairs(paths: Sequence[Path], label: str) -> Iterator[Row]:
    """Yields Quora's pairs that have this label."""
    rows = pick_columns(paths, ("question1", "question2", "is_duplicate"), is_quoted=True)
    return (row for row in rows if row[-1] == label)


def readable_trees(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields the distinct trees that the benchmarks can read."""
    for (line,) in dict.fromkeys(copy_lines(paths)):
        with contextlib.suppress(InputError):
            read_tree(line)
            yield (line,)


def amr_entries(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields each sentence of some AMR banks once, with its graph."""
    graphs: dict[str, str] = {}
    for path in paths:
        text = "\n".join(TextFile(path))
        if _AMR_SENTENCE not in text:
            raise InputError(f"{path} is not an AMR bank: no line begins with {_AMR_SENTENCE!r}.")
        for block in re.split(r"\n\s*\n", text.strip()):
            lines = block.split("\n")
            sentences = [line.removeprefix(_AMR_SENTENCE) for line in lines if line.startswith(_AMR_SENTENCE)]
            if sentences:
                (sentence,) = _tidy(sentences[0])
                graphs.setdefault(sentence, "\n".join(line for line in lines if not line.startswith("#")))
    yield from graphs.items()


def asset_pairs(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields each line of the first file with the same line of each other file."""
    for original, *rewrites in copy_lines(paths):
        yield from (_tidy(original, rewrite) for rewrite in rewrites)


def wmt_pairs(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields the first two references of each test set that has two, with its languages."""
    for test_set, references in itertools.groupby(paths, key=lambda path: path.name.partition(".ref.")[0]):
        first_two = list(references)[:2]
        if len(first_two) == 2:
            languages = test_set.rpartition(".")[-1]
            yield from (_tidy(*row, languages) for row in copy_lines(first_two))


def tatoeba_pairs(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields the English sentences that share a translation, with the languages in which they do."""
    languages = defaultdict(set)
    for path in paths:
        sharing = defaultdict(set)
        header = ("english", "translation", "credit")
        for english, translation in pick_columns([path], header[:2], header):
            if len(english.split()) >= _TATOEBA_LEAST_WORDS:
                sharing[translation].add(english)
        for sentences in sharing.values():
            for pair in itertools.combinations(sorted(sentences), 2):
                languages[pair].add(path.stem)
    for pair, names in languages.items():
        yield (*pair, "+".join(sorted(names)))


def paranlu_pairs(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields each sentence of ParaNLU's examples with each paraphrase of it, and the name of its task."""
    for path in paths:
        task = path.name.partition("_")[0]
        with _expecting(path, "ParaNLU's JSON"):
            for record in itertools.chain.from_iterable(json.loads(_text(path)).values()):
                for field, original in record["original_example"].items():
                    if paraphrase := record.get(f"{field}_paraphrase"):
                        yield _tidy(original, paraphrase, task)


def webnlg_pairs(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields each text of a WebNLG entry with the next, and the number of facts that they state."""
    for path in paths:
        with _expecting(path, "WebNLG's XML"):
            entries = ElementTree.fromstring(_text(path)).findall("entries/entry")
            if not entries:
                raise InputError(f"{path} is not WebNLG's XML: it has no entries.")
            for entry in entries:
                texts = [element.text or "" for element in entry.findall("lex/text")]
                yield from (_tidy(*pair, f"{entry.attrib['size']}-facts") for pair in itertools.pairwise(texts))


def clinc_requests(paths: Sequence[Path], split: str) -> Iterator[Row]:
    """Yields the requests of one split of CLINC150 with their intents, and then those that are out of scope."""
    for path in paths:
        with _expecting(path, "CLINC150's JSON"):
            splits = json.loads(_text(path))
            yield from (_tidy(request, intent) for request, intent in splits[split] + splits[f"oos_{split}"])


def snips_requests(paths: Sequence[Path]) -> Iterator[Row]:
    """Yields SNIPS's requests, which are stored in pieces, with their intents."""
    for path in paths:
        with _expecting(path, "SNIPS's JSON"):
            for intent, requests in json.loads(_text(path)).items():
                for request in requests:
                    yield _tidy("".join(piece["text"] for piece in request["data"]), intent)


def _text(path: Path) -> str:
    return "".join(TextFile(path).verbatim())


def _tidy(*cells: str) -> Row:
    """Returns cells with single spaces between their words, so that none holds a tab or a line end."""
    return tuple(" ".join(cell.split()) for cell in cells)


@contextlib.contextmanager
def _expecting(path: Path, form: str) -> Iterator[None]:
    """Turns the errors that a file of another form causes into one that names it."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, csv.Error, ElementTree.ParseError) as error:
        raise InputError(f"{path} is not {form} ({type(error).__name__}: {error!s:.100}).") from None
