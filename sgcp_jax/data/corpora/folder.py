"""Reads a folder in the SGCP authors' layout."""

import logging
from collections.abc import Iterator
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
    for other in sorted(path.parent for path in folder.glob("*/src.txt") if path.parent.name not in splits):
        _log.warning("%s is ignored. Only train/, val/ and test/ are read.", other)
    return splits


def _read_split(folder: Path, reader: SentenceReader) -> Iterator[Entry]:
    source, target, reference = (folder / f"{name}.txt" for name in ("src", "tgt", "ref"))
    # Beside a reference, tgt.txt holds the exemplar. In train/ it always holds the paraphrase.
    if not reference.is_file() or (folder.name == "train" and target.is_file()):
        if folder.name in ("val", "test"):
            raise InputError(
                f"{folder} has no ref.txt. In val/ and test/, ref.txt holds the paraphrases and tgt.txt the "
                "exemplars; if your tgt.txt holds paraphrases, rename it."
            )
        paths = [source, target]
    else:
        paths = [source, reference, target] if target.is_file() else [source, reference]

    parses = [f"{path}-corenlp-opti" for path in paths]
    names = [*map(str, paths), *(name for name in parses if Path(name).is_file())]
    rows = align_lines({name: TextFile(name) for name in names})

    def entries() -> Iterator[Entry]:
        for number, lines in enumerate(rows, 1):
            row = dict(zip(names, lines, strict=True))
            found = [(undo_bpe(row[str(path)]), row.get(parse)) for path, parse in zip(paths, parses, strict=True)]
            if any(text.strip() for text, _ in found):
                yield reader.entry(str(source), number, found, read_opti)

    return entries()
