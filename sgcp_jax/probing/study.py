"""The steps of a probe: label the texts, rewrite them, label the rewrites, and count what changed."""

import contextlib
import dataclasses
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.probing.classes import Classes
from sgcp_jax.probing.labels import Label
from sgcp_jax.probing.predictions import Predictions
from sgcp_jax.probing.report import Case, Flips, Mistake, Report
from sgcp_jax.probing.rewrites import Rewrite, trusted_rewrites
from sgcp_jax.probing.shapes import shape_of
from sgcp_jax.probing.spacing import spaced_like
from sgcp_jax.syntax.named import read_name
from sgcp_jax.text.tokens import MAX_LINE

_log = logging.getLogger(__name__)
_LEAST_TEXTS_TO_SUSPECT = 20  # So few may well have one label, or a label each.
_MOST_WAVERING = 3  # Flips. More than that is an error, unless still more are steady.
_MOST_REPEATS = 5  # A coin's flip then counts once in 1,024 times.


class Row(NamedTuple):
    """A text to probe."""

    number: int  # From 1.
    text: str
    label: Label | None  # The right one, if the user gave it.


@dataclasses.dataclass(frozen=True)
class Study:
    """Probes one predictor on some rows."""

    rows: Sequence[Row]
    predictions: Predictions
    model: Paraphraser
    options: Options

    def run(self) -> Report:
        """Returns the report. No flip in it rests on a label that the predictor gave only in an earlier run."""
        self.model.paraphrase_batch([], **dataclasses.asdict(self.options))  # A mistake in them should show first.
        rows = [row for row in self.rows if row.text.strip() and len(row.text) <= MAX_LINE]
        if self.options.tokenized:  # Its rewrites are in lower case.
            rows = [row._replace(text=row.text.lower()) for row in rows]
        classes = Classes(row.label for row in rows if row.label is not None)
        # The predictor comes before the slow rewriting, so that its faults show at once.
        before = self.predictions.of(row.text for row in rows)
        with self._forgetting_if_refused():
            classes.check_any_known(before.values())
        _warn_if_meaningless(before)
        rewrites = trusted_rewrites(self.model, list(before), self.options)

        mistakes = []
        tested = []
        for row in rows:
            if row.label is not None and not classes.are_same(row.label, before[row.text]):
                mistakes.append(Mistake(row.number, row.text, row.label, before[row.text]))
            elif rewrites[row.text]:
                tested.append(row)
        sent = {row.number: [spaced_like(row.text, rewrite.text) for rewrite in rewrites[row.text]] for row in tested}
        sent_texts = [text for texts in sent.values() for text in texts]
        after = self.predictions.of(sent_texts)

        cases = []
        tested_by_shape: Counter[str] = Counter()
        for row in tested:
            shapes = [self._shape(row, rewrite) for rewrite in rewrites[row.text]]
            tested_by_shape.update(set(shapes))
            for rewrite, text, shape in zip(rewrites[row.text], sent[row.number], shapes, strict=True):
                if not classes.are_same(before[row.text], after[text]):
                    cases.append(Case(row.number, row.text, text, before[row.text], after[text], rewrite.score, shape))
        if not self.predictions.confirm(_texts_of(cases)):
            return self.run()  # All the old labels have been dropped.
        with self._forgetting_if_refused():
            classes.check_flips(before.values(), [after[text] for text in sent_texts], cases)
        cases = self._repeatable(cases, classes)
        return Report(
            rows=len(self.rows),
            tested=len(tested),
            flipped=len({case.row for case in cases}),
            rewrites=sum(len(rewrites[row.text]) for row in tested),
            by_shape=_by_shape(tested_by_shape, cases),
            cases=sorted(cases, key=lambda case: -case.score),
            already_wrong=mistakes,
        )

    def _shape(self, row: Row, rewrite: Rewrite) -> str:
        """Returns the name that the user gave for the shape, or else a description of it."""
        template = self.options.template
        name = read_name(template) if isinstance(template, str) else None
        return name or shape_of(row.text, rewrite.text, rewrite.template)

    def _repeatable(self, cases: list[Case], classes: Classes) -> list[Case]:
        """Returns the flips whose two labels the predictor gives again, and warns of the others."""
        steady = cases
        for _ in range(_MOST_REPEATS):
            labels = self.predictions.again(_texts_of(steady))
            steady = [
                case
                for case in steady
                if classes.are_same(case.before, labels[case.source])
                and classes.are_same(case.after, labels[case.paraphrase])
            ]
            if len(steady) == len(cases):  # Only a predictor that has wavered is asked more than once again.
                return cases
        if len(cases) - len(steady) > max(len(steady), _MOST_WAVERING):  # A rate near 0 would then pass a CI.
            raise InputError(
                f"the predictor gave the same text another label when asked again, in {len(cases) - len(steady)} of "
                f"{len(cases)} flips. Turn off its sampling or dropout."
            )
        _log.warning(
            "%d of %d flips are not counted, since the predictor gave the same text another label when asked again. "
            "Turn off its sampling or dropout, or the flip rate means little.",
            len(cases) - len(steady),
            len(cases),
        )
        return steady

    @contextlib.contextmanager
    def _forgetting_if_refused(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            self.predictions.forget()  # The user is about to change the predictor.
            raise


def _warn_if_meaningless(labels: Mapping[str, Label]) -> None:
    """Warns of labels that would make the flip rate meaningless."""
    if len(labels) < _LEAST_TEXTS_TO_SUSPECT:
        return
    distinct = set(labels.values())
    if len(distinct) == 1:
        _log.warning("the predictor gave every text the label %.40r. Check that it works.", *distinct)
    elif len(distinct) == len(labels):
        _log.warning("the predictor gave every text another label. It should give a class, not a score or a text.")


def _texts_of(cases: Sequence[Case]) -> list[str]:
    return [text for case in cases for text in (case.source, case.paraphrase)]


def _by_shape(tested: Counter[str], cases: Sequence[Case]) -> dict[str, Flips]:
    flipped = Counter(shape for _row, shape in {(case.row, case.shape) for case in cases})
    shapes = sorted(tested, key=lambda shape: (-tested[shape], shape))
    return {shape: Flips(tested[shape], flipped[shape]) for shape in shapes}
