"""A Gradio page for one paraphraser. It listens on loopback, and neither it nor the page calls out."""

import html
import logging
import os
from collections.abc import Iterable
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser, Result
from sgcp_jax.paraphraser.results import draw_tree
from sgcp_jax.syntax.named import NAMED

_log = logging.getLogger(__name__)
_HOST = "127.0.0.1"
_ALL = 10  # The slider's last place stands for the whole tree.
_EXAMPLES = [
    ["How do I fix a leaking tap?", "What is the best way to cook rice?"],
    ["Because it is raining, you should carry an umbrella.", ""],
    ["The dog chased the cat.", "(S (NP) (VP (VBD) (VP)) (.))"],
    ["We left the party because it was late.", "clause-first"],
]
_STYLE = """
.found { margin-bottom: 1.2em; } .found b { font-size: 1.15em; } .found .tree { overflow-x: auto; }
.found .tree svg { max-width: none; border-radius: 6px; } .caution { color: #b45309 !important; }
"""


def serve(model: Paraphraser, port: int) -> None:
    """Runs until it is interrupted."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    import gradio

    page = _page(gradio, model)
    theme = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # Its own are Google's.
    private = {"server_name": _HOST, "share": False, "ssr_mode": False, "mcp_server": False, "footer_links": []}
    try:
        page.launch(server_port=port, theme=theme, css=_STYLE, quiet=True, prevent_thread_lock=True, **private)
    except OSError:
        raise InputError(f"cannot listen on port {port}. Name another with --port.") from None
    _log.info("the playground is at http://%s:%d; Ctrl-C stops it", _HOST, port)
    page.block_thread()


def _page(gradio: Any, model: Paraphraser) -> Any:
    def rewrite(text: str, shape: str, height: float, n: float) -> str:
        shape = shape.strip()
        is_template = shape.startswith("(") or shape.lower() in NAMED
        given: dict[str, Any] = {"template" if is_template else "like": shape} if shape else {}
        try:
            return _html(model.paraphrase(text, **given, height=int(height) if height < _ALL else None, n=int(n)))
        except InputError as error:
            return _cautions([str(error)])

    with gradio.Blocks(title="sgcp playground", analytics_enabled=False) as page:
        gradio.Markdown("## Say it in another shape")
        text = gradio.Textbox(_EXAMPLES[0][0], label="Source")
        hint = f"A sentence, a tree, or one of: {', '.join(NAMED)}. Leave it empty, and templates are chosen for you."
        shape = gradio.Textbox(_EXAMPLES[0][1], label="Exemplar or template", info=hint)
        with gradio.Row():
            height = gradio.Slider(1, _ALL, _ALL, step=1, label="Height", info=f"Levels to follow; {_ALL} is no limit.")
            count = gradio.Slider(1, 10, 3, step=1, label="Paraphrases", info="The most to show, best first.")
        button = gradio.Button("Paraphrase", variant="primary")
        results = gradio.HTML(elem_id="results", min_height=60)
        gradio.Examples(_EXAMPLES, [text, shape])
        triggers = [button.click, text.submit, shape.submit, height.change, count.change]
        gradio.on(triggers, rewrite, [text, shape, height, count], results, trigger_mode="always_last")
    return page


def _html(result: Result) -> str:
    found = (
        f'<div class="found">{rank}. <b>{html.escape(item.text)}</b> &ensp; score {item.score:.2f}'
        f'{_cautions(item.warnings)}<div class="tree">{draw_tree(item)}</div></div>'
        for rank, item in enumerate(result, 1)
    )
    return _cautions(result.warnings) + "".join(found)


def _cautions(warnings: Iterable[str]) -> str:
    return "".join(f'<p class="caution">Warning: {html.escape(warning)}</p>' for warning in warnings)
