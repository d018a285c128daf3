"""Which templates suit a sentence: counts of the shapes that sentences like it took in the training pairs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sgcp_jax.data.pairs import Pair
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree

LAYOUT = 1  # Raise it whenever the same pairs would give another bank, or a cached one will be taken for it.

_HEIGHTS = (2, 3, 4)
_LEAST_PAIRS, _LEAST_USES, _MOST_OF_A_KEY = 5, 2, 16
_TRUST = 10  # The number of pairs at which a key has half of its weight.
# The weight of each kind of key, which says more about a sentence the later it is.
_WEIGHTS = {"top": 0.02, "shape 2": 0.3, "word and shape": 1, "shape 3": 1, "words": 1, "shape 4": 1}


class Bank:
    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        content = json.loads(serialized)
        self._templates: list[str] = content["templates"]
        self._keys: dict[str, list[int]] = content["keys"]  # The number of pairs, then each template and its uses.

    @classmethod
    def learn(cls, pairs: Iterable[Pair]) -> "Bank":
        totals: Counter[str] = Counter()
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            source = read_tree(pair.source.parse)
            if source.children[0].label == "X":  # Words in no order that a user would give.
                continue
            own, other = _skeletons(source), _skeletons(read_tree(pair.target.parse))
            # The lowest cut that shows a change, and the next, which tells the model more of how to make it.
            changed = list(dict.fromkeys(new for old, new in zip(own, other, strict=True) if old != new))[:2]
            for key, _ in _keys(source, own):
                totals[key] += 1
                uses[key].update(changed)

        numbers: dict[str, int] = {}
        keys = {}
        for key, total in totals.items():
            best = [found for found in uses[key].most_common(_MOST_OF_A_KEY) if found[1] >= _LEAST_USES]
            if total >= _LEAST_PAIRS and best:
                keys[key] = [
                    total,
                    *(n for tree, count in best for n in (numbers.setdefault(tree, len(numbers)), count)),
                ]
        return cls(json.dumps({"templates": list(numbers), "keys": keys}, separators=(",", ":")).encode())

    def chances(self, source: Tree) -> dict[str, float]:
        """For each template that sentences like `source` took, about the share of them that did."""
        own, found, weights = _skeletons(source), defaultdict[int, float](float), 0.0
        for key, weight in _keys(source, own):
            if key in self._keys:
                total, *numbers = self._keys[key]
                weights += weight * total / (total + _TRUST)
                for template, count in zip(numbers[::2], numbers[1::2], strict=True):
                    found[template] += weight * count / (total + _TRUST)
        shares = {self._templates[number]: share / weights for number, share in found.items()}
        return {template: share for template, share in shares.items() if template not in own}


def _skeletons(parse: Tree) -> list[str]:
    skeleton = parse.skeleton()
    return [write_tree(skeleton.pruned(height)) for height in _HEIGHTS]


def _keys(source: Tree, skeletons: list[str]) -> Iterator[tuple[str, float]]:
    words = [word.lower() for word in source.tokens()[:3]]
    values = [
        source.children[0].label,
        skeletons[0],
        f"{words[0]} {skeletons[0]}",
        skeletons[1],
        " ".join(words),
        skeletons[2],
    ]
    for (kind, weight), value in zip(_WEIGHTS.items(), values, strict=True):
        if kind != "words" or len(source.tokens()) > len(words) + 1:  # A key never spells a whole sentence.
            yield f"{kind}: {value}", weight
