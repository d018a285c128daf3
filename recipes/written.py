"""The model-written rows: sentences with their paraphrases and a near miss."""

import zlib
from pathlib import Path
from typing import NamedTuple

from corpora import Guard

from sgcp_jax.text.files import TextFile

FOLDER = Path(__file__).with_suffix("")

_VALIDATION_ONE_IN = 50


class Row(NamedTuple):
    """Sentences of one meaning, of which the first is the original, and one that differs in a small thing."""

    sentences: tuple[str, ...]
    near_miss: str

    @property
    def is_validation(self) -> bool:
        """Tells whether the row is held out from training, to watch the loss on."""
        return zlib.crc32(self.sentences[0].encode()) % _VALIDATION_ONE_IN == 0


def rows(data: Path, barred: Guard) -> list[Row]:
    """Returns the rows of DATA's `written/train.tsv` and of the tables beside this file, but those that are barred."""
    all_rows = []
    for path in [data / "written/train.tsv", *sorted(FOLDER.glob("*.tsv"))]:
        header, *lines = TextFile(path)
        for line in lines:
            cells = dict(zip(header.split("\t"), line.split("\t"), strict=True))
            cells.pop("field", None)
            near_miss = cells.pop("near_miss")
            all_rows.append(Row(tuple(cells.values()), near_miss))
    return [row for row in all_rows if barred.allows([*row.sentences, row.near_miss])]
