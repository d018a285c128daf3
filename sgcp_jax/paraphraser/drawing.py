"""Draws paraphrases as SVG: each template over the words that its leaves produced, like the paper's Figure 2."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree

if TYPE_CHECKING:
    from sgcp_jax.paraphraser.results import Paraphrase, Result

OPENING = '<svg xmlns="http://www.w3.org/2000/svg" class="sgcp"'

_LETTER, _LINE, _LEVEL, _MARGIN, _GAP = 8.5, 22, 40, 14, 8  # In pixels, for a monospaced font of 14.
_INK, _FAINT, _LEAF, _BOX, _WARNING = "#1f2933", "#7b8794", "#1d4ed8", "#e8effd", "#b45309"
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def draw(results: Sequence["Result"]) -> str:
    canvas = _Canvas()
    for result in results:
        canvas.line(result.source, _FAINT)
        canvas.warn(result.warnings)
        for paraphrase in result:
            canvas.line(f"{paraphrase.text}  ({paraphrase.score:.2f})", _INK)
            canvas.warn(paraphrase.warnings)
            canvas.tree(paraphrase)
    return canvas.svg()


def draw_tree(paraphrase: "Paraphrase") -> str:
    canvas = _Canvas()
    canvas.tree(paraphrase)
    return canvas.svg()


class _Canvas:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._width, self._top = 0.0, float(_MARGIN)

    def svg(self) -> str:
        width, height = round(self._width + _MARGIN), round(self._top + _MARGIN)
        size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
        parts = [f"{OPENING} {size} {font}>", '<rect width="100%" height="100%" fill="white"/>', *self._parts, "</svg>"]
        return "\n".join(parts) + "\n"

    def line(self, text: str, colour: str) -> None:
        self._top += _LINE
        self._text(_MARGIN, self._top - 6, text, colour, "start")
        self._width = max(self._width, _MARGIN + _span(text))

    def warn(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            self.line(f"Warning: {warning}", _WARNING)

    def tree(self, paraphrase: "Paraphrase") -> None:
        tree = read_tree(paraphrase.template)
        floor, left, middles = self._top + _LINE + _LEVEL * tree.height + 20, float(_MARGIN), []
        for span in paraphrase.spans:
            width = max(_span(span.text), _span(span.label)) + 2 * _GAP
            self._parts += [
                f'<rect x="{left:.0f}" y="{floor:.0f}" width="{width:.0f}" height="26" rx="5" fill="{_BOX}"/>'
            ]
            self._text(left + width / 2, floor + 18, span.text, _INK)
            middles.append(left + width / 2)
            left += width + _GAP
        self._node(tree, self._top + _LINE, floor, iter(middles))
        self._width, self._top = max(self._width, left), floor + 26 + _MARGIN

    def _node(self, node: Tree, y: float, floor: float, middles: Iterator[float]) -> float:
        """Draws the node and all below it, and gives its x."""
        below = [self._node(child, y + _LEVEL, floor, middles) for child in node.children]
        x = (below[0] + below[-1]) / 2 if below else next(middles)
        ends = [(end, y + _LEVEL - 15, "") for end in below] or [(x, floor, ' stroke-dasharray="2 3"')]
        for end_x, end_y, style in ends:
            self._parts += [f'<path d="M{x:.0f} {y + 5:.0f}L{end_x:.0f} {end_y:.0f}" stroke="{_FAINT}"{style}/>']
        self._text(x, y, node.label, _INK if below else _LEAF)
        return x

    def _text(self, x: float, y: float, text: str, colour: str, anchor: str = "middle") -> None:
        safe = html.escape(_NOT_XML.sub(" ", text))
        self._parts += [f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" text-anchor="{anchor}">{safe}</text>']


def _span(text: str) -> float:
    return _LETTER * sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
