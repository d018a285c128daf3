"""Shows a result as HTML, in words that need no manual."""

import html
import re
from collections.abc import Iterable

from sgcp_jax.paraphraser import Paraphrase, Result
from sgcp_jax.paraphraser.results import draw_tree
from sgcp_jax.text.tokens import is_copy

STYLE = """
.paraphrase { padding: 0.8em 0; border-top: 1px solid var(--border-color-primary); }
.paraphrase .line { display: flex; gap: 1em; align-items: start; justify-content: space-between; }
.paraphrase .text { font-size: 1.2em; font-weight: 600; overflow-wrap: anywhere; white-space: pre-wrap; }
.paraphrase button { flex: none; padding: 0.3em 0.9em; border: 1px solid currentColor; border-radius: 6px; }
.paraphrase summary { cursor: pointer; }
.paraphrase svg { max-width: 100%; height: auto; border-radius: 6px; }
#results .passed { color: #166534; }
#results .caution { color: #92400e; }
.dark #results .passed { color: #86efac; }
.dark #results .caution { color: #fcd34d; }
"""

_SURE_SCORE = 0.85
_COPY = "navigator.clipboard.writeText(this.dataset.text).then(() => { this.textContent = 'Copied'; })"
_ONLY_THE_SOURCE = "nothing came out but your own sentence. It may have that shape already."
# The package's messages speak of flags and of its own parts. These are the page's words for them.
_PLAIN_WORDS = {
    r"every candidate was rejected\. In the best,": "no attempt was good enough. In the best one,",
    r"`--min-score 0` shows them\.": "To see them, tick “Show rejected attempts” under “More options”.",
    r"`--model sgcp-bart` answers": "The model sgcp-bart answers",
    r"every template tried gave back the source\.": _ONLY_THE_SOURCE,
    r"the sentence has \d+ subword pieces, over the model's limit of \d+\.": "the sentence is too long for this model.",
    r"is over the judge's limit of .*": "is too long to be checked.",
    r"is not a Penn Treebank label": "is not a label that a tree may have",
    r"Leave out the options height, select and loose\.": "Clear “Levels to follow” under “More options”.",
    r"\bthe output\b": "this",
    r"\bthe source\b": "your sentence",
    r"\bthe template\b": "the shape",
    r"\bthe exemplar\b": "the example",
}


def result_html(result: Result, is_calibrated: bool) -> str:
    """Returns the paraphrases, each with what to make of it. The source itself is never among them."""
    paraphrases = [paraphrase for paraphrase in result if not is_copy(result.source, paraphrase.text)]
    notes = [*result.warnings, _ONLY_THE_SOURCE] if result and not paraphrases else result.warnings
    return notes_html(notes) + "".join(_paraphrase_html(paraphrase, is_calibrated) for paraphrase in paraphrases)


def notes_html(notes: Iterable[str]) -> str:
    """Returns messages about a whole request."""
    return "".join(f'<p class="caution">{html.escape(_plain(note))}</p>' for note in notes)


def _paraphrase_html(paraphrase: Paraphrase, is_calibrated: bool) -> str:
    text = html.escape(paraphrase.text)
    button = f'<button type="button" data-text="{text}" onclick="{_COPY}">Copy</button>'
    is_sure = is_calibrated and paraphrase.score >= _SURE_SCORE and not paraphrase.warnings
    kind = "passed" if is_sure else "caution"
    verdict = f'<p class="{kind}">{html.escape(_verdict(paraphrase, is_calibrated))}</p>'
    tree = f"<details><summary>Show its shape</summary>{draw_tree(paraphrase)}</details>"
    return (
        f'<div class="paraphrase"><div class="line"><span class="text">{text}</span>{button}</div>{verdict}{tree}</div>'
    )


def _verdict(paraphrase: Paraphrase, is_calibrated: bool) -> str:
    if paraphrase.warnings:
        return " ".join(["Do not rely on it.", *map(_plain, paraphrase.warnings)])
    if not is_calibrated:
        return "Simple checks found no fault, but they miss many. Read it before you use it."
    chance = f"about {min(0.99, paraphrase.score):.0%} likely to be grammatical and to mean the same."
    return f"Very likely right: {chance}" if paraphrase.score >= _SURE_SCORE else f"Read it before you use it: {chance}"


def _plain(message: str) -> str:
    for pattern, words in _PLAIN_WORDS.items():
        message = re.sub(pattern, words, message)
    return message[:1].upper() + message[1:]
