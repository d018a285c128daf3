"""Asks a predictor once for each text, in batches, and keeps the answers of a run until that run is finished."""

import contextlib
import json
import logging
import time
from collections.abc import Iterable
from pathlib import Path

from sgcp_jax.probing.calling import Labeller
from sgcp_jax.probing.labels import Label
from sgcp_jax.runtime.cache import cache_folder, key_digest
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.files import chunks

_log = logging.getLogger(__name__)
_EXPIRY_SECONDS = 7 * 24 * 60 * 60
_CHECKED_ONE_IN = 10
_MOST_CHECKED = 50


class Predictions:
    """The labels that a predictor has given.

    With a `job`, whose `repr` must tell this predictor and these texts from others, each batch is also noted in the
    cache, and the notes of an unfinished run are taken up. Nothing outside a predictor can prove that it is unchanged,
    so some of those are asked for again, and all are dropped if one differs.
    """

    def __init__(self, labeller: Labeller, batch_size: int, job: object = None) -> None:
        self._labeller = labeller
        self._batch_size = batch_size
        self._notes = None if job is None else _notes_file(job)
        self._labels = _read_notes(self._notes) if self._notes else {}
        self._inherited = set(self._labels)
        sample = list(self._labels)[::_CHECKED_ONE_IN]
        if sample and self.confirm(sample[:: 1 + len(sample) // _MOST_CHECKED]):
            _log.info("resuming with %d predictions of an unfinished run", len(self._labels))

    def of(self, texts: Iterable[str]) -> dict[str, Label]:
        """Returns the label of each text."""
        texts = list(dict.fromkeys(texts))
        self._ask([text for text in texts if text not in self._labels])
        return {text: self._labels[text] for text in texts}

    def confirm(self, texts: Iterable[str]) -> bool:
        """Asks again for those labels that an earlier run left, and tells whether they are still the same."""
        earlier = {text: self._labels[text] for text in texts if text in self._inherited}
        for batch in chunks(earlier, self._batch_size):
            if self._labeller(batch) != [earlier[text] for text in batch]:
                _log.info("the predictor has changed since the unfinished run, whose predictions are not used")
                self.forget()
                return False
        self._inherited.difference_update(earlier)
        return True

    def again(self, texts: Iterable[str]) -> dict[str, Label]:
        """Asks afresh for the label of each text, and keeps none of the answers."""
        labels: dict[str, Label] = {}
        for batch in chunks(dict.fromkeys(texts), self._batch_size):
            labels.update(zip(batch, self._labeller(batch), strict=True))
        return labels

    def forget(self) -> None:
        """Drops every label, and the notes. A finished run calls this, since the next may have another predictor."""
        self._labels = {}
        self._inherited = set()
        if self._notes:
            self._notes.unlink(missing_ok=True)

    def _ask(self, texts: list[str]) -> None:
        with progress_bar(total=len(texts), desc="predicting", unit=" texts", leave=False) as bar:
            for batch in chunks(texts, self._batch_size):
                labels = dict(zip(batch, self._labeller(batch), strict=True))
                self._labels.update(labels)
                if self._notes:
                    with self._notes.open("a", encoding="utf-8") as file:
                        file.write("\n" + json.dumps(labels))  # A kill may have cut the line before it short.
                bar.update(len(batch))


def _notes_file(job: object) -> Path:
    """Returns the file for a job's notes, after deleting those of runs that were given up long ago."""
    folder = cache_folder("probe-predictions")
    for path in folder.glob("*.jsonl"):
        with contextlib.suppress(OSError):  # Another run has just finished with it, or it is another user's.
            if time.time() - path.stat().st_mtime > _EXPIRY_SECONDS:
                path.unlink()
    return folder / f"{key_digest(job)}.jsonl"


def _read_notes(path: Path) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    with contextlib.suppress(FileNotFoundError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):
                labels.update(json.loads(line))
    return labels
