"""Reads labelled pairs, and draws those to train on and those to hold out."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import NOT_A_PARAPHRASE, ColumnChoice
from sgcp_jax.data.normal_form import normal_form
from sgcp_jax.data.pairs import SentenceReader
from sgcp_jax.data.sample import sample
from sgcp_jax.errors import InputError
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)
_OTHER = 0
_PARAPHRASE = 1
_HELD_OUT_ONE_IN = 5  # At most.


class Labelled(NamedTuple):
    """A sentence or a pair, and its class. Its repr is in the fingerprint of a run's data."""

    texts: tuple[str, ...]  # One or two, in normal form.
    label: int  # Of a pair, 1 for a paraphrase.


@dataclasses.dataclass(frozen=True)
class LabelledRows:
    """The rows to train a classifier on, and those to hold out."""

    train: list[Labelled]
    val: list[Labelled]
    classes: int = 2


def draw_labelled(locations: Sequence[str], train_pairs: int, val_pairs: int, positive_share: float) -> LabelledRows:
    """Draws both splits with that share of paraphrases. A small corpus gives fewer, and holds out a fifth at most."""
    by_label = _read_pairs(locations)
    if not all(by_label.values()):
        raise InputError(
            f"{', '.join(locations)}: found {len(by_label[_PARAPHRASE])} paraphrases and {len(by_label[_OTHER])} other "
            "pairs. A classifier needs both: give a table whose column `label` has 1 and 0."
        )
    shares = {_OTHER: 1 - positive_share, _PARAPHRASE: positive_share}
    available = min(len(by_label[label]) / share for label, share in shares.items())
    total = min(train_pairs + val_pairs, available)

    rows = LabelledRows(train=[], val=[])
    for label, share in shares.items():
        pairs = by_label[label]
        ranks = sample(pairs, max(1, round(total * share)), seed=0)  # Every run holds out the same pairs.
        drawn = [pairs[identity] for identity in sorted(ranks, key=ranks.__getitem__)]
        held_out = round(min(val_pairs, total / _HELD_OUT_ONE_IN) * share)
        rows.val.extend(drawn[:held_out])
        rows.train.extend(drawn[held_out:])
    return rows


def _read_pairs(locations: Sequence[str]) -> dict[int, dict[str, Labelled]]:
    """Returns the pairs of each label, under a name that a pair shares with its reverse. Only its first row counts."""
    by_label: dict[int, dict[str, Labelled]] = {_OTHER: {}, _PARAPHRASE: {}}
    reader = SentenceReader(tokenized=True, max_words=MAX_CHARACTERS)
    for location in locations:
        problems = []
        for entry in read_corpus(location, ColumnChoice(), reader)["train"]:
            first = normal_form(entry.pair.source.text[:MAX_CHARACTERS])
            second = normal_form(entry.pair.target.text[:MAX_CHARACTERS])
            if entry.reason not in ("", NOT_A_PARAPHRASE) or not (first and second):
                problems.append(f"line {entry.line}: {entry.detail or 'a sentence is empty'}")
                continue
            identity = "\t".join(sorted([first, second]))
            if not any(identity in pairs for pairs in by_label.values()):
                label = _OTHER if entry.reason else _PARAPHRASE
                by_label[label][identity] = Labelled((first, second), label)
        if problems:
            _log.warning("%s: left out %d rows. The first is %s", location, len(problems), problems[0])
    return by_label
