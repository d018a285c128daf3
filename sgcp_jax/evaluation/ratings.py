"""Human evaluation (section 4.3): a blind sheet for judges to fill, and the means and agreement of filled sheets."""

import csv
import hashlib
import itertools
import logging
import math
import random
import re
import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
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
    """A summary has each system's mean and number of ratings, and how well the judges agree."""

    means: dict[str, float | None]  # For each system: the mean over its rated outputs of each one's mean rating.
    ratings: dict[str, int]
    alpha: float | None  # Krippendorff's, on an interval scale.
    exact_agreement: float | None  # The share of pairs of ratings of one output that are equal.


class _Key(NamedTuple):
    """What the judges are not told."""

    systems: list[str]
    writers: dict[str, list[str]]  # For each output's id, the systems that wrote it.


class _Agreement(NamedTuple):
    alpha: float | None
    exact: float | None


def write_sheet(folder: Path, systems: list[Column], sources: Column, items: int, seed: int) -> int:
    """Writes a sheet for `items` sources, and its key, and returns the number of outputs to rate.

    An output that several systems wrote is rated once.
    """
    rows = [(line.number, line.cells) for line in aligned([sources, *systems]) if line.cells[sources.name]]
    if not rows:
        raise InputError(f"{sources.name} is blank. Give one source a line.")
    rng = random.Random(seed)
    sheet = []
    key = {}
    for line, cells in rng.sample(rows, min(items, len(rows))):
        source = cells[sources.name]
        outputs = sorted({cells[system.name] for system in systems})
        for output in rng.sample(outputs, len(outputs)):
            output_id = _output_id(line, source, output)
            writers = [system.name for system in systems if cells[system.name] == output]
            sheet.append([output_id, inert(source), inert(output), ""])
            key[output_id] = {"line": line, "systems": writers}
    system_names = list(dict.fromkeys(system.name for system in systems))
    FORMAT.check_vacant(folder)
    with locked(folder):
        FORMAT.claim(folder)
        with (folder / SHEET).open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
            csv.writer(file).writerows([_HEADER, *sheet])
        FORMAT.write(folder, {"systems": system_names, "outputs": key})
    return len(sheet)


def summarize(folder: Path, sheets: Sequence[str]) -> Summary:
    """Returns the summary of `sheets`, which are filled copies of the folder's sheet, one from each judge."""
    key = _read_key(folder)
    if len({Path(sheet).resolve() for sheet in sheets}) < len(sheets):
        raise InputError("a sheet is named twice. Name each judge's sheet once.")
    by_output = defaultdict(list)
    for sheet in sheets:
        for output_id, rating in _read_sheet(sheet, key.writers).items():
            by_output[output_id].append(rating)

    means = {}
    counts = {}
    for system in key.systems:
        outputs = [ratings for output_id, ratings in by_output.items() if system in key.writers[output_id]]
        means[system] = statistics.fmean(map(statistics.fmean, outputs)) if outputs else None
        counts[system] = sum(map(len, outputs))
    agreement = _agreement([ratings for ratings in by_output.values() if len(ratings) > 1])
    return Summary(means, counts, agreement.alpha, agreement.exact)


def _output_id(line: int, source: str, output: str) -> str:
    # It fits no other study's key, and begins with a letter so that no spreadsheet takes it for a number.
    digest = hashlib.sha256(repr((line, source, output)).encode()).hexdigest()
    return f"r{digest[:12]}"


def _read_key(folder: Path) -> _Key:
    manifest = FORMAT.read(folder)
    try:
        writers = {output_id: list(output["systems"]) for output_id, output in manifest["outputs"].items()}
        return _Key(list(manifest["systems"]), writers)
    except (LookupError, TypeError, AttributeError) as error:
        raise FORMAT.damaged(folder / FORMAT.manifest, error) from None


def _read_sheet(path: str, output_ids: Collection[str]) -> dict[str, int]:
    """Returns one judge's rating of each output that has one."""
    table = read_table(path, _is_header, header=True)
    if not _is_header(table.columns):
        raise InputError(f"{path} lacks the columns id and rating. Give a filled copy of {SHEET}, with its header.")
    id_column = _first_words(table.columns).index("id")
    rating_column = _first_words(table.columns).index("rating")
    ratings: dict[str, int] = {}
    for row in table.rows:
        place = f"{path}, line {row.line}"
        if row.problem:
            raise InputError(f"{place}: {row.problem}. Mend the row; a column of notes needs a heading.")
        output_id = row.cells[id_column]
        if not row.cells[rating_column]:
            continue
        if output_id not in output_ids or output_id in ratings:
            cause = "is rated twice" if output_id in ratings else "is not in this study"
            raise InputError(f"{place}: the id {output_id!r:.40} {cause}. Give one judge's copy of {SHEET}.")
        ratings[output_id] = _rating(row.cells[rating_column], place)
    if not ratings:
        raise InputError(f"{path} has no ratings. Fill its last column with 1 to 4.")
    if len(ratings) < len(output_ids):
        _log.warning("%s: %d of %d outputs are not rated.", path, len(output_ids) - len(ratings), len(output_ids))
    return ratings


def _is_header(cells: Sequence[str]) -> bool:
    return {"id", "rating"}.issubset(_first_words(cells))


def _first_words(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"(?s) .*", "", cell.lower()) for cell in cells]


def _rating(cell: str, place: str) -> int:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if number not in _SCALE:
        raise InputError(f"{place}: the rating is {cell!r:.40}. Give 1, 2, 3 or 4.")
    return int(number)


def _agreement(outputs: list[list[int]]) -> _Agreement:
    """Returns the agreement on outputs that each have several ratings."""
    if not outputs:
        return _Agreement(alpha=None, exact=None)
    pairs: list[tuple[int, int]] = []
    for ratings in outputs:
        pairs.extend(itertools.combinations(ratings, 2))
    equal_pairs = [(first, second) for first, second in pairs if first == second]
    return _Agreement(_alpha(outputs), len(equal_pairs) / len(pairs))


def _alpha(outputs: list[list[int]]) -> float | None:
    if len(set(itertools.chain.from_iterable(outputs))) == 1:
        return None  # Alpha is undefined when no rating differs.
    from nltk.metrics import AnnotationTask, interval_distance  # Takes seconds.

    annotations = []
    for item, ratings in enumerate(outputs):
        for judge, rating in enumerate(ratings):
            annotations.append((judge, item, rating))
    return AnnotationTask(annotations, interval_distance).alpha()
