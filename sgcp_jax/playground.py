"""A Gradio page for one paraphraser. It listens on loopback, and neither it nor the page calls out."""

import difflib
import html
import logging
import os
import re
from collections.abc import Iterable
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser, Result
from sgcp_jax.paraphraser.results import draw_tree
from sgcp_jax.syntax.named import NAMED

_log = logging.getLogger(__name__)
_HOST = "127.0.0.1"
_WHOLE_TREE = 10  # The height slider's last place stands for no limit.
_MOST_PARAPHRASES = 10
_LEAST_LIKENESS = 0.8  # Of a lone word to a template's name, for it to count as that name misspelt.

_FIRST_SOURCE = "How do I fix a leaking tap?"
_FIRST_EXEMPLAR = "What is the best way to cook rice?"
_EXAMPLES = [
    [_FIRST_SOURCE, _FIRST_EXEMPLAR],
    ["Because it is raining, you should carry an umbrella.", ""],
    ["The dog chased the cat.", "(S (NP) (VP (VBD) (VP)) (.))"],
    ["We left the party because it was late.", "clause-first"],
]
_STYLE = """
.paraphrase { margin-bottom: 1.2em; }
.paraphrase b { font-size: 1.15em; }
.paraphrase .tree { overflow-x: auto; }
.paraphrase .tree svg { max-width: none; border-radius: 6px; }
.caution { color: #b45309 !important; }
"""


def serve(model: Paraphraser, port: int) -> None:
    """Serves the page until the process is interrupted."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    import gradio

    page = _page(gradio, model)
    theme = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # Its own are Google's.
    privacy = {"server_name": _HOST, "share": False, "ssr_mode": False, "mcp_server": False, "footer_links": []}
    try:
        page.launch(server_port=port, theme=theme, css=_STYLE, quiet=True, prevent_thread_lock=True, **privacy)
    except OSError:
        raise InputError(f"cannot listen on port {port}. Name another with --port.") from None
    _log.info("the playground is at http://%s:%d; Ctrl-C stops it", _HOST, port)
    page.block_thread()


def _page(gradio: Any, model: Paraphraser) -> Any:
    def rewrite(text: str, shape: str, height: float, n: float) -> str:
        try:
            result = model.paraphrase(
                text, **_shape_argument(shape), height=int(height) if height < _WHOLE_TREE else None, n=int(n)
            )
            return _result_html(result)
        except InputError as error:
            return _warnings_html([str(error)])

    with gradio.Blocks(title="sgcp playground", analytics_enabled=False) as page:
        gradio.Markdown("## Say it in another shape")
        text = gradio.Textbox(_FIRST_SOURCE, label="Source")
        hint = f"A sentence, a tree, or one of: {', '.join(NAMED)}. Leave it empty, and templates are chosen for you."
        shape = gradio.Textbox(_FIRST_EXEMPLAR, label="Exemplar or template", info=hint)
        with gradio.Row():
            height = gradio.Slider(
                minimum=1,
                maximum=_WHOLE_TREE,
                value=_WHOLE_TREE,
                step=1,
                label="Height",
                info=f"Levels to follow; {_WHOLE_TREE} is no limit.",
            )
            count = gradio.Slider(
                minimum=1,
                maximum=_MOST_PARAPHRASES,
                value=3,
                step=1,
                label="Paraphrases",
                info="The most to show, best first.",
            )
        button = gradio.Button("Paraphrase", variant="primary")
        results = gradio.HTML(elem_id="results", min_height=60)
        gradio.Examples(_EXAMPLES, inputs=[text, shape])
        triggers = [button.click, text.submit, shape.submit, height.change, count.change]
        gradio.on(triggers, rewrite, inputs=[text, shape, height, count], outputs=results, trigger_mode="always_last")
    return page


def _shape_argument(shape: str) -> dict[str, Any]:
    """Returns the keyword argument of `paraphrase` for the box that takes both exemplars and templates."""
    shape = shape.strip()
    if not shape:
        return {}
    if shape.startswith("(") or _is_like_a_name(shape):
        return {"template": shape}
    return {"like": shape}


def _is_like_a_name(text: str) -> bool:
    """Returns whether the text is a template's name, or so near one that `paraphrase` should suggest it."""
    word = text.lower().replace("_", "-")
    if not re.fullmatch(r"[a-z-]+", word):
        return False
    return bool(difflib.get_close_matches(word, NAMED, cutoff=_LEAST_LIKENESS))


def _result_html(result: Result) -> str:
    parts = [_warnings_html(result.warnings)]
    for rank, paraphrase in enumerate(result, start=1):
        heading = f"{rank}. <b>{html.escape(paraphrase.text)}</b> &ensp; score {paraphrase.score:.2f}"
        warnings = _warnings_html(paraphrase.warnings)
        tree = f'<div class="tree">{draw_tree(paraphrase)}</div>'
        parts.append(f'<div class="paraphrase">{heading}{warnings}{tree}</div>')
    return "".join(parts)


def _warnings_html(warnings: Iterable[str]) -> str:
    return "".join(f'<p class="caution">Warning: {html.escape(warning)}</p>' for warning in warnings)
