"""The page's controls, and the server."""

import functools
import logging
import os
from collections.abc import Callable
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.api import has_calibrated_judge
from sgcp_jax.playground import view
from sgcp_jax.playground.shapes import shape_argument
from sgcp_jax.syntax.named import NAMED, REWRITES

_log = logging.getLogger(__name__)
_HOST = "127.0.0.1"
_PARAPHRASES = 3
_MOST_PARAPHRASES = 10

_ANY_SHAPE = "any"
_SHAPES = [
    ("Any shape that suits it", _ANY_SHAPE),
    *((f"{name}: {example}", name) for name, example in REWRITES.items()),
    *((f"{name}: {named.example}", name) for name, named in NAMED.items()),
]
_MODELS = {
    "sgcp": "sgcp: built in",
    "sgcp-bart": "sgcp-bart: the best, but slower; its first use downloads 1.7 GB",
    "amrpg": "amrpg: built in, for comparison",
}
# A text, a named shape, and an exemplar or a tree.
_EXAMPLES = [
    ["We left the party because it was late.", _ANY_SHAPE, ""],
    ["The council will widen the road next spring.", "passive", ""],
    ["My uncle, who lives in Cardiff, drives a bus.", "split", ""],
    ["The storm damaged the roof.", _ANY_SHAPE, "The cake was eaten by the children."],
]


def serve(load: Callable[[str], Paraphraser], first_model: str, port: int) -> None:
    """Serves the page until the process is interrupted. `load` opens a model when it is first chosen."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    import gradio

    load = functools.cache(load)
    load(first_model)  # A mistake in its name should end the command.
    page = _page(gradio, load, first_model)
    theme = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # Its own are Google's.
    theme.set(block_info_text_color="*neutral_600", block_info_text_color_dark="*neutral_200")
    theme.set(input_placeholder_color="*neutral_500", input_placeholder_color_dark="*neutral_400")
    privacy = {"server_name": _HOST, "share": False, "ssr_mode": False, "mcp_server": False, "footer_links": []}
    try:
        page.launch(server_port=port, theme=theme, css=view.STYLE, quiet=True, prevent_thread_lock=True, **privacy)
    except OSError:
        raise InputError(f"cannot listen on port {port}. Name another with --port.") from None
    _log.info("the playground is at http://%s:%d; Ctrl-C stops it", _HOST, port)
    page.block_thread()


def answer(
    model: Paraphraser, text: str, name: str, typed: str, height: float | None, count: float | None, shows_all: bool
) -> str:
    """Returns the HTML for one request. A box that is left empty gives None."""
    if not text.strip():
        raise InputError("type a sentence first.")
    shape = shape_argument(typed) or ({} if name == _ANY_SHAPE else {"template": name})
    result = model.paraphrase(
        text,
        **shape,
        height=max(1, int(height)) if height else None,
        n=min(max(1, int(count or _PARAPHRASES)), _MOST_PARAPHRASES),
        min_score=0 if shows_all else None,
    )
    return view.result_html(result, has_calibrated_judge(model))


def _page(gradio: Any, load: Callable[[str], Paraphraser], first_model: str) -> Any:
    def rewrite(model: str, *request: Any) -> str:
        try:
            return answer(load(model), *request)
        except InputError as error:
            return view.notes_html([str(error)])

    with gradio.Blocks(title="sgcp playground", analytics_enabled=False) as page:
        gradio.Markdown("## Say it in another shape")
        text = gradio.Textbox(label="Your text", placeholder="A sentence or a paragraph in English")
        with gradio.Row():
            name = gradio.Dropdown(_SHAPES, value=_ANY_SHAPE, label="Shape", filterable=False)
            models = [(label, key) for key, label in ({first_model: first_model} | _MODELS).items()]
            model = gradio.Dropdown(models, value=first_model, label="Model", filterable=False)
        hint = (
            "Optional. A sentence to imitate, or a tree such as (S (NP) (VP) (.)), in place of a shape from the list."
        )
        typed = gradio.Textbox(label="Example or tree", info=hint)
        with gradio.Accordion("More options", open=False):
            height = gradio.Number(None, label="Levels to follow", info="Of an example or a tree. Empty for all.")
            count = gradio.Number(_PARAPHRASES, label="Results", info=f"The most to show, up to {_MOST_PARAPHRASES}.")
            shows_all = gradio.Checkbox(label="Show rejected attempts")
        button = gradio.Button("Paraphrase", variant="primary")
        results = gradio.HTML(elem_id="results", min_height=60)
        labels = [source for source, *_ in _EXAMPLES]
        examples = gradio.Examples(_EXAMPLES, inputs=[text, name, typed], example_labels=labels)

        request = {"fn": rewrite, "inputs": [model, text, name, typed, height, count, shows_all], "outputs": results}
        submits = [box.submit for box in (text, typed, height, count)]
        gradio.on([button.click, *submits], **request, trigger_mode="always_last")
        examples.load_input_event.then(lambda: "", outputs=results).then(**request)
        # Only one of the two gives the shape, and the other shows as much.
        name.input(fn=None, outputs=typed, js="() => ''")
        typed.change(fn=None, inputs=[typed, name], outputs=name, js=f"(typed, name) => typed ? {_ANY_SHAPE!r} : name")
        # Results never stand under a request that they do not answer.
        changes = [control.change for control in (text, name, model, typed)]
        gradio.on(changes, fn=None, outputs=results, js="() => ''")
    return page
