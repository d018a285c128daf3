from xml.etree import ElementTree

from sgcp_jax import Paraphrase, Result
from sgcp_jax.paraphraser.results import Span

SPANS = (Span("NP", "<script>&\x00"), Span("VBD", "東京"), Span("NP", ""))
FOUND = Paraphrase("</text>", "(ROOT (S (NP) (VP (VBD) (NP))))", 3, 0.5, SPANS, ("<b>",))


def texts(svg):
    return [
        (node.text, float(node.get("x")), float(node.get("y"))) for node in ElementTree.fromstring(svg) if node.text
    ]


def test_each_leaf_stands_over_its_words():
    placed = {text: (x, y) for text, x, y in texts(FOUND._repr_svg_())}
    assert placed["VBD"][0] == placed["東京"][0] > placed["<script>& "][0]
    assert placed["ROOT"][1] < placed["S"][1] < placed["VP"][1] < placed["VBD"][1] < placed["東京"][1]


def test_users_text_stays_text():
    svg = Result('"><img>', (FOUND,), ("<i>",))._repr_svg_()
    assert {node.tag.partition("}")[2] for node in ElementTree.fromstring(svg)} == {"rect", "text", "path"}
    assert [text for text, *_ in texts(svg)][:4] == ['"><img>', "Warning: <i>", "</text>  (0.50)", "Warning: <b>"]
