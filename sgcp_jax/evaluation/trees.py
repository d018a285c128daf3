"""The syntactic metrics: tree edit distances, and template matching accuracy."""

import contextlib
import logging
from collections.abc import Iterable, Sequence

from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.evaluation.rows import Row
from sgcp_jax.parsers.corenlp import install
from sgcp_jax.parsers.corenlp.process import CoreNLPProcess, java_command
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.syntax.distance import edit_distance, flatten, zss_distance
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import tokenize

_log = logging.getLogger(__name__)
_MODEL_NAMES = {install.PCFG: "PCFG", install.SHIFT_REDUCE: "shift-reduce"}
_TMA_HEIGHT = 2
_SENTENCES_AT_ONCE = 200
_NO_TREE = Tree(ROOT)  # Stands for the parse of an empty sentence, or of one that has none.


class TreeJudge(contextlib.ExitStack):
    """Compares the parses of outputs with other trees. It parses no sentence twice, and closes its parsers on exit.

    Each method returns a value for each row, and the name of the variant that it computed.
    """

    def __init__(self, published: bool, height: int | None, by_zss: bool = False) -> None:
        super().__init__()
        self._published = published
        self._height = height
        self._by_zss = by_zss
        # Templates in circulation are the shift-reduce model's, and an output is compared with one by that model.
        self._template_model = install.find_model(install.find_jars())
        self._sentence_model = install.PCFG if published else self._template_model
        java_command(self._sentence_model)  # What is missing should stop the command before any long work.
        self._parsers: dict[str, CoreNLPProcess] = {}
        self._parses: dict[str, dict[str, Tree]] = {model: {"": _NO_TREE} for model in _MODEL_NAMES}

    def reference_distances(self, rows: Sequence[Row]) -> tuple[list[int], str]:
        """Returns TED-R, the distance from each output to its nearest reference."""
        sentences = (sentence for row in rows for sentence in (row.output, *row.references))
        parses = self._parse(self._sentence_model, sentences)
        distances = []
        for row in rows:
            output = parses[row.output]
            distances.append(min(self._distance(output, parses[reference]) for reference in row.references))
        return distances, self._ted_variant(self._sentence_model, "whole trees")

    def exemplar_distances(self, rows: Sequence[Row]) -> tuple[list[int], str]:
        """Returns TED-E, the distance from each output to its exemplar or template."""
        model = self._sentence_model if rows[0].exemplar else self._template_model
        outputs, shapes = self._outputs_and_shapes(model, rows)
        heights = _compared_heights(shapes, self._height)
        distances = []
        for output, shape, height in zip(outputs, shapes, heights, strict=True):
            if height is None:
                distances.append(self._distance(output, shape))
            else:
                distances.append(self._distance(output.pruned(height), shape.pruned(height)))
        return distances, self._ted_variant(model, _extent(heights))

    def matches(self, rows: Sequence[Row]) -> tuple[list[bool], str]:
        """Returns, for TMA, whether the top of each output's parse equals that of its exemplar or template."""
        height = min(_TMA_HEIGHT, self._height or _TMA_HEIGHT)
        outputs, shapes = self._outputs_and_shapes(self._template_model, rows)
        matches = [_tops_match(output, shape, height) for output, shape in zip(outputs, shapes, strict=True)]
        return matches, f"equal to height {height}; {_parser_name(self._template_model)}"

    def _outputs_and_shapes(self, model: str, rows: Sequence[Row]) -> tuple[list[Tree], list[Tree]]:
        """Returns the outputs' parses, and the templates or the exemplars' parses."""
        sentences = (sentence for row in rows for sentence in (row.output, row.exemplar))
        parses = self._parse(model, sentences)
        outputs = [parses[row.output] for row in rows]
        shapes = [row.template or parses[row.exemplar] for row in rows]
        return outputs, shapes

    def _distance(self, first: Tree, second: Tree) -> int:
        if self._published:
            first = _without_clauses(first)
            second = _without_clauses(second)
        return zss_distance(first, second) if self._by_zss else edit_distance(flatten(first), flatten(second))

    def _ted_variant(self, model: str, extent: str) -> str:
        method = "published (S nodes spliced out)" if self._published else "plain"
        library = "; by zss" if self._by_zss else ""
        return f"{method}, {extent}; {_parser_name(model)}{library}"

    def _parse(self, model: str, sentences: Iterable[str]) -> dict[str, Tree]:
        """Returns that model's parses, without words, of these sentences and of all earlier ones."""
        if model not in self._parsers:
            self._parsers[model] = self.enter_context(contextlib.closing(CoreNLPProcess(model)))
        parses = self._parses[model]
        unparsed = [sentence for sentence in dict.fromkeys(sentences) if sentence not in parses]

        progress = progress_bar(unparsed, desc="parsing", unit=" sentences", leave=False)
        for chunk in chunks(progress, _SENTENCES_AT_ONCE):
            trees = self._parsers[model].parse([tokenize(unescape(sentence)) for sentence in chunk])
            for sentence, tree in zip(chunk, trees, strict=True):
                parses[sentence] = tree.without_words() if tree else _NO_TREE

        if failed := [sentence for sentence in unparsed if parses[sentence] == _NO_TREE]:
            message = "%d sentences have no parse or over %d words, and count as a bare ROOT. The first is %.60r."
            _log.warning(message, len(failed), MAX_WORDS, failed[0])
        return parses


def _tops_match(output: Tree, shape: Tree, greatest_height: int) -> bool:
    if _NO_TREE in (output, shape):
        return False
    height = min(greatest_height, shape.height)
    return output.pruned(height) == shape.pruned(height)


def _parser_name(model: str) -> str:
    return f"CoreNLP {_corenlp_version()} {_MODEL_NAMES[model]}"


def _corenlp_version() -> str:
    for jar in install.find_jars():
        version = jar.stem.removeprefix("stanford-corenlp-")
        if version.replace(".", "").isdecimal():
            return version
    return "(version unknown)"


def _compared_heights(shapes: Sequence[Tree], limit: int | None) -> list[int | None]:
    """Returns how far down each shape is compared; None is all the way.

    A template with a phrase for a leaf was cut at its height. One that reaches its tags may have been too short to
    cut, so it goes with the others.
    """

    def is_cut(shape: Tree) -> bool:
        return shape != _NO_TREE and not shape.is_whole

    greatest_cut = max((shape.height for shape in shapes if is_cut(shape)), default=None)

    def compared_height(shape: Tree) -> int | None:
        if is_cut(shape):
            height = shape.height
        elif greatest_cut is not None and shape.height <= greatest_cut:
            height = greatest_cut
        else:
            return limit
        return height if limit is None else min(height, limit)

    return [compared_height(shape) for shape in shapes]


def _extent(heights: Iterable[int | None]) -> str:
    """Returns the words in which the report says how far down the trees were compared."""
    cuts = {height for height in heights if height is not None}
    if not cuts:
        return "whole trees"
    if len(cuts) > 1:
        return "to each template's height"
    return f"to height {cuts.pop()}"


def _without_clauses(tree: Tree) -> Tree:
    """Returns the tree in which each node labelled S below the top has given way to its children."""
    children: list[Tree] = []
    for child in map(_without_clauses, tree.children):
        if child.label == "S":
            children.extend(child.children)
        else:
            children.append(child)
    return Tree(tree.label, tuple(children))
