"""Reads the examples of the intents in Rasa's YAML as a table, whose columns are `text` and `intent`."""

import bisect
import itertools
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode, YAMLError

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.formats.kinds import Kind
from sgcp_jax.text.formats.table import Table, typed_row

COLUMNS = ("text", "intent")


class Example(NamedTuple):
    """One example of an intent, and where the file has it."""

    row: Row
    examples: Node  # The value of the intent's key `examples`: a text with an example on each line, or a list.
    place: int  # Among those lines or items, from 0.


def read(lines: TextFile) -> Table:
    """Reads the table. Synonyms, regular expressions, lookup tables and the other sections are no part of it."""
    return Table(COLUMNS, [example.row for example in read_examples(lines)], len(COLUMNS), kind=Kind.RASA)


def read_examples(lines: TextFile) -> list[Example]:
    """Returns the examples in the order of the file."""
    line_ends = list(itertools.accumulate(map(len, lines.verbatim())))
    examples = []
    for intent, node in _intents(_composed(lines)):
        for place, text, start in _texts(node):
            line = bisect.bisect_right(line_ends, start.start_mark.index) + 1
            if is_block(node):
                line += place + 1
            if text is None:
                row = Row(line, [""], "an example must be a text after a dash or the key `text`, and no alias")
            else:
                row = typed_row(line, {0: text, 1: intent}, len(COLUMNS))
            examples.append(Example(row, node, place))
    if not examples:
        raise InputError(
            f"{lines.path} has no `intent` with `examples` under the key `nlu`. Give Rasa's training data, which is "
            "usually data/nlu.yml."
        )
    return examples


def is_block(node: Node) -> bool:
    """Tells whether a node is written as `|` and lines, each of which is a line of its value."""
    return isinstance(node, ScalarNode) and node.style == "|"


def text_node(item: Node) -> ScalarNode | None:
    """Returns the text of an item in a list of examples."""
    node = _value(item, "text") if isinstance(item, MappingNode) else item
    return node if isinstance(node, ScalarNode) else None


def _composed(lines: TextFile) -> Node | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as of an anchor that is used again.
            return YAML(typ="safe", pure=True).compose("".join(lines.verbatim()))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(f"{lines.path}{place}: not valid YAML ({cause}). Correct it.") from None
    except RecursionError:
        raise InputError(f"{lines.path} is nested too deeply. Give Rasa's training data.") from None


def _intents(root: Node | None) -> Iterator[tuple[str, Node]]:
    """Yields each intent's name and examples. Those that an alias repeats are yielded once."""
    entries = _value(root, "nlu")
    seen: set[int] = set()
    for entry in entries.value if isinstance(entries, SequenceNode) else []:
        intent = _value(entry, "intent")
        examples = _value(entry, "examples")
        if isinstance(intent, ScalarNode) and examples is not None and id(examples) not in seen:
            seen.add(id(examples))
            yield intent.value, examples


def _texts(examples: Node) -> Iterator[tuple[int, str | None, Node]]:
    """Yields each example's place, its text if it is well formed, and the node that holds it."""
    if isinstance(examples, ScalarNode):
        for place, line in enumerate(map(str.strip, examples.value.split("\n"))):
            if line and not line.startswith("#"):
                yield place, line[1:].strip() if line.startswith("-") else None, examples
    elif isinstance(examples, SequenceNode):
        read_until = examples.start_mark.index
        for place, item in enumerate(examples.value):
            node = text_node(item)
            if node and read_until <= item.start_mark.index <= node.start_mark.index:
                yield place, node.value.strip(), item
            else:  # An alias has the place of what it repeats, so nothing could be put after it.
                yield place, None, item
            read_until = max(read_until, item.start_mark.index + 1)


def _value(mapping: Node | None, key: str) -> Node | None:
    if not isinstance(mapping, MappingNode):
        return None
    return next((value for name, value in mapping.value if name.value == key), None)
