"""Reads a folder in the SGCP authors' layout."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sgcp_jax.data.pairs import SPLITS, Entry, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.opti import read_opti, undo_bpe
from sgcp_jax.text.files import TextFile, align_lines

_log = logging.getLogger(__name__)


def read_folder(folder: Path, reader: SentenceReader) -> dict[str, Iterator[Entry]]:
    """Reads `train/`, `val/` and `test/`, or a folder that is itself one split."""
    if (folder / "src.txt").is_file():
        return {"train": _read_split(folder, reader)}
    if not (folder / "train").is_dir():
        raise InputError(f"{folder} has no train/src.txt. Give a folder in the authors' layout, or a table.")
    splits = {split: _read_split(folder / split, reader) for split in SPLITS if (folder / split).is_dir()}
    for sources in sorted(folder.glob("*/src.txt")):
        if sources.parent.name not in splits:
            _log.warning("%s is ignored. Only train/, val/ and test/ are read.", sources.parent)
    return splits


def _read_split(folder: Path, reader: SentenceReader) -> Iterator[Entry]:
    """Checks a split's files, and returns entries that are read as they are needed."""
    sentence_files = [str(path) for path in _sentence_files(folder)]
    parse_files = [name for name in map(_parse_file, sentence_files) if Path(name).is_file()]
    files = {name: TextFile(name) for name in sentence_files + parse_files}
    rows = (dict(zip(files, lines, strict=True)) for lines in align_lines(files))
    return _entries(rows, sentence_files, reader)


def _sentence_files(folder: Path) -> list[Path]:
    """Returns the files of the sources, their paraphrases and any exemplars, in that order."""
    source = folder / "src.txt"
    target = folder / "tgt.txt"
    reference = folder / "ref.txt"
    # Beside a reference, tgt.txt holds the exemplar. In train/ it always holds the paraphrase.
    if folder.name == "train" and target.is_file():
        return [source, target]
    if reference.is_file():
        return [source, reference, target] if target.is_file() else [source, reference]
    if folder.name in ("val", "test"):
        raise InputError(
            f"{folder} has no ref.txt. In val/ and test/, ref.txt holds the paraphrases and tgt.txt the "
            "exemplars; if your tgt.txt holds paraphrases, rename it."
        )
    return [source, target]


def _parse_file(sentence_file: str) -> str:
    return f"{sentence_file}-corenlp-opti"


def _entries(rows: Iterable[Mapping[str, str]], sentence_files: list[str], reader: SentenceReader) -> Iterator[Entry]:
    """Yields an entry for each row that is not blank. A row has each file's line under the file's name."""
    source_file = sentence_files[0]
    for number, row in enumerate(rows, 1):
        texts = [undo_bpe(row[name]) for name in sentence_files]
        parses = [row.get(_parse_file(name)) for name in sentence_files]
        if any(map(str.strip, texts)):
            yield reader.entry(source_file, number, list(zip(texts, parses, strict=True)), read_opti)
