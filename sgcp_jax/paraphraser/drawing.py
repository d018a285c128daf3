"""Draws text and trees as SVG: a template over the words that its leaves produced, like the paper's Figure 2."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence

from sgcp_jax.syntax.tree import Tree

OPENING = '<svg xmlns="http://www.w3.org/2000/svg" class="sgcp"'

# In pixels, for a monospaced font of 14.
_LETTER_WIDTH = 8.5
_LINE_HEIGHT = 22
_LEVEL_HEIGHT = 40
_BOX_HEIGHT = 26
_MARGIN = 14
_GAP = 8

_INK = "#1f2933"
_FAINT = "#7b8794"
_LEAF = "#1d4ed8"
_BOX = "#e8effd"
_WARNING = "#b45309"

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture:
    """A picture that grows downwards as lines and trees are added."""

    def __init__(self) -> None:
        self._elements: list[str] = []
        self._right = 0.0
        self._bottom = float(_MARGIN)

    def add_source(self, text: str, warnings: Sequence[str]) -> None:
        """Adds a sentence in a faint colour, with its warnings."""
        self._add_line(text, _FAINT)
        self._add_warnings(warnings)

    def add_output(self, text: str, score: float, warnings: Sequence[str]) -> None:
        """Adds a sentence and its score, with its warnings."""
        self._add_line(f"{text}  ({score:.2f})", _INK)
        self._add_warnings(warnings)

    def add_tree(self, tree: Tree, leaf_texts: Sequence[str]) -> None:
        """Adds a tree, with a box of text under each of its leaves."""
        root_y = self._bottom + _LINE_HEIGHT
        box_y = root_y + _LEVEL_HEIGHT * tree.height + 20
        left = float(_MARGIN)
        box_middles = []
        for leaf, text in zip(tree.leaves(), leaf_texts, strict=True):
            width = max(_width(text), _width(leaf.label)) + 2 * _GAP
            place = f'x="{left:.0f}" y="{box_y:.0f}" width="{width:.0f}" height="{_BOX_HEIGHT}"'
            self._elements.append(f'<rect {place} rx="5" fill="{_BOX}"/>')
            self._add_text(left + width / 2, box_y + 18, text, _INK)
            box_middles.append(left + width / 2)
            left += width + _GAP
        self._add_node(tree, root_y, box_y, iter(box_middles))
        self._right = max(self._right, left)
        self._bottom = box_y + _BOX_HEIGHT + _MARGIN

    def svg(self) -> str:
        """Returns the whole picture."""
        width = round(self._right + _MARGIN)
        height = round(self._bottom + _MARGIN)
        size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
        background = '<rect width="100%" height="100%" fill="white"/>'
        return "\n".join([f"{OPENING} {size} {font}>", background, *self._elements, "</svg>"]) + "\n"

    def _add_warnings(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            self._add_line(f"Warning: {warning}", _WARNING)

    def _add_line(self, text: str, colour: str) -> None:
        self._bottom += _LINE_HEIGHT
        self._add_text(_MARGIN, self._bottom - 6, text, colour, anchor="start")
        self._right = max(self._right, _MARGIN + _width(text))

    def _add_node(self, node: Tree, y: float, box_y: float, box_middles: Iterator[float]) -> float:
        """Draws the node and all below it, and returns its x."""
        if not node.children:
            x = next(box_middles)
            self._add_branch(x, y, x, box_y, style=' stroke-dasharray="2 3"')
            self._add_text(x, y, node.label, _LEAF)
            return x
        child_y = y + _LEVEL_HEIGHT
        child_xs = [self._add_node(child, child_y, box_y, box_middles) for child in node.children]
        x = (child_xs[0] + child_xs[-1]) / 2
        for child_x in child_xs:
            self._add_branch(x, y, child_x, child_y - 15)
        self._add_text(x, y, node.label, _INK)
        return x

    def _add_branch(self, x: float, y: float, end_x: float, end_y: float, style: str = "") -> None:
        self._elements.append(f'<path d="M{x:.0f} {y + 5:.0f}L{end_x:.0f} {end_y:.0f}" stroke="{_FAINT}"{style}/>')

    def _add_text(self, x: float, y: float, text: str, colour: str, anchor: str = "middle") -> None:
        safe = html.escape(_NOT_XML.sub(" ", text))
        self._elements.append(f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" text-anchor="{anchor}">{safe}</text>')


def _width(text: str) -> float:
    columns = sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in text)
    return _LETTER_WIDTH * columns
