"""Trains a classifier with and without paraphrases, and attacks each (Huang et al. 2022, 4.2 and appendix C)."""

import functools
import hashlib
import itertools
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ml_collections import ConfigDict

from sgcp_jax.contracts import Classifier
from sgcp_jax.data.labelled import Labelled, LabelledRows
from sgcp_jax.data.normal_form import normal_form
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.metrics import Measure, percentage
from sgcp_jax.evaluation.significance import Estimate, compare
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.api import fingerprint
from sgcp_jax.robustness.labelled import Table
from sgcp_jax.robustness.referee import Referee
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.folders import FolderFormat
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.named import NAMED
from sgcp_jax.text.files import chunks
from sgcp_jax.training.checkpoints import read_weights
from sgcp_jax.training.loop import train
from sgcp_jax.training.work_folder import WorkFolder

FORMAT = FolderFormat("robustness study", "robustness.json", 1, "sgcp robustness")
PLAIN = "plain"

_log = logging.getLogger(__name__)
_AUGMENTING_TEMPLATES = 4
_WEIGHT_OF_AN_ORIGINAL = _AUGMENTING_TEMPLATES  # It counts as much as all its paraphrases.
_ROWS_AT_ONCE = 1000  # The most work that a kill can lose.
_BEAM = 2
_LAYOUT = 1  # Raise it whenever the same models would give other paraphrases or warnings.
_SAMPLES = 10_000


class Rewrite(NamedTuple):
    """A paraphrase of a row's text."""

    text: str
    is_warned: bool


class Finding(NamedTuple):
    """How one classifier did on one test table, in percentages of its rows, each with a 95% bootstrap interval."""

    test: str
    classifier: str
    rows: int
    accuracy: Estimate
    broken: Estimate  # Some paraphrase changes the prediction.
    broken_unwarned: Estimate  # Some paraphrase that carries no warning does.
    accuracy_change: Estimate  # From the plain classifier's, on the same rows.
    broken_change: Estimate

    def as_json(self) -> dict[str, object]:
        """Returns the fields by their names, with each estimate as an object of its own."""
        fields = self._asdict()
        return {key: value._asdict() if isinstance(value, Estimate) else value for key, value in fields.items()}


class _Outcomes(NamedTuple):
    """For each row of a test table, whether each of these holds."""

    right: Measure
    broken: Measure
    broken_unwarned: Measure


class Study(NamedTuple):
    """A study's folder and settings."""

    folder: Path
    config: ConfigDict  # A classifier's.
    classes: Sequence[str]
    tokenized: bool
    referee: Referee | None = None  # Without one, a paraphrase is fair if its paraphraser gave it no warning.

    def findings(
        self,
        data: Table,
        tests: Sequence[Table],
        augmenters: Mapping[str, Paraphraser],
        attacker: Paraphraser,
        count: int,
    ) -> Iterator[Finding]:
        """Yields a finding for each classifier and test. The attack has the first `count` named templates."""
        for name, model in augmenters.items():
            if fingerprint(model) == fingerprint(attacker):
                _log.warning("%s both augments and attacks, so its gain says little of other attacks.", name)
        attacks = [self._rewrites(attacker, test, count) for test in tests]

        plain_outcomes: list[_Outcomes] = []
        for name, augmenter in [(PLAIN, None), *augmenters.items()]:
            _log.info("the %s classifier", name)
            classifier = self._trained(self._training_rows(data, augmenter))
            outcomes = [
                self._outcomes(classifier, test, attack, data.text_is_second)
                for test, attack in zip(tests, attacks, strict=True)
            ]
            if augmenter is None:
                plain_outcomes = outcomes
            for test, test_outcomes, plain in zip(tests, outcomes, plain_outcomes, strict=True):
                yield self._finding(test, name, test_outcomes, plain)

    def _finding(self, test: Table, name: str, outcomes: _Outcomes, plain: _Outcomes) -> Finding:
        seed = self.config.seed
        right = compare(outcomes.right, plain.right, _SAMPLES, seed)
        broken = compare(outcomes.broken, plain.broken, _SAMPLES, seed)
        unwarned = compare(outcomes.broken_unwarned, plain.broken_unwarned, _SAMPLES, seed)
        return Finding(
            test.path, name, len(test.rows), right.a, broken.a, unwarned.a, right.difference, broken.difference
        )

    def _rewrites(self, model: Paraphraser, table: Table, count: int) -> list[list[Rewrite]]:
        """Returns each row's paraphrase in each of the first `count` named templates, where the model gives one."""
        templates = list(NAMED)[:count]
        identity = fingerprint(model)
        texts = progress_bar([row.text for row in table.rows], "paraphrasing", unit=" rows", leave=False)
        rewrites = []
        for chunk in chunks(texts, _ROWS_AT_ONCE):
            key = (_LAYOUT, identity, templates, self.tokenized, chunk)
            stored = remembered("paraphrases", key, functools.partial(self._rewrites_as_json, model, chunk, templates))
            rewrites += [list(map(Rewrite._make, row)) for row in json.loads(stored)]
        if not any(rewrites):
            raise InputError(f"a model gave no paraphrase of any row of {table.path}. Name one that follows templates.")
        _log.info("%s: %d paraphrases of %d rows", table.path, sum(map(len, rewrites)), len(rewrites))
        return rewrites

    def _rewrites_as_json(self, model: Paraphraser, texts: list[str], templates: list[str]) -> bytes:
        sources = [text for text in texts for _ in templates]
        results = model.paraphrase_batch(sources, template=templates * len(texts), beam=_BEAM, tokenized=self.tokenized)
        rows = []
        for row_results in chunks(results, len(templates)):
            rows.append([Rewrite(item.text, bool(item.warnings)) for result in row_results for item in result])
        return json.dumps(rows).encode()

    def _training_rows(self, data: Table, augmenter: Paraphraser | None) -> list[Labelled]:
        """Returns the rows with their paraphrases, if there is an augmenter. An original is repeated for its weight."""
        texts_by_row = [[row.text] for row in data.rows]
        if augmenter:
            rewrites_by_row = self._rewrites(augmenter, data, _AUGMENTING_TEMPLATES)
            texts_by_row = [
                [row.text] * _WEIGHT_OF_AN_ORIGINAL + [rewrite.text for rewrite in rewrites]
                for row, rewrites in zip(data.rows, rewrites_by_row, strict=True)
            ]
        examples = []
        for row, texts in zip(data.rows, texts_by_row, strict=True):
            label = self.classes.index(row.label)
            for text in texts:
                examples.append(Labelled(tuple(map(normal_form, row.with_text(text, data.text_is_second))), label))
        return examples

    def _trained(self, rows: list[Labelled]) -> Classifier:
        data = LabelledRows(train=rows, val=[], classes=len(self.classes))
        task = registry.KINDS[self.config.kind].make_task(self.config, data, None)
        identity = hashlib.sha256(repr((task.data_fingerprint, self.config.to_dict())).encode()).hexdigest()
        folder = self.folder / f"classifier-{identity[:12]}"
        with WorkFolder(folder) as work:
            if not train(task, self.config, work):
                raise KeyboardInterrupt
        _, params = read_weights(folder, "latest")
        return registry.load(Export(task.description, params, folder), "classifier")

    def _outcomes(
        self, classifier: Classifier, test: Table, attack: list[list[Rewrite]], text_is_second: bool
    ) -> _Outcomes:
        inputs = []
        for row, rewrites in zip(test.rows, attack, strict=True):
            inputs.append(row.with_text(row.text, text_is_second))
            inputs += [row.with_text(rewrite.text, text_is_second) for rewrite in rewrites]
        distinct = list(dict.fromkeys(inputs))
        class_of = dict(zip(distinct, classifier.classes(distinct).tolist(), strict=True))

        right = []
        flips_by_row: list[list[Rewrite]] = []
        for row, rewrites in zip(test.rows, attack, strict=True):
            predicted = class_of[row.with_text(row.text, text_is_second)]
            flips = [item for item in rewrites if class_of[row.with_text(item.text, text_is_second)] != predicted]
            right.append(self.classes[predicted] == row.label)
            flips_by_row.append(flips)
        return _Outcomes(
            percentage(right), percentage(map(bool, flips_by_row)), self._fairly_broken(test, flips_by_row)
        )

    def _fairly_broken(self, test: Table, flips_by_row: list[list[Rewrite]]) -> Measure:
        """Tells for each row whether a paraphrase without a warning changes its prediction."""
        if self.referee is None:
            return percentage(any(not flip.is_warned for flip in flips) for flips in flips_by_row)
        rows_and_flips = zip(test.rows, flips_by_row, strict=True)
        attacks_by_row = [[(row.text, flip.text) for flip in flips] for row, flips in rows_and_flips]
        passed = self.referee.passed(itertools.chain.from_iterable(attacks_by_row))
        return percentage(not passed.isdisjoint(attacks) for attacks in attacks_by_row)
