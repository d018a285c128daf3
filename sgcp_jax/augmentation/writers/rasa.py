"""Writes Rasa's YAML. A copy is the file's own text with lines put in, so its comments and its layout stay."""

import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from ruamel.yaml import YAML, Node, ScalarNode, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from sgcp_jax.augmentation.rows import Columns, Family, distinct_names
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.errors import InputError
from sgcp_jax.text.formats.kinds import Kind
from sgcp_jax.text.formats.rasa import is_block, read_examples, text_node
from sgcp_jax.text.formats.table import encodable

_log = logging.getLogger(__name__)
_LINE = re.compile(r"(?P<indent> *)(?P<content>[^\r\n]*)(?P<end>\r\n|\r|\n|$)")
_SPACE_OR_CONTROL = re.compile("[\\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


class _Edit(NamedTuple):
    """What to put in place of a stretch of the file's text, which is empty for an insertion."""

    start: int
    end: int
    text: str


def check(sheet: Sheet, columns: Columns, kind: Kind, out: Path) -> None:
    """Refuses what Rasa's YAML has no place for, and warns of what a conversion from it or to it leaves behind."""
    is_from_rasa = sheet.table.kind is Kind.RASA
    if is_from_rasa and columns.text != 0:
        raise InputError(f"{sheet.path} is Rasa's YAML, in which only the examples are rewritten. Leave --column out.")
    if kind is not Kind.RASA:
        if is_from_rasa:
            _log.warning("%s gets each example's text and intent, and nothing else of %s.", out, sheet.path)
        return
    if columns.annotations or columns.score or columns.shape:
        raise InputError(
            f"{out} is Rasa's YAML, which has no place for columns of offsets, tags, scores or shapes. Leave those "
            "options out, or write another format."
        )
    if columns.label is None:
        raise InputError(
            f"{out} is Rasa's YAML, which files each example under an intent. Give the column of intents with "
            "--label-column, or write another format."
        )
    names = distinct_names(sheet.table)
    if others := [name for column, name in enumerate(names) if column not in (columns.text, columns.label)]:
        _log.warning("%s gets only the texts and their intents, and not %.200s.", out, ", ".join(map(repr, others)))


def write(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a table of another format, with an intent for each label."""
    assert columns.label is not None
    examples: dict[str, list[str]] = {}
    left_out = []
    for source, new_rows in families:
        if not (sheet.sentence(source) and source.cells[columns.label]):
            left_out.append(source.line)
            continue
        values = [sheet.sentence(source), *(new_row.changed[columns.text] for new_row in new_rows)]
        texts = [value if isinstance(value, str) else " ".join(value) for value in values]
        examples.setdefault(source.cells[columns.label], []).extend(map(_on_one_line, texts))
    if left_out:
        _log.warning(
            "left out %d rows without a text or an intent. The first is on line %d.", len(left_out), left_out[0]
        )

    entries = []
    for intent, texts in examples.items():
        # Quotes keep an intent such as `yes` or `no` a name for readers of YAML 1.1.
        name = DoubleQuotedScalarString(intent) if intent.lower() in ("yes", "no", "on", "off", "y", "n") else intent
        entries.append({"intent": name, "examples": LiteralScalarString("".join(f"- {text}\n" for text in texts))})
    YAML().dump({"version": DoubleQuotedScalarString("3.1"), "nlu": entries}, file)


def copy(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes the file with each new example after its source, and in the same form."""
    assert sheet.lines is not None
    text = "".join(sheet.lines.verbatim())
    new_texts: dict[Node, dict[int, list[str]]] = {}  # By an intent's examples, and by the place among those.
    for example, family in zip(read_examples(sheet.lines), families, strict=True):
        if family.new_rows:
            texts = [_on_one_line(new_row.changed[columns.text]) for new_row in family.new_rows]
            new_texts.setdefault(example.examples, {})[example.place] = texts

    edits = [edit for examples, texts in new_texts.items() for edit in _edits(text, examples, texts)]
    copied_until = 0
    for edit in sorted(edits):
        file.write((text[copied_until : edit.start] + edit.text).encode())
        copied_until = edit.end
    file.write(text[copied_until:].encode())


def _edits(text: str, examples: Node, new_texts: Mapping[int, list[str]]) -> Iterator[_Edit]:
    if is_block(examples):
        lines = list(itertools.islice(_LINE.finditer(text, examples.start_mark.index), 1, max(new_texts) + 2))
        for place, texts in new_texts.items():
            line = lines[place]
            new_lines = [f"{_line_end(text)}{line['indent']}- {new_text}" for new_text in texts]
            yield _Edit(line.end("content"), line.end("content"), "".join(new_lines))
    elif isinstance(examples, ScalarNode):  # The lines are in quotes, as a program may write them.
        value = ""
        for place, old_line in enumerate(examples.value.removesuffix("\n").split("\n")):
            value += f"{old_line}\n" + "".join(f"- {new_text}\n" for new_text in new_texts.get(place, []))
        yield _Edit(examples.start_mark.index, _end(text, examples), _anchor(examples) + _quoted(value))
    else:
        for place, texts in new_texts.items():
            yield _new_items(text, examples, examples.value[place], texts)


def _new_items(text: str, examples: Node, item: Node, new_texts: list[str]) -> _Edit:
    """Returns the insertion of a copy of a list's item, with its metadata, for each new text."""
    node = text_node(item)
    assert node is not None
    if isinstance(examples, SequenceNode) and examples.flow_style:
        separator = ", "
        end = _end(text, item)
    else:
        dash = text.rindex("-", 0, item.start_mark.index)
        indent = dash - max(text.rfind("\n", 0, dash), text.rfind("\r", 0, dash)) - 1
        separator = _line_end(text) + " " * indent + text[dash : item.start_mark.index]
        end = _item_end(text, dash, indent)

    before = text[item.start_mark.index : node.start_mark.index]
    after = text[_end(text, node) : end]
    if is_block(node):
        header, *lines = _LINE.finditer(text, node.start_mark.index, _end(text, node))
        text_indent = next(line["indent"] for line in lines if line["content"])
        spellings = [header[0] + text_indent + new_text for new_text in new_texts]
    else:
        spellings = list(map(_quoted, new_texts))
    # An anchor may be set only once, and its first setting still serves the aliases that follow.
    for anchor in _anchors(item):
        before = before.replace(f"&{anchor}", "", 1)
        after = after.replace(f"&{anchor}", "", 1)
    return _Edit(end, end, "".join(separator + before + spelling + after for spelling in spellings))


def _item_end(text: str, dash: int, indent: int) -> int:
    """Returns the end of the last line that is indented under the dash."""
    lines = _LINE.finditer(text, dash)
    end = next(lines).end("content")
    for line in lines:
        if line["content"].strip() and len(line["indent"]) > indent:
            end = line.end("content")
        elif line["content"].strip() and not line["content"].startswith("#"):
            break
    return end


def _end(text: str, node: Node) -> int:
    """Returns where a node's text ends, before the line ends that belong to a block."""
    return node.start_mark.index + len(text[node.start_mark.index : node.end_mark.index].rstrip())


def _anchors(item: Node) -> set[str]:
    seen = {item}
    pending = [item]
    while pending:
        node = pending.pop()
        children = [] if isinstance(node, ScalarNode) else node.value
        for child in itertools.chain.from_iterable(part if isinstance(part, tuple) else [part] for part in children):
            if child not in seen:
                seen.add(child)
                pending.append(child)
    return {str(node.anchor) for node in seen if node.anchor}


def _anchor(node: Node) -> str:
    return f"&{node.anchor} " if node.anchor else ""


def _line_end(text: str) -> str:
    match = re.search(r"\r\n|\r|\n", text)
    return match[0] if match else "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # A string of JSON is one of YAML.


def _on_one_line(text: str) -> str:
    return _SPACE_OR_CONTROL.sub(" ", encodable(text)).strip()
