"""The syntactic metrics: tree edit distances, and template matching accuracy."""

import contextlib
import logging
from collections.abc import Iterable, Sequence

from tqdm import tqdm

from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.evaluation.rows import Row
from sgcp_jax.parsers.corenlp import install
from sgcp_jax.parsers.corenlp.process import CoreNLPProcess, java_command
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.syntax.distance import edit_distance, flatten
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import tokenize

_log = logging.getLogger(__name__)
_MODEL_NAMES = {install.PCFG: "PCFG", install.SHIFT_REDUCE: "shift-reduce"}
_TMA_HEIGHT = 2
_CHUNK = 200
_NO_TREE = Tree(ROOT)


class TreeJudge(contextlib.ExitStack):
    """Gives each row's value, and the name of the variant that it computed. It parses no sentence twice."""

    def __init__(self, published: bool, height: int | None) -> None:
        super().__init__()
        self._published, self._height = published, height
        # Templates in circulation are the shift-reduce model's, and an output is compared with one by that model.
        self._usual = install.find_model(install.find_jars())
        self._own = install.PCFG if published else self._usual
        java_command(self._own)  # What is missing should stop the command before any long work.
        self._parsers: dict[str, CoreNLPProcess] = {}
        self._parses: dict[str, dict[str, Tree]] = {model: {"": _NO_TREE} for model in _MODEL_NAMES}

    def reference_distances(self, rows: Sequence[Row]) -> tuple[list[int], str]:
        trees = self._parse(self._own, (text for row in rows for text in (row.output, *row.references)))
        distances = [min(self._distance(trees[row.output], trees[text]) for text in row.references) for row in rows]
        return distances, self._variant(self._own, "whole trees")

    def exemplar_distances(self, rows: Sequence[Row]) -> tuple[list[int], str]:
        model = self._own if rows[0].exemplar else self._usual
        outputs, shapes = self._outputs_and_shapes(model, rows)
        heights = _compared_heights(shapes, self._height)
        distances = [
            self._distance(*(tree.pruned(height) if height else tree for tree in trees))
            for *trees, height in zip(outputs, shapes, heights, strict=True)
        ]
        cuts = sorted({height for height in heights if height})
        extent = "to each template's height" if len(cuts) > 1 else f"to height {cuts[0]}" if cuts else "whole trees"
        return distances, self._variant(model, extent)

    def matches(self, rows: Sequence[Row]) -> tuple[list[bool], str]:
        def match(output: Tree, shape: Tree) -> bool:
            height = min(_TMA_HEIGHT, shape.height, self._height or _TMA_HEIGHT)
            return _NO_TREE not in (output, shape) and output.pruned(height) == shape.pruned(height)

        found = list(map(match, *self._outputs_and_shapes(self._usual, rows)))
        return found, f"equal to height {min(_TMA_HEIGHT, self._height or _TMA_HEIGHT)}; {_parser_name(self._usual)}"

    def _outputs_and_shapes(self, model: str, rows: Sequence[Row]) -> tuple[list[Tree], list[Tree]]:
        trees = self._parse(model, (text for row in rows for text in (row.output, row.exemplar)))
        return [trees[row.output] for row in rows], [row.template or trees[row.exemplar] for row in rows]

    def _distance(self, *trees: Tree) -> int:
        return edit_distance(*(flatten(_without_clauses(tree)[0] if self._published else tree) for tree in trees))

    def _variant(self, model: str, extent: str) -> str:
        return f"{'published (S nodes spliced out)' if self._published else 'plain'}, {extent}; {_parser_name(model)}"

    def _parse(self, model: str, sentences: Iterable[str]) -> dict[str, Tree]:
        if model not in self._parsers:
            self._parsers[model] = self.enter_context(contextlib.closing(CoreNLPProcess(model)))
        known = self._parses[model]
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in known]
        for chunk in chunks(tqdm(new, desc="parsing", unit=" sentences", leave=False, disable=None), _CHUNK):
            trees = self._parsers[model].parse([tokenize(unescape(sentence)) for sentence in chunk])
            known.update(zip(chunk, (tree.without_words() if tree else _NO_TREE for tree in trees), strict=True))
        if failed := [sentence for sentence in new if known[sentence] == _NO_TREE]:
            message = "%d sentences have no parse or over %d words, and count as a bare ROOT. The first is %.60r."
            _log.warning(message, len(failed), MAX_WORDS, failed[0])
        return known


def _parser_name(model: str) -> str:
    jars = (jar.stem.removeprefix("stanford-corenlp-") for jar in install.find_jars())
    version = next((name for name in jars if name.replace(".", "").isdecimal()), "(version unknown)")
    return f"CoreNLP {version} {_MODEL_NAMES[model]}"


def _compared_heights(shapes: Sequence[Tree], limit: int | None) -> list[int | None]:
    """How far down each is compared; None is all the way.

    A template with a phrase for a leaf was cut at its height. One that reaches its tags may have been too short to
    cut, so it goes with the others.
    """
    cuts = [0 if shape.is_whole else shape.height for shape in shapes]
    greatest = max(cuts)
    heights = [cut or (greatest if shape.height <= greatest else None) for shape, cut in zip(shapes, cuts, strict=True)]
    return [min(height or limit, limit) if limit else height for height in heights]


def _without_clauses(tree: Tree) -> tuple[Tree, ...]:
    """What stands in the tree's place once each node labelled S has given way to its children."""
    children = tuple(kept for child in tree.children for kept in _without_clauses(child))
    return children if tree.label == "S" else (Tree(tree.label, children),)
