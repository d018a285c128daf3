"""Files of labelled outputs, and the blind sheets from which their labels come. docs/panel.md has the rubric."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import TextFile

_WORD = re.compile(r"\w+")
_REFERENCE = re.compile(r"\{(\^?)(\d+)\}")
_ANSWER = re.compile(r"(\d+)\s+([yn?])([yn?])([rfw])")


class Labelled(NamedTuple):
    """An output, and what a reader made of it. The labels are empty until it has been read."""

    source: str
    output: str
    system: str = ""  # Its generator, if the output was drawn without regard to any trained judge.
    grammar: str = ""  # y, n, or ? for doubtful.
    meaning: str = ""  # Likewise.
    shape: str = ""  # r for a real change, f for a cleft or a polite frame, w for wording alone.

    @property
    def is_right(self) -> bool:
        """Tells whether it is grammatical and means the same."""
        return self.grammar == self.meaning == "y"

    @property
    def is_good(self) -> bool:
        """Tells whether it is right, and more than a change of wording."""
        return self.is_right and self.shape != "w"

    @property
    def is_bad(self) -> bool:
        """Tells whether it is clearly ungrammatical, or clearly means something else."""
        return "n" in (self.grammar, self.meaning)


class LabelFile:
    """The rows of a file, by their source and output.

    With `sentences`, the file holds no text of a corpus: it has the key of each source, and in each output a number
    in place of every word of that source.
    """

    def __init__(self, path: Path, sentences: Mapping[str, str] | None = None) -> None:
        self._path = path
        self._keys = None if sentences is None else {text: key for key, text in sentences.items()}
        self.rows: dict[tuple[str, str], Labelled] = {}
        _header, *lines = TextFile(path) if path.exists() else [""]
        for line in lines:
            row = Labelled(*line.split("\t"))
            if sentences is not None:
                source = sentences[row.source]
                row = row._replace(source=source, output=unmasked(row.output, source))
            self.rows[row.source, row.output] = row

    def add(self, rows: Iterable[Labelled]) -> None:
        """Adds the outputs that are new. One that is known keeps its labels, and gains a system if it had none."""
        for row in rows:
            known = self.rows.get((row.source, row.output), row)
            self.rows[row.source, row.output] = known._replace(system=known.system or row.system)

    def write_sheet(self, path: Path) -> int:
        """Writes the unread outputs under their sources, in a random order and with nothing else. Returns how many."""
        outputs = defaultdict(list)
        unread = [row for row in self.rows.values() if not row.grammar]
        for row in random.Random(0).sample(unread, len(unread)):
            outputs[row.source].append(row.output)
        numbers = iter(range(1, len(unread) + 1))
        with path.open("w", encoding="utf-8") as sheet:
            for source, its_outputs in outputs.items():
                sheet.write(f"#\t{source}\n")
                sheet.writelines(f"{next(numbers)}\t{output}\n" for output in its_outputs)
        return len(unread)

    def take_answers(self, sheet: Path, answers: Path) -> None:
        """Fills in the labels from a reader's answers to a sheet, such as "12 ynr"."""
        pairs = {}
        source = ""
        for line in TextFile(sheet):
            number, text = line.split("\t")
            if number == "#":
                source = text
            else:
                pairs[number] = (source, text)
        for number, grammar, meaning, shape in _ANSWER.findall(answers.read_text(encoding="utf-8")):
            if number not in pairs:
                raise InputError(f"{answers} answers number {number}, which {sheet} lacks.")
            self.rows[pairs[number]] = self.rows[pairs[number]]._replace(grammar=grammar, meaning=meaning, shape=shape)

    def save(self) -> None:
        """Writes the file."""
        rows = list(self.rows.values())
        if self._keys is not None:
            rows = [row._replace(source=self._keys[row.source], output=masked(row.output, row.source)) for row in rows]
        lines = ["\t".join(cells) + "\n" for cells in [Labelled._fields, *sorted(rows)]]
        self._path.write_text("".join(lines), encoding="utf-8")


def masked(output: str, source: str) -> str:
    """Returns an output with the place of each of the source's words. A ^ says that its first letter changed case.

    >>> masked("The keys were left by Anna.", "Anna left the keys.")
    '{^2} {3} were {1} by {0}.'
    """
    words = _WORD.findall(source)

    def reference(match: re.Match[str]) -> str:
        if match[0] in words:
            return f"{{{words.index(match[0])}}}"
        return f"{{^{words.index(_flipped(match[0]))}}}" if _flipped(match[0]) in words else match[0]

    return _WORD.sub(reference, output)


def unmasked(output: str, source: str) -> str:
    """Undoes `masked`."""
    words = _WORD.findall(source)
    return _REFERENCE.sub(lambda match: _flipped(words[int(match[2])]) if match[1] else words[int(match[2])], output)


def _flipped(word: str) -> str:
    return word[0].swapcase() + word[1:]
