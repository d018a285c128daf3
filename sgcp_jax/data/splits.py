"""Draws a corpus's validation and test pairs from its training pairs."""

from collections.abc import Mapping
from pathlib import Path

from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.sample import sample
from sgcp_jax.data.spool import Spool
from sgcp_jax.errors import InputError

_MOST_DRAWN = 3000  # The size of QQP-Pos's validation and test sets.
_DRAWN_ONE_IN = 20

Corpus = dict[str, Spool]  # The rows of each split.
HeldOut = Mapping[str, str | int | None]  # For `val` and `test`: a corpus to read, a number of pairs to draw, or None.


def sizes_to_draw(corpus: Corpus, held_out: HeldOut) -> dict[str, int]:
    """Returns how many pairs to draw for each split that has none yet: as many as asked, or else a twentieth."""
    asked_sizes = {split: request for split, request in held_out.items() if isinstance(request, int)}
    # Beyond this many distinct pairs, their number changes nothing.
    enough = _DRAWN_ONE_IN * _MOST_DRAWN + sum(asked_sizes.values())
    available = _count_distinct_pairs(corpus["train"], most=enough)
    default_size = min(available // _DRAWN_ONE_IN, _MOST_DRAWN)

    sizes = {}
    for split in held_out:
        if split not in corpus or not corpus[split].kept:
            sizes[split] = asked_sizes.get(split, default_size)
    if sum(sizes.values()) >= available:
        raise InputError(
            f"drawing {tally(sizes)} pairs from {available} leaves none to train on. Lower --val or --test."
        )
    return sizes


def draw_splits(corpus: Corpus, out: Path, sizes: Mapping[str, int], seed: int) -> None:
    """Moves pairs out of `train`. Which ones depends on the seed and their text, not on the order of rows."""
    if not any(sizes.values()):
        return
    all_rows = corpus["train"]
    split_of = _assign_splits(all_rows, sizes, seed)
    corpus["train"] = Spool(out)
    for split in sizes:
        if split not in corpus:
            corpus[split] = Spool(out)

    moved = set()
    for entry in all_rows:
        identity = _identity(entry.pair)
        if entry.reason or identity not in split_of:
            corpus["train"].append(entry)
        elif identity in moved:
            detail = f"the same pair was drawn for {split_of[identity]}"
            corpus["train"].append(entry._replace(reason="repeated", detail=detail))
        else:
            corpus[split_of[identity]].append(entry)
            moved.add(identity)


def tally(counts: Mapping[str, int]) -> str:
    """Returns named counts as a list for a message.

    >>> tally({"val": 5, "test": 3})
    '5 val, 3 test'
    """
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _assign_splits(rows: Spool, sizes: Mapping[str, int], seed: int) -> dict[str, str]:
    """Returns the split of each drawn pair, by the pair's identity."""
    ranks = sample(map(_identity, rows.pairs()), sum(sizes.values()), seed)
    identities = sorted(ranks, key=lambda identity: ranks[identity])
    splits = []
    for split, size in sizes.items():
        splits += [split] * size
    return dict(zip(identities, splits, strict=True))


def _count_distinct_pairs(rows: Spool, most: int) -> int:
    identities = set()
    for pair in rows.pairs():
        identities.add(_identity(pair))
        if len(identities) == most:
            break
    return len(identities)


def _identity(pair: Pair) -> str:
    """Returns a text that is the same for a pair and its reverse, since training uses both."""
    return "\t".join(sorted([pair.source.text.lower(), pair.target.text.lower()]))
