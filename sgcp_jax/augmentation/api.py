"""`augment`, the Python form of `sgcp augment`."""

import ast
import contextlib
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

from tqdm import tqdm

from sgcp_jax.augmentation.output import Output
from sgcp_jax.augmentation.sheet import Record, Sheet
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser, Result
from sgcp_jax.paraphraser.api import fingerprint
from sgcp_jax.parsers import DEFAULT_PARSER
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.files import chunks, user_path
from sgcp_jax.text.tokens import gist

_log = logging.getLogger(__name__)
_ROWS_AT_ONCE = 1000  # The most work that a kill can lose.
_COUNTS = ("rows", "added", "warned", "other_class", "unchanged", "without_paraphrase", "unreadable")
_OPTIONS = ("like", "template", "height", "select", "n", "beam", "min_score", "seed", "tokenized")
_MOST_REPORTED = 10


def augment(
    table: str | os.PathLike[str],
    *,
    column: str | int,
    out: str | os.PathLike[str],
    keep_column: str | int | Iterable[str | int] = (),
    label_column: str | int | None = None,
    model: str | os.PathLike[str] | Paraphraser | None = None,
    parser: str = DEFAULT_PARSER,
    keep: str | Iterable[str] = (),
    **options: Any,
) -> dict[str, int]:
    """Copies a CSV, TSV or JSON Lines file to `out`, with each row's paraphrases after it, and returns counts.

    The same call goes on after an interruption. Columns are given by name, or by number from 1.

    Args:
        keep_column: one or more columns of phrases, such as slot values, that their row's paraphrases must keep.
        label_column: a paraphrase that equals a row with another value here is left out.
        keep, options: as for `Paraphraser.paraphrase`.
    """
    for name, value in options.items():
        if name not in _OPTIONS or (name in ("like", "template") and not isinstance(value, str | None)):
            raise InputError(f"augment does not take {name}={value!r:.40}. It takes one each of {', '.join(_OPTIONS)}.")
    path = user_path(Path(out))
    Output.check_vacant(path)
    sheet = Sheet(os.fspath(table), str(column))
    sheet.check_kind(path)
    named = [keep_column] if isinstance(keep_column, str | int) else keep_column or ()
    slots = [sheet.find(str(name)) for name in named]
    label = None if label_column is None else sheet.find(str(label_column))
    keep = [keep] if isinstance(keep, str) else strings("keep", keep or ())

    with contextlib.ExitStack() as stack:
        if not isinstance(model, Paraphraser):
            model = stack.enter_context(Paraphraser.load(model, parser=parser))
        model.paraphrase_batch([], keep=keep, **options)  # A mistake in the options should leave no file.
        usual = {"n": 1, "min_score": 0, "tokenized": False}
        changed = sorted((name, value) for name, value in options.items() if value != usual.get(name))
        job = hashlib.sha256(repr((fingerprint(model), sheet.column, slots, label, keep, changed)).encode())
        for line in sheet.lines.verbatim():
            job.update(line.encode("utf-8", "replace"))
        total, classes = _survey(sheet, label)

        output = stack.enter_context(Output(path, job.hexdigest()))
        if output.steps:
            _log.info("resuming after row %d", output.counts["rows"])
        bar = stack.enter_context(tqdm(total=total, initial=output.counts["rows"], unit=" rows", disable=None))
        for records in itertools.islice(chunks(sheet.records(), _ROWS_AT_ONCE), output.steps, None):
            rows = [record.row for record in records if record.row]
            phrases = [[*keep, *_slot_values(sheet, record, slots)] for record in records if record.row]
            results = iter(model.paraphrase_batch(map(sheet.sentence, rows), keep=phrases, **options))
            counts, parts = Counter[str](), []
            for record in records:
                parts += [sheet.original(record)]
                parts += _new_rows(sheet, record, next(results), label, classes, counts) if record.row else ()
            output.write("".join(parts), counts)
            bar.update(len(rows))
        output.finish()
    return {name: int(output.counts[name]) for name in _COUNTS}


def _survey(sheet: Sheet, label: int | None) -> tuple[int, dict[int, str | None]]:
    """The number of rows, and the label of each text by its hash; None for a text that has several."""
    total, unreadable, classes = 0, 0, dict[int, str | None]()
    for row in sheet.rows():
        total, unreadable = total + 1, unreadable + bool(row.problem)
        if row.problem and unreadable <= _MOST_REPORTED:
            _log.warning("line %d is copied without paraphrases: %s", row.line, row.problem)
        elif not row.problem and label is not None:
            key, own = hash(gist(sheet.sentence(row))), row.cells[label]
            classes[key] = own if classes.get(key, own) == own else None
    return total, classes


def _slot_values(sheet: Sheet, record: Record, columns: list[int]) -> list[str]:
    is_readable = record.row is not None and not record.row.problem
    return [phrase for column in columns if is_readable for phrase in _phrases(sheet.values(record, column))]


def _phrases(value: Any) -> Iterator[str]:
    """A cell may be one phrase, several with `;`, `|` or `,` between, or a list or object as JSON or Python has it."""
    for read in (json.loads, ast.literal_eval):
        if isinstance(value, str) and value.startswith(("[", "{")):
            with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                value = read(value)
    if isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _phrases(item)
    elif isinstance(value, str):
        yield from dict.fromkeys([value, *re.split(r"[;|,]", value)])


def _new_rows(
    sheet: Sheet,
    record: Record,
    result: Result,
    label: int | None,
    classes: dict[int, str | None],
    counts: Counter[str],
) -> list[str]:
    assert record.row is not None
    rows = []
    for paraphrase in result:
        own, words = "" if label is None else record.row.cells[label], gist(paraphrase.text)
        if paraphrase.warnings:
            counts["warned"] += 1
        elif words == gist(result.source):
            counts["unchanged"] += 1
        elif classes.get(hash(words), own) != own:
            counts["other_class"] += 1
        else:
            rows.append(sheet.paraphrased(record, paraphrase.text))
    problem = bool(record.row.problem)
    counts.update(rows=1, added=len(rows), unreadable=problem, without_paraphrase=not (rows or problem))
    return rows
