"""`augment`, the Python form of `sgcp augment`."""

import ast
import contextlib
import dataclasses
import hashlib
import itertools
import json
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sgcp_jax.augmentation.output import Output
from sgcp_jax.augmentation.sheet import Record, Sheet
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import Paraphraser, Result
from sgcp_jax.paraphraser.api import fingerprint
from sgcp_jax.paraphraser.options import ABOUT, DEFAULTS
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import chunks, user_path
from sgcp_jax.text.tokens import gist, is_copy

_log = logging.getLogger(__name__)
_ROWS_AT_ONCE = 1000  # The most work that a kill can lose.
_COUNTS = ("rows", "added", "warned", "other_class", "unchanged", "without_paraphrase", "unreadable")
_MOST_REPORTED = 10


def augment(
    table: str | os.PathLike[str],
    *,
    column: str | int,
    out: str | os.PathLike[str],
    keep_column: str | int | Iterable[str | int] = (),
    label_column: str | int | None = None,
    model: str | os.PathLike[str] | Paraphraser | None = None,
    parser: str = registry.DEFAULT_PARSER,
    judge: str | os.PathLike[str] | None = None,
    keep: str | Iterable[str] = (),
    **options: Any,
) -> dict[str, int]:
    """Copies a CSV, TSV or JSON Lines file to `out`, with each row's paraphrases after it, and returns counts.

    The same call goes on after an interruption. Columns are given by name, or by number from 1.

    Args:
        keep_column: one or more columns of phrases, such as slot values, that their row's paraphrases must keep.
        label_column: a paraphrase that equals a row with another value here is left out.
        model, parser, judge: as for `Paraphraser.load`. A `Paraphraser` brings its own parser and judge.
        keep, options: as for `Paraphraser.paraphrase`.

    Returns:
        The numbers of "rows" read and of paraphrases "added". Of the paraphrases left out, how many were "warned" of,
        equalled a row of an "other_class" or were "unchanged". Of the rows, how many were "without_paraphrase" or
        "unreadable".

    >>> _ = Path("in.csv").write_text("text,label\\nWe left because it was late.,leave\\n")
    >>> augment("in.csv", column="text", out="out.csv", template="clause-first")["added"]
    1
    >>> print(Path("out.csv").read_text(), end="")
    text,label,paraphrase_of
    We left because it was late.,leave,
    "Because it was late, we left.",leave,1
    """
    _check_names(options)
    path = user_path(Path(out))
    Output.check_vacant(path)
    sheet = Sheet(os.fspath(table), str(column))
    sheet.check_kind(path)
    keep_columns = [keep_column] if isinstance(keep_column, str | int) else keep_column or ()
    slot_columns = [sheet.find(str(name)) for name in keep_columns]
    label = None if label_column is None else sheet.find(str(label_column))
    kept_phrases = [keep] if isinstance(keep, str) else strings("keep", keep or ())

    with contextlib.ExitStack() as stack:
        if not isinstance(model, Paraphraser):
            model = stack.enter_context(Paraphraser.load(model, parser=parser, judge=judge))
        model.paraphrase_batch([], keep=kept_phrases, **options)  # A mistake in the options should leave no file.
        augmenter = _Augmenter(sheet, model, options, kept_phrases, slot_columns, label)
        identity = augmenter.identity()
        row_count = augmenter.survey()

        output = stack.enter_context(Output(path, identity))
        if output.steps:
            _log.info("resuming after row %d", output.counts["rows"])
        bar = stack.enter_context(progress_bar(total=row_count, initial=output.counts["rows"], unit=" rows"))
        for records in itertools.islice(chunks(sheet.records(), _ROWS_AT_ONCE), output.steps, None):
            text, counts = augmenter.augmented(records)
            output.write(text, counts)
            bar.update(counts["rows"])
        output.finish()
    return {name: output.counts[name] for name in _COUNTS}


def _check_names(options: dict[str, Any]) -> None:
    """Refuses what is no rewriting option, and a list of shapes, which could not follow the rows."""
    for name, value in options.items():
        if name not in ABOUT or (ABOUT[name].takes == "shape" and not isinstance(value, str | None)):
            raise InputError(f"augment does not take {name}={value!r:.40}. It takes one each of {', '.join(ABOUT)}.")


@dataclasses.dataclass
class _Augmenter:
    """Decides which rows to add to a sheet."""

    sheet: Sheet
    model: Paraphraser
    options: dict[str, Any]
    kept_phrases: list[str]
    slot_columns: list[int]
    label_column: int | None
    # The label of each of the sheet's texts, by the hash of its gist. None stands for several labels.
    _labels: dict[int, str | None] = dataclasses.field(default_factory=dict)

    def identity(self) -> str:
        """Returns a text that differs between calls that would write different files."""
        # A least score of 0 adds no row, since an output with a warning is never added.
        options = {**self.options, "min_score": self.options.get("min_score") or None}
        changed_options = sorted((name, value) for name, value in options.items() if value != DEFAULTS[name])
        columns = (self.sheet.column, self.slot_columns, self.label_column)
        digest = hashlib.sha256(repr((fingerprint(self.model), *columns, self.kept_phrases, changed_options)).encode())
        for line in self.sheet.lines.verbatim():
            digest.update(line.encode("utf-8", "replace"))
        return digest.hexdigest()

    def survey(self) -> int:
        """Notes each text's label, reports the first rows that cannot be read, and returns the number of rows."""
        row_count = 0
        unreadable = 0
        for row in self.sheet.rows():
            row_count += 1
            if row.problem:
                unreadable += 1
                if unreadable <= _MOST_REPORTED:
                    _log.warning("line %d is copied without paraphrases: %s", row.line, row.problem)
            elif self.label_column is not None:
                key = hash(gist(self.sheet.sentence(row)))
                label = row.cells[self.label_column]
                self._labels[key] = label if self._labels.get(key, label) == label else None
        return row_count

    def augmented(self, records: list[Record]) -> tuple[str, Counter[str]]:
        """Returns the text of the records with the new rows among them, and what became of their paraphrases."""
        sentences = []
        phrases = []
        for record in records:
            if record.row:
                sentences.append(self.sheet.sentence(record.row))
                phrases.append(self.kept_phrases + ([] if record.row.problem else self._slot_values(record)))
        results = iter(self.model.paraphrase_batch(sentences, keep=phrases, **self.options))

        parts = []
        counts: Counter[str] = Counter()
        for record in records:
            parts.append(self.sheet.original(record))
            if record.row:
                texts = self._worth_adding(record.row, next(results), counts)
                parts += [self.sheet.paraphrased(record, text) for text in texts]
        return "".join(parts), counts

    def _slot_values(self, record: Record) -> list[str]:
        return [phrase for column in self.slot_columns for phrase in _phrases(self.sheet.values(record, column))]

    def _worth_adding(self, row: Row, result: Result, counts: Counter[str]) -> list[str]:
        """Returns the paraphrases of a row that become new rows, and counts them and the others."""
        texts = []
        for paraphrase in result:
            if paraphrase.warnings:
                counts["warned"] += 1
            elif is_copy(result.source, paraphrase.text):
                counts["unchanged"] += 1
            elif self._is_of_another_class(paraphrase.text, row):
                counts["other_class"] += 1
            else:
                texts.append(paraphrase.text)
        counts.update(rows=1, added=len(texts))
        if row.problem:
            counts["unreadable"] += 1
        elif not texts:
            counts["without_paraphrase"] += 1
        return texts

    def _is_of_another_class(self, text: str, row: Row) -> bool:
        if self.label_column is None:
            return False
        label = row.cells[self.label_column]
        return self._labels.get(hash(gist(text)), label) != label


def _phrases(value: Any) -> Iterator[str]:
    """A cell may be one phrase, several with `;`, `|` or `,` between, or a list or object as JSON or Python has it."""
    for decode in (json.loads, ast.literal_eval):
        if isinstance(value, str) and value.startswith(("[", "{")):
            with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                value = decode(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        for item in value:
            yield from _phrases(item)
    elif isinstance(value, str):
        yield from dict.fromkeys([value, *re.split(r"[;|,]", value)])
