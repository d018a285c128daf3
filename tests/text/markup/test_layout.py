import pytest

from sgcp_jax.text.markup.layout import lay_out


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "Steps\n- restart it\n* check it\n  twice\n2) call us",
            ["Steps", "restart it", "check it\n  twice", "call us"],
        ),
        ("- [ ] Buy milk\n(b) Call mum", ["Buy milk", "Call mum"]),
        ("## Help\nread this\n> We left.\n---\nGo on.", ["Help", "read this", "We left.", "Go on."]),
        ("<ul><li>We left</li><li>They stayed</li></ul>", ["We left", "They stayed"]),
        ("We left.<br/>They stayed. <!-- A note. More. -->", ["We left.", "They stayed."]),
        ("[CLS] we left [SEP] they stayed </s> it rained", ["we left", "they stayed", "it rained"]),
        ("What does </s> mean?", ["What does </s> mean?"]),
        ("We left<br>because it rained.", ["We left<br>because it rained."]),
        ("Run this:\n```\nmake. Then go\n```\nCall us.", ["Run this:", "Call us."]),
        ("| a b | c d |\n|---|---|\n| e f | g h |", ["a b", "c d", "e f", "g h"]),
        ("@rail why is it late? #fail http://a.org", ["why is it late?"]),
        ("it is late #fail #rail", ["it is late"]),
        ("@bob left because of #rain", ["@bob left because of #rain"]),
        ("Dear {name}, we left.", ["we left."]),
        ("It dried up.[3] We left.", ["It dried up.", "We left."]),
        ('He said "Stop. Go." She left.', ['He said "Stop. Go."', "She left."]),
        ('"Why?" he asked of invoice no. 42.', ['"Why?" he asked of invoice no. 42.']),
        ("Read <b>this. And that</b> now.", ["Read <b>this. And that</b> now."]),
        ('"We left. They stayed."', ["We left.", "They stayed."]),
        (r"We left.\nThey stayed\n", ["We left.", "They stayed"]),
        (r"Open C:\new\table now.", [r"Open C:\new\table now."]),
        ("We left.&nbsp;They stayed.{name} It rained.", ["We left.", "They stayed.{name}", "It rained."]),
        ("{% if a %}We left.{% endif %}", ["We left."]),
        ("[INST] Cancel it. [/INST]", ["Cancel it."]),
        ("We left ||| they stayed", ["We left", "they stayed"]),
        (
            "2.1 Open it.\n● Go on.\n✅ Stop it.\n•We left.\n1 - Sit.\n1.We ate.",
            ["Open it.", "Go on.", "Stop it.", "We left.", "Sit.", "We ate."],
        ),
        ("1) We left. 2) They stayed.", ["We left.", "They stayed."]),
        (
            "[INFO] We left.\n<user> Open it.\n**Note:** go on.\nError: it broke.",
            ["We left.", "Open it.", "go on.", "it broke."],
        ),
        ("{name} Smith left.", ["{name} Smith left."]),
        ("3.5 million left.", ["3.5 million left."]),
        ("Use this:\n\n    print it if it exists", ["Use this:"]),
        ('<span class="a">We left.</span>', ["We left."]),
        ("<H1>We left</H1>", ["We left"]),
        ("<hr>", ["<hr>"]),
    ],
)
def test_what_is_rewritten(text, sentences):
    assert lay_out(text).sentences == sentences


def test_items_are_known():
    layout = lay_out("Steps\n1. Open it. Close it.\n<li>Go.</li>")
    assert [layout.is_list_item(index) for index in range(4)] == [False, True, False, True]
