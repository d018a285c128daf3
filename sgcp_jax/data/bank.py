"""Which templates suit a sentence: counts of the shapes that sentences like it took in the training pairs."""

import hashlib
import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sgcp_jax.data.pairs import Pair, PairCorpus
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree

BANK_FILE = "templates.json"  # Its name in an exported model.

_LAYOUT = 1  # Raise it whenever the same pairs would give another bank, or a cached one will be taken for it.
_MOST_PAIRS = 400_000  # Their counts are held in memory.
_HEIGHTS = (2, 3, 4)
_LEAST_PAIRS = 5  # Of a key that is kept.
_LEAST_USES = 2  # Of a template that is kept under a key.
_MOST_OF_A_KEY = 16
_TRUST = 10  # The number of pairs at which a key has half of its weight.
_OPENING_WORDS = 3


class _Key(NamedTuple):
    """One thing that sentences may have in common."""

    name: str
    weight: float  # Greater for what says more about a sentence.


class Bank:
    """For each key, the number of training pairs whose source had it, and the templates that their targets took."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        content = json.loads(serialized)
        self._templates: list[str] = content["templates"]
        # The number of pairs, and then each template's place in `_templates` followed by its uses.
        self._keys: dict[str, list[int]] = content["keys"]

    def __repr__(self) -> str:
        """Is the same in every process, since a generator's identity may hold it."""
        return f"Bank({hashlib.sha256(self.serialized).hexdigest()[:16]})"

    @classmethod
    def learn(cls, pairs: Iterable[Pair]) -> "Bank":
        """Counts the templates of parsed pairs."""
        totals: Counter[str] = Counter()
        uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            source = read_tree(pair.source.parse)
            if source.children[0].label == "X":  # Words in no order that a user would give.
                continue
            source_shapes = _skeletons(source)
            target_shapes = _skeletons(read_tree(pair.target.parse))
            changed = dict.fromkeys(new for old, new in zip(source_shapes, target_shapes, strict=True) if old != new)
            # The lowest cut that shows a change, and the next, which tells the model more of how to make it.
            templates = list(changed)[:2]
            for key in _keys(source, source_shapes):
                totals[key.name] += 1
                uses[key.name].update(templates)
        return cls._from_counts(totals, uses)

    def updated(self, newer: "Bank") -> "Bank":
        """Returns a bank with the counts of `newer` for the keys that it has, and this bank's for the rest."""
        totals = {}
        uses = {}
        for bank in (self, newer):
            for key in bank._keys:
                total, template_uses = bank._counts(key)
                totals[key] = total
                uses[key] = Counter(template_uses)
        return self._from_counts(totals, uses)

    def chances(self, source: Tree) -> dict[str, float]:
        """Returns each template that sentences like `source` took, with about the share of them that did."""
        source_shapes = _skeletons(source)
        votes: defaultdict[str, float] = defaultdict(float)
        total_weight = 0.0
        for key in _keys(source, source_shapes):
            if key.name in self._keys:
                total, template_uses = self._counts(key.name)
                total_weight += key.weight * total / (total + _TRUST)
                for template, count in template_uses.items():
                    votes[template] += key.weight * count / (total + _TRUST)
        return {template: vote / total_weight for template, vote in votes.items() if template not in source_shapes}

    def _counts(self, key: str) -> tuple[int, dict[str, int]]:
        """Returns the number of pairs with that key, and the uses of each template among them."""
        total, *numbers = self._keys[key]
        templates = [self._templates[place] for place in numbers[::2]]
        return total, dict(zip(templates, numbers[1::2], strict=True))

    @classmethod
    def _from_counts(cls, totals: Mapping[str, int], uses: Mapping[str, Counter[str]]) -> "Bank":
        places: dict[str, int] = {}
        keys = {}
        for key, total in totals.items():
            commonest = uses[key].most_common(_MOST_OF_A_KEY)
            kept = {template: count for template, count in commonest if count >= _LEAST_USES}
            if total < _LEAST_PAIRS or not kept:
                continue
            keys[key] = [total]
            for template, count in kept.items():
                keys[key] += [places.setdefault(template, len(places)), count]
        return cls(json.dumps({"templates": list(places), "keys": keys}, separators=(",", ":")).encode())


def learn_bank(corpus: PairCorpus, examples: int) -> Bank:
    """Returns the bank of a corpus's training pairs, or of a part of them if they make very many `examples`."""
    stride = 1 + examples // _MOST_PAIRS

    def learn() -> bytes:
        pairs = itertools.islice(corpus.pairs("train"), 0, None, stride)
        return Bank.learn(progress_bar(pairs, desc="counting templates", unit=" pairs", leave=False)).serialized

    return Bank(remembered("banks", (_LAYOUT, corpus.fingerprint, stride), learn))


def _skeletons(parse: Tree) -> list[str]:
    skeleton = parse.skeleton()
    return [write_tree(skeleton.pruned(height)) for height in _HEIGHTS]


def _keys(source: Tree, skeletons: list[str]) -> list[_Key]:
    words = [word.lower() for word in source.tokens()]
    shape_2, shape_3, shape_4 = skeletons
    keys = [
        _Key(f"top: {source.children[0].label}", 0.02),
        _Key(f"shape 2: {shape_2}", 0.3),
        _Key(f"word and shape: {words[0]} {shape_2}", 1),
        _Key(f"shape 3: {shape_3}", 1),
    ]
    if len(words) > _OPENING_WORDS + 1:  # A key never spells a whole sentence.
        keys.append(_Key(f"words: {' '.join(words[:_OPENING_WORDS])}", 1))
    return [*keys, _Key(f"shape 4: {shape_4}", 1)]
