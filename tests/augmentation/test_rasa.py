"""In these files a line that begins with + is one that augmenting adds."""

import re

import pytest
from ruamel.yaml import YAML

from sgcp_jax import InputError

FILES = {
    "lines": """\
 # Our data
 version: "3.1"
 nlu:
     -   intent: greet   # The first
         metadata: {mood: good}
         examples: |  # Short ones
             - good morning
+            - morning good

             - hi
             -   café: 😀 #1
+            - #1 😀 café:
     # Not intents:
     -   synonym: credit
         examples: |
             - credit card
     -   regex: account
         examples: |
             - \\d{10} x
     -   lookup: banks
         examples: |
             - Bank of Faro
 responses:
   utter_hi: [text: good day]
""",
    "metadata": """\
 nlu:
 - intent: greet
   examples:
   - text: |
       good morning
     metadata:
       sentiment: neutral
+  - text: |
+      morning good
+    metadata:
+      sentiment: neutral

   # Between
   - metadata: &mood {a: 1}
     text: good day  # Plain
+  - metadata:  {a: 1}
+    text: "day good"  # Plain
   - text: |-
       see you
       soon
     metadata: *mood
+  - text: |-
+      you soon see
+    metadata: *mood
   - &bye "bye now"
+  - "now bye"
   - *bye
   - text: |
       last one
+  - text: |
+      one last
""",
}


def before_and_after(marked):
    return re.sub(r"(?m)^\+.*\n|^ ", "", marked), re.sub(r"(?m)^[+ ]", "", marked)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("is_ended", [True, False])
@pytest.mark.parametrize("name", FILES)
def test_only_new_examples_are_put_in(augmented, tmp_path, name, line_end, is_ended):
    texts = [text if is_ended else text.rstrip() for text in before_and_after(FILES[name])]
    source, expected = [text.replace("\n", line_end).encode() for text in texts]
    (tmp_path / "a.yml").write_bytes(source)
    written = augmented("a.yml", "b.yaml", column=None).read_bytes()
    assert written == expected
    assert YAML(typ="safe", pure=True).load(written)["nlu"][0]["intent"] == "greet"


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        ('"- a b\\n- c\\n"', "- a b\n- b a\n- c\n"),
        ("'- a b\n\n    - c\n\n    '", "- a b\n- b a\n- c\n"),
        ("[{text: a b, metadata: {n: 1}}]", [{"text": text, "metadata": {"n": 1}} for text in ("a b", "b a")]),
    ],
)
def test_yaml_as_programs_write_it(augmented, tmp_path, examples, expected):
    (tmp_path / "a.yml").write_text(f"nlu:\n- examples: {examples}\n  intent: x\n")
    assert YAML().load(augmented("a.yml", "b.yml"))["nlu"] == [{"examples": expected, "intent": "x"}]


def test_an_example_of_another_intent_is_not_added_and_a_bad_line_is_named(augmented, tmp_path, caplog):
    content = "nlu:\n- intent: x\n  examples: |\n    - a b\n    no dash\n- intent: y\n  examples: |\n    - b a\n"
    (tmp_path / "a.yml").write_text(content)
    assert augmented("a.yml", "b.yml").read_text() == content
    assert "line 5 is copied without paraphrases" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nlu:\n- intent: x\n\texamples: y\n", "line 3: not valid YAML"),
        ("intents:\n- greet\n", "has no `intent` with `examples`"),
        ("nlu: [" * 2000, "nested too deeply|not valid YAML"),
    ],
)
def test_other_yaml_is_refused(augmented, tmp_path, content, message):
    (tmp_path / "a.yml").write_text(content)
    with pytest.raises(InputError, match=message):
        augmented("a.yml", "b.yml")
