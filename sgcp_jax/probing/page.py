"""A report as one HTML page, which has no script and loads nothing."""

import html
import importlib.resources
import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from sgcp_jax.probing.labels import Label
from sgcp_jax.probing.report import Case, Flips, Mistake, Report

_WORD_OR_MARK = re.compile(r"\w+(?:['’]\w+)*|\S")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def page(report: Report) -> str:
    """Returns the page."""
    style = importlib.resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    title = f"{report.flipped:,} of {report.tested:,} tested rows flipped" if report.tested else "No row was tested"
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>sgcp probe: {title}</title>\n<style>\n{style}</style>\n</head>\n<body>",
        f"<h1>{title}</h1>",
        *_summary(report),
        *_shapes(report),
        *_cases(report.cases),
        *_mistakes(report.already_wrong),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts)


def _summary(report: Report) -> list[str]:
    parts = ["<p>A row flips if a rewrite that should mean the same gets another label."]
    if report.tested:
        low, high = report.interval
        parts.append(f"The flip rate is <b>{report.flip_rate:.1%}</b>, with a 95% interval of {low:.1%} to {high:.1%}.")
    parts.append(f'</p>\n<p class="note">Rows: {report.rows:,}. Rewrites tried: {report.rewrites:,}.')
    parts.append(f"Rows without a sure rewrite: {report.without_rewrite:,}.")
    if report.already_wrong:
        parts.append(f"Rows already wrong: {len(report.already_wrong):,}.")
    return [*parts, "</p>"]


def _shapes(report: Report) -> list[str]:
    if not report.by_shape:
        return []
    return [
        "<h2>By shape</h2>\n<table>\n<thead><tr><th>Shape</th><th>Tested</th><th>Flipped</th>",
        '<th>Rate [95% interval]</th><th class="range">0 to 100%</th></tr></thead>\n<tbody>',
        *[_shape_row(shape, flips) for shape, flips in report.by_shape.items()],
        "</tbody>\n</table>",
    ]


def _shape_row(shape: str, flips: Flips) -> str:
    low, high = flips.interval
    return (
        f'<tr><th scope="row">{_escaped(shape)}</th><td>{flips.tested:,}</td><td>{flips.flipped:,}</td>'
        f'<td>{flips.formatted().replace(", ", ",&nbsp;")}</td><td class="range" aria-hidden="true"><div>'
        f'<span style="left: {low:.1%}; width: {high - low:.1%}"></span>'
        f'<span class="point" style="left: {flips.flip_rate:.1%}"></span></div></td></tr>'
    )


def _cases(cases: Sequence[Case]) -> list[str]:
    if not cases:
        return []
    return [
        "<h2>Flips, surest first</h2>",
        '<p class="note">Words that moved or changed are marked. The judge can be wrong, so read each pair.</p>',
        "<ol>",
        *map(_case, cases),
        "</ol>",
    ]


def _case(case: Case) -> str:
    old_words = list(_WORD_OR_MARK.finditer(case.source))
    new_words = list(_WORD_OR_MARK.finditer(case.paraphrase))
    edits = LCSseq.opcodes([word[0].lower() for word in old_words], [word[0].lower() for word in new_words])
    lost = [old_words[edit.src_start : edit.src_end] for edit in edits if edit.tag == "delete"]
    added = [new_words[edit.dest_start : edit.dest_end] for edit in edits if edit.tag == "insert"]
    return (
        f'<li><p class="note">Row {case.row} · {_escaped(case.shape)} · score {case.score:.2f}</p>'
        f"{_labelled(case.before, _marked(case.source, lost, 'del'))}"
        f"{_labelled(case.after, _marked(case.paraphrase, added, 'ins'))}</li>"
    )


def _marked(text: str, runs: Sequence[Sequence[re.Match[str]]], tag: str) -> str:
    """Returns the text as HTML, with each run of its words inside `tag`."""
    parts = []
    done = 0
    for run in runs:
        start = run[0].start()
        end = run[-1].end()
        parts.append(f"{_escaped(text[done:start])}<{tag}>{_escaped(text[start:end])}</{tag}>")
        done = end
    return "".join(parts) + _escaped(text[done:])


def _mistakes(mistakes: Sequence[Mistake]) -> list[str]:
    if not mistakes:
        return []
    items = [
        f'<li><p class="note">Row {mistake.row} · its label is {_escaped(mistake.label)}</p>'
        f"{_labelled(mistake.predicted, _escaped(mistake.source))}</li>"
        for mistake in mistakes
    ]
    return [f"<details>\n<summary>Already wrong ({len(mistakes):,})</summary>", "<ol>", *items, "</ol>\n</details>"]


def _labelled(label: Label, text_as_html: str) -> str:
    return f'<p class="labelled"><b>{_escaped(label)}</b> <span>{text_as_html}</span></p>'


def _escaped(text: Label) -> str:
    return html.escape(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", str(text)))
