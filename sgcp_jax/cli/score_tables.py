"""Prints a table of several systems in each format. Names and signatures are users' text, and stay text in all."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from sgcp_jax import __version__
from sgcp_jax.cli import controls
from sgcp_jax.cli.console import print_table
from sgcp_jax.evaluation.names import TITLES
from sgcp_jax.text.tables import inert

if TYPE_CHECKING:
    from sgcp_jax.evaluation.table import Table

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$#]")
_LATEX_SPELLINGS = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # At the start of a row, each would be read as part of the line break before it.
    | {"`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
)


def _print_text(table: "Table") -> None:
    header, *rows = _grid(table, escape=str, number="{:.2f}", marked_number="{:.2f}*")
    print_table(header, rows)
    print()
    for line in _footnotes(table):
        print(line)


def _print_markdown(table: "Table") -> None:
    def escape(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)

    header, *rows = _grid(table, escape, number="{:.2f}", marked_number=r"{:.2f}\*")
    for cells in [header, ["---", *["---:"] * len(table.signatures)], *rows]:
        print(f"| {' | '.join(cells)} |")
    print()
    for line in _footnotes(table):
        print(f"- {escape(line)}")


def _print_latex(table: "Table") -> None:
    """Prints a `tabular` that needs no package, and the footnotes as a paragraph."""

    def escape(text: str) -> str:
        return re.sub("-(?=-)", "-{}", text.translate(_LATEX_SPELLINGS))  # Two hyphens would make a dash.

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    header, *rows = _grid(table, escape, number="${:.2f}$", marked_number="${:.2f}^{{*}}$")
    print(rf"\begin{{tabular}}{{l{'r' * len(table.signatures)}}}")
    print(r"\hline", line(header), r"\hline", *map(line, rows), r"\hline", r"\end{tabular}", sep="\n")
    footnotes = " \\\\\n".join(map(escape, _footnotes(table)))
    print(f"\n{{\\footnotesize {footnotes}\\par}}")


def _print_csv(table: "Table") -> None:
    """Gives p-values and signatures columns of their own, so that the scores stay numbers."""
    titles = [TITLES[key] for key in table.signatures]
    signatures = [inert(controls.on_one_line(signature)) for signature in table.signatures.values()]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["System", *titles, *(f"{title} {extra}" for extra in ("p", "signature") for title in titles)])
    for system, cells in table.cells.items():
        scores = [f"{cell.score:.4f}" for cell in cells.values()]
        p_values = ["" if cell.p_value is None else f"{cell.p_value:.4g}" for cell in cells.values()]
        writer.writerow([inert(controls.on_one_line(system)), *scores, *p_values, *signatures])


def _print_json(table: "Table") -> None:
    systems = {name: {key: cell._asdict() for key, cell in cells.items()} for name, cells in table.cells.items()}
    fields = {"rows": table.row_count, "baseline": table.baseline, "systems": systems, "signatures": table.signatures}
    print(json.dumps(fields))


def _grid(table: "Table", escape: Callable[[str], str], number: str, marked_number: str) -> list[list[str]]:
    """Returns the header and the rows. `number` and `marked_number` are the formats of a score."""
    grid = [["System", *(TITLES[key] for key in table.signatures)]]
    for system, cells in table.cells.items():
        scores = [(marked_number if cell.is_significant else number).format(cell.score) for cell in cells.values()]
        grid.append([escape(controls.on_one_line(system)), *scores])
    return grid


def _footnotes(table: "Table") -> Iterable[str]:
    from sgcp_jax.evaluation.table import SIGNIFICANCE_LEVEL  # Its imports are slow.

    notes = []
    if len(table.cells) > 1:
        test = f"paired permutation test, {table.samples} samples, two-sided, uncorrected"
        notes.append(f"* differs from {table.baseline} at p < {SIGNIFICANCE_LEVEL} ({test}).")
    notes.append(f"{table.row_count} rows, scored by sgcp-jax {__version__}.")
    notes += [f"{TITLES[key]}: {signature}" for key, signature in table.signatures.items()]
    return map(controls.on_one_line, notes)


PRINTERS: dict[str, Callable[["Table"], None]] = {
    "table": _print_text,
    "text": _print_text,
    "markdown": _print_markdown,
    "csv": _print_csv,
    "latex": _print_latex,
    "json": _print_json,
}
