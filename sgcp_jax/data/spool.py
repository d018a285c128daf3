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
    """A list of entries in a nameless file, which vanishes with this object or its process.

    Only one loop may run over it at a time.
    """

    def __init__(self, out: Path, entries: Iterable[Entry] = ()) -> None:
        """Makes the file on the disk of `out`, which need not exist yet, since the temporary folder may be memory."""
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
        """Adds an entry at the end, and counts it."""
        if not self._is_at_end:
            self._file.seek(0, os.SEEK_END)
            self._is_at_end = True
        self._file.write(json.dumps(entry).encode() + b"\n")
        if entry.reason:
            self.reasons[entry.reason] += 1
            return
        self.kept += 1
        if any(sentence.needs_parse for sentence in entry.pair):
            self.unparsed += 1
        if not entry.pair.target.text:
            self.single += 1

    def __iter__(self) -> Iterator[Entry]:
        self._file.seek(0)
        self._is_at_end = False
        for record in self._file:
            file, line, sentences, reason, detail = json.loads(record.decode())
            pair = Pair._make(map(Sentence._make, sentences))
            yield Entry(file, line, pair, reason, detail)

    def pairs(self) -> Iterator[Pair]:
        """Returns the pairs of the rows that are kept."""
        return (entry.pair for entry in self if not entry.reason)

    def left_out(self) -> Iterator[Entry]:
        """Returns the rows that are not kept."""
        return (entry for entry in self if entry.reason)
