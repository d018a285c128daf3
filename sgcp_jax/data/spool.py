"""Keeps a corpus's rows on disk while `prepare` makes its passes over them."""

import json
import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from sgcp_jax.data.pairs import Entry, Pair, Sentence
from sgcp_jax.errors import InputError


class Spool:
    """A list of entries in a nameless file, which vanishes with this object or its process. One loop at a time."""

    def __init__(self, out: Path, entries: Iterable[Entry] = ()) -> None:
        """The file is on the disk of `out`, which need not exist yet. The temporary folder may be memory."""
        folder = next(path for path in (out, *out.absolute().parents) if path.is_dir())
        try:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (closed with this object)
        except OSError as error:
            raise InputError(f"cannot write {out}: {error.strerror}. Name another folder.") from None
        weakref.finalize(self, self._file.raw.close)  # A flush of rows that nobody will read could fail.
        self._is_at_end = True
        self.kept = 0
        self.unparsed = 0  # Kept rows that lack a parse.
        self.single = 0  # Kept rows that are one sentence, and no pair.
        self.reasons: Counter[str] = Counter()
        for entry in entries:
            self.append(entry)

    def append(self, entry: Entry) -> None:
        if not self._is_at_end:
            self._file.seek(0, os.SEEK_END)
            self._is_at_end = True
        self._file.write(json.dumps(entry).encode() + b"\n")
        if entry.reason:
            self.reasons[entry.reason] += 1
        else:
            self.kept += 1
            self.unparsed += any(text and not parse for text, parse, _ in entry.pair)
            self.single += not entry.pair.target.text

    def __iter__(self) -> Iterator[Entry]:
        self._file.seek(0)
        self._is_at_end = False
        for record in self._file:
            file, line, pair, reason, detail = json.loads(record.decode())
            yield Entry(file, line, Pair._make(map(Sentence._make, pair)), reason, detail)

    def pairs(self) -> Iterator[Pair]:
        """The pairs of the rows that are kept."""
        return (entry.pair for entry in self if not entry.reason)
