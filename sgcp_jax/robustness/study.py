"""Trains a classifier with and without paraphrases, and attacks each (Huang et al. 2022, 4.2 and appendix C)."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ml_collections import ConfigDict
from tqdm import tqdm

from sgcp_jax.data.labelled import Labelled
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.metrics import Measure
from sgcp_jax.evaluation.significance import Estimate, compare
from sgcp_jax.models.classifier.inference import Detector
from sgcp_jax.models.classifier.spec import ClassifierSpec, normal_form
from sgcp_jax.models.classifier.task import labelling_task
from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.api import fingerprint
from sgcp_jax.robustness.labelled import Table
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.folders import FolderFormat
from sgcp_jax.syntax.named import NAMED
from sgcp_jax.text.files import chunks
from sgcp_jax.training.checkpoints import read_weights
from sgcp_jax.training.loop import train
from sgcp_jax.training.work_folder import WorkFolder

FORMAT = FolderFormat("robustness study", "robustness.json", 1, "sgcp robustness")
PLAIN = "plain"

_log = logging.getLogger(__name__)
_AUGMENTING_TEMPLATES = _WEIGHT_OF_AN_ORIGINAL = 4
_ROWS_AT_ONCE = 1000  # The most work that a kill can lose.
_BEAM = 2
_LAYOUT = 1  # Raise it whenever the same models would give other paraphrases or warnings.
_SAMPLES = 10_000


class Rewrite(NamedTuple):
    text: str
    is_warned: bool


class Finding(NamedTuple):
    """Percentages of a test table's rows, each with its 95% bootstrap interval."""

    test: str
    classifier: str
    rows: int
    accuracy: Estimate
    broken: Estimate  # Some paraphrase changes the prediction.
    broken_unwarned: Estimate  # Some paraphrase that carries no warning does.
    accuracy_change: Estimate  # From the plain classifier's, on the same rows.
    broken_change: Estimate

    def as_json(self) -> dict[str, object]:
        return {key: own._asdict() if isinstance(own, Estimate) else own for key, own in self._asdict().items()}


class Study(NamedTuple):
    folder: Path
    config: ConfigDict  # A classifier's.
    classes: Sequence[str]
    tokenized: bool

    def findings(
        self,
        data: Table,
        tests: Sequence[Table],
        augmenters: Mapping[str, Paraphraser],
        attacker: Paraphraser,
        count: int,
    ) -> Iterator[Finding]:
        """The attack has the first `count` named templates."""
        for name, model in augmenters.items():
            if fingerprint(model) == fingerprint(attacker):
                raise InputError(f"{name} would both augment and attack. Name another model with --attack-with.")
        attacks = [self._rewrites(attacker, test, count) for test in tests]
        baselines: list[list[Measure]] = []
        for name, augmenter in [(PLAIN, None), *augmenters.items()]:
            _log.info("the %s classifier", name)
            detector = self._trained(self._training_rows(data, augmenter))
            found = [self._measures(detector, data, *pair) for pair in zip(tests, attacks, strict=True)]
            baselines = baselines or found
            for test, own, plain in zip(tests, found, baselines, strict=True):
                compared = [compare(*pair, _SAMPLES, self.config.seed) for pair in zip(own, plain, strict=True)]
                changes = (item.difference for item in compared[:2])
                yield Finding(test.path, name, len(test.rows), *(item.a for item in compared), *changes)

    def _rewrites(self, model: Paraphraser, table: Table, count: int) -> list[list[Rewrite]]:
        """For each row, its paraphrase in each template where the model gives one."""
        templates, identity = list(NAMED)[:count], fingerprint(model)

        def rewrite(texts: list[str]) -> list[list[Rewrite]]:
            def make() -> bytes:
                sources = [text for text in texts for _ in templates]
                results = model.paraphrase_batch(
                    sources, template=templates * len(texts), beam=_BEAM, tokenized=self.tokenized
                )
                rows = [
                    [(item.text, bool(item.warnings)) for own in row for item in own] for row in chunks(results, count)
                ]
                return json.dumps(rows).encode()

            stored = remembered("paraphrases", (_LAYOUT, identity, templates, self.tokenized, texts), make)
            return [[Rewrite(*item) for item in row] for row in json.loads(stored)]

        texts = tqdm([row.text for row in table.rows], "paraphrasing", unit=" rows", leave=False, disable=None)
        found = [row for part in chunks(texts, _ROWS_AT_ONCE) for row in rewrite(part)]
        _log.info("%s: %d paraphrases of %d rows", table.path, sum(map(len, found)), len(found))
        return found

    def _training_rows(self, data: Table, augmenter: Paraphraser | None) -> list[Labelled]:
        """An original is repeated to give it its weight."""
        rewrites = self._rewrites(augmenter, data, _AUGMENTING_TEMPLATES) if augmenter else [[]] * len(data.rows)
        return [
            Labelled(tuple(map(normal_form, row.with_text(text, data.text_is_second))), self.classes.index(row.label))
            for row, own in zip(data.rows, rewrites, strict=True)
            for text in [row.text] * (_WEIGHT_OF_AN_ORIGINAL if augmenter else 1) + [item.text for item in own]
        ]

    def _trained(self, rows: list[Labelled]) -> Detector:
        task = labelling_task(self.config, (rows, []), len(self.classes))
        identity = hashlib.sha256(repr((task.data_fingerprint, self.config.to_dict())).encode()).hexdigest()
        folder = self.folder / f"classifier-{identity[:12]}"
        with WorkFolder(folder) as work:
            if not train(task, self.config, work):
                raise KeyboardInterrupt
        return Detector(ClassifierSpec.described_by(task.description, folder), read_weights(folder, "latest")[1])

    def _measures(self, detector: Detector, data: Table, test: Table, attacks: list[list[Rewrite]]) -> list[Measure]:
        """Accuracy and the two broken rates."""
        inputs = [
            [row.with_text(text, data.text_is_second) for text in [row.text, *(item.text for item in own)]]
            for row, own in zip(test.rows, attacks, strict=True)
        ]
        distinct = list(dict.fromkeys(texts for own in inputs for texts in own))
        predicted = dict(zip(distinct, detector.classes(distinct).tolist(), strict=True))
        outcomes = []
        for row, (original, *others), own in zip(test.rows, inputs, attacks, strict=True):
            flips = [item for item, texts in zip(own, others, strict=True) if predicted[texts] != predicted[original]]
            is_right = self.classes[predicted[original]] == row.label
            outcomes.append((is_right, bool(flips), any(not item.is_warned for item in flips)))
        return [
            Measure(column[:, None], lambda sums: 100 * sums[0] / len(outcomes), "")
            for column in np.array(outcomes, float).T
        ]
