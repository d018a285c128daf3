"""Reads labelled pairs, and draws those to train on and those to hold out."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import NOT_A_PARAPHRASE, ColumnChoice
from sgcp_jax.data.pairs import SentenceReader
from sgcp_jax.data.sample import sample
from sgcp_jax.errors import InputError
from sgcp_jax.models.classifier.spec import normal_form
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)


class Labelled(NamedTuple):
    texts: tuple[str, ...]  # One or two, in normal form.
    label: int  # Of a pair, 1 for a paraphrase.


def draw_labelled(
    locations: Sequence[str], train_pairs: int, val_pairs: int, positive_share: float
) -> tuple[list[Labelled], list[Labelled]]:
    """Both draws have that share of paraphrases. A small corpus gives fewer pairs, and holds out a fifth at most."""
    classes = _read(locations)
    if not all(classes):
        raise InputError(
            f"{', '.join(locations)}: found {len(classes[1])} paraphrases and {len(classes[0])} other pairs. A "
            "classifier needs both: give a table whose column `label` has 1 and 0."
        )
    shares = (1 - positive_share, positive_share)
    total = min(train_pairs + val_pairs, *(len(pairs) / share for pairs, share in zip(classes, shares, strict=True)))
    train: list[Labelled] = []
    val: list[Labelled] = []
    for pairs, share in zip(classes, shares, strict=True):
        ranks = sample(pairs, max(1, round(total * share)), seed=0)  # Every run holds out the same pairs.
        drawn = [pairs[identity] for identity in sorted(ranks, key=ranks.__getitem__)]
        held_out = round(min(val_pairs, total / 5) * share)
        train, val = train + drawn[held_out:], val + drawn[:held_out]
    return train, val


def _read(locations: Sequence[str]) -> tuple[dict[str, Labelled], dict[str, Labelled]]:
    """The pairs of each label, under a name that a pair shares with its reverse. Only its first row counts."""
    classes: tuple[dict[str, Labelled], dict[str, Labelled]] = ({}, {})
    for location in locations:
        unusable = []
        for entry in read_corpus(location, ColumnChoice(), SentenceReader(True, MAX_CHARACTERS))["train"]:
            first, second = (normal_form(sentence.text[:MAX_CHARACTERS]) for sentence in entry.pair[:2])
            identity, label = "\t".join(sorted([first, second])), int(not entry.reason)
            if entry.reason not in ("", NOT_A_PARAPHRASE) or not (first and second):
                unusable.append(f"line {entry.line}: {entry.detail or 'a sentence is empty'}")
            elif identity not in classes[1 - label]:
                classes[label].setdefault(identity, Labelled((first, second), label))
        if unusable:
            _log.warning("%s: left out %d rows. The first is %s", location, len(unusable), unusable[0])
    return classes
