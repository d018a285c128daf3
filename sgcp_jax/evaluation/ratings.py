"""Human evaluation (section 4.3): a blind sheet for judges to fill, and the means and agreement of filled sheets."""

import csv
import hashlib
import logging
import math
import random
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.rows import Column, aligned
from sgcp_jax.runtime.folders import FolderFormat, locked
from sgcp_jax.text.tables import inert, read_table

FORMAT = FolderFormat("rating study", "key.json", version=1, made_by="sgcp rating-sheet")
SHEET = "sheet.csv"

_log = logging.getLogger(__name__)
_SCALE = (1, 2, 3, 4)
_HEADER = ("id", "source", "output", "rating (1 = none of the source's meaning, 4 = all of it)")


class Summary(NamedTuple):
    means: dict[str, float | None]  # For each system: the mean over its rated outputs of each one's mean rating.
    ratings: dict[str, int]
    alpha: float | None  # Krippendorff's, on an interval scale.
    exact_agreement: float | None  # The share of pairs of ratings of one output that are equal.


def write_sheet(folder: Path, systems: list[Column], sources: Column, items: int, seed: int) -> int:
    """Returns the number of outputs to rate. One that several systems wrote is rated once."""
    rows = [(number, cells) for number, cells in aligned([sources, *systems]) if cells[sources.name]]
    if not rows:
        raise InputError(f"{sources.name} is blank. Give one source a line.")
    draw, sheet, key = random.Random(seed), [], {}
    for number, cells in draw.sample(rows, min(items, len(rows))):
        outputs = sorted({cells[system.name] for system in systems})
        for output in draw.sample(outputs, len(outputs)):
            # It fits no other study's key, and begins with a letter so that no spreadsheet takes it for a number.
            name = "r" + hashlib.sha256(repr((number, cells[sources.name], output)).encode()).hexdigest()[:12]
            sheet.append([name, inert(cells[sources.name]), inert(output), ""])
            key[name] = {"line": number, "systems": [system.name for system in systems if cells[system.name] == output]}
    FORMAT.check_vacant(folder)
    with locked(folder):
        FORMAT.claim(folder)
        with (folder / SHEET).open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
            csv.writer(file).writerows([_HEADER, *sheet])
        FORMAT.write(folder, {"systems": list(dict(systems)), "outputs": key})
    return len(sheet)


def summarize(folder: Path, sheets: Sequence[str]) -> Summary:
    """`sheets` are filled copies of the folder's sheet, one from each judge."""
    key = FORMAT.read(folder)
    try:
        writers = {name: list(output["systems"]) for name, output in key["outputs"].items()}
        systems = list(key["systems"])
    except (LookupError, TypeError, AttributeError) as error:
        raise FORMAT.damaged(folder / FORMAT.manifest, error) from None
    if len({Path(sheet).resolve() for sheet in sheets}) < len(sheets):
        raise InputError("a sheet is named twice. Name each judge's sheet once.")
    by_output = defaultdict(list)
    for sheet in sheets:
        for name, rating in _read_sheet(sheet, writers).items():
            by_output[name].append(rating)

    rated = {system: [given for name, given in by_output.items() if system in writers[name]] for system in systems}
    means = {system: statistics.fmean(map(statistics.fmean, own)) if own else None for system, own in rated.items()}
    counts = {system: sum(map(len, own)) for system, own in rated.items()}
    return Summary(means, counts, *_agreement([given for given in by_output.values() if len(given) > 1]))


def _read_sheet(path: str, known: Mapping[str, object]) -> dict[str, int]:
    def places(cells: Sequence[str]) -> list[int]:
        names = [cell.lower().partition(" ")[0] for cell in cells]
        return [names.index(name) for name in ("id", "rating") if name in names]

    table = read_table(path, lambda cells: len(places(cells)) == 2)
    if len(columns := places(table.columns)) < 2:
        raise InputError(f"{path} lacks the columns id and rating. Give a filled copy of {SHEET}, with its header.")
    ratings: dict[str, int] = {}
    for row in table.rows:
        name, rating = (row.cells[column] for column in columns)
        if row.problem:
            raise InputError(
                f"{path}, line {row.line}: {row.problem}. Mend the row; a column of notes needs a heading."
            )
        if not rating:
            continue
        if name not in known or name in ratings:
            cause = "is rated twice" if name in ratings else "is not in this study"
            raise InputError(f"{path}, line {row.line}: the id {name!r:.40} {cause}. Give one judge's copy of {SHEET}.")
        if (value := _number(rating)) not in _SCALE:
            raise InputError(f"{path}, line {row.line}: the rating is {rating!r:.40}. Give 1, 2, 3 or 4.")
        ratings[name] = int(value)
    if not ratings:
        raise InputError(f"{path} has no ratings. Fill its last column with 1 to 4.")
    if len(ratings) < len(known):
        _log.warning("%s: %d of %d outputs are not rated.", path, len(known) - len(ratings), len(known))
    return ratings


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def _agreement(outputs: list[list[int]]) -> tuple[float | None, float | None]:
    if not outputs:
        return None, None
    from nltk.metrics import AnnotationTask, interval_distance  # Takes seconds.

    equal = sum(given.count(rating) - 1 for given in outputs for rating in given)
    share = equal / sum(len(given) * (len(given) - 1) for given in outputs)
    triples = [(judge, item, rating) for item, given in enumerate(outputs) for judge, rating in enumerate(given)]
    varies = len({rating for *_, rating in triples}) > 1  # Otherwise alpha is undefined.
    return AnnotationTask(triples, interval_distance).alpha() if varies else None, share
