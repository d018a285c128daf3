"""A row's text together with its annotations."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import Cell, is_list, is_missing, list_like, read_cell
from sgcp_jax.augmentation.annotations.outside import TagTally
from sgcp_jax.augmentation.annotations.spans import Spans, stands_in
from sgcp_jax.augmentation.annotations.tags import Tags
from sgcp_jax.augmentation.annotations.tokenized import Tokens, ends_with_a_stop
from sgcp_jax.errors import InputError
from sgcp_jax.text.following import Stretch, follow, is_miscased, whole_phrases

_ARTICLE_FIRST = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_ARTICLE_LAST = re.compile(r"\b(?:[Tt]he|[Aa]n?) \Z")
_MORE_OF_THE_SENTENCE = re.compile(r"\s*[,;:a-z]")
_NO_MORE_WORDS = re.compile(r"\s*(?:[.,;:?!]|\Z)")


class Moved(NamedTuple):
    """The cells of a new row, each in the form that the old row's had."""

    text_value: Any
    columns: dict[str, Any]  # Every column of spans and of tags, by its name.


class Annotated:
    """A row's text and annotations. Get one from `read_annotated`.

    Attributes:
        text: what to paraphrase. Tokens are joined into running text.
        keep: the phrases for the paraphraser's `keep`.
    """

    def __init__(
        self, text_value: Any, spans: Mapping[str, Any], tags: Mapping[str, Any], outside: Mapping[str, str | None]
    ) -> None:
        self._cell = read_text(text_value)
        strings = list(self._cell.value) if is_list(self._cell.value) else [self._cell.value]
        self._is_token_list = len(strings) > 1
        self._untagged = {name: cell for name, cell in tags.items() if is_missing(cell)}
        tagged = {name: cell for name, cell in tags.items() if name not in self._untagged}

        self._tokens = None
        self._source = " ".join(strings)  # The text that offsets point into.
        if self._source.strip() and self._is_token_list:
            self._tokens = Tokens(strings)
        elif self._source.strip() and tagged:
            self._tokens = Tokens(self._source.split(), self._source)
        words = self._tokens.words if self._tokens else []
        self._spans = Spans(spans, self._source, self._tokens, self._is_token_list)
        self._tags = {name: Tags(name, cell, words, outside[name]) for name, cell in tagged.items()}

        # The spans come first, then each column's entities.
        self._stretches = [span.stretch for span in self._spans.spans]
        if self._tokens:
            entities = [places for column in self._tags.values() for places in column.entities]
            self._stretches += map(self._tokens.stretch, entities)
        if not all(stretch.of(self._source).strip() for stretch in self._stretches):
            raise InputError("a blank token has a tag of its own. Take the token out, or tag it as outside.")
        self._cores = [_without_white_space(stretch, self._source) for stretch in self._stretches]
        self._phrases = whole_phrases(self._cores, self._source)

        self.text: str = self._tokens.running if self._tokens else self._source
        self.keep: list[str] = list(dict.fromkeys([*map(self._as_in_text, self._phrases), *self._spans.values]))

    def moved(self, paraphrase: str) -> Moved | None:
        """Returns the cells of the row that has `paraphrase` as its text.

        It returns None if a span, an entity or a slot's value is lost or altered, if it stands twice and the two cannot
        be told apart, if its capital or its punctuation suited only its old place, or if tags cannot part two new
        neighbours.
        """
        new_tokens = self._split(paraphrase)
        output = new_tokens.spaced if new_tokens else paraphrase
        stretches = self._followed(output)
        if stretches is None or not output.strip():
            return None

        # How far each stretch has moved, in characters and, if the text has tokens, in those.
        distances = [new.start - old.start for old, new in zip(self._stretches, stretches, strict=True)]
        new_places = []
        if self._tokens and new_tokens:
            old_places = [self._tokens.places(stretch) for stretch in self._stretches]
            new_places = [new_tokens.places(stretch) for stretch in stretches]
            for index, (old, new) in enumerate(zip(old_places, new_places, strict=True)):
                if self._tokens.words[old.start : old.stop] != new_tokens.words[new.start : new.stop]:
                    return None
                if index < len(self._spans.spans) and self._spans.spans[index].counts_tokens:
                    distances[index] = new.start - old.start

        span_count = len(self._spans.spans)
        tag_cells = self._moved_tags(new_places[span_count:], len(new_tokens.words) if new_tokens else 0)
        if tag_cells is None:
            return None
        columns = self._spans.moved(distances[:span_count]) | self._untagged | tag_cells
        return Moved(self._text_cell(output, new_tokens), columns)

    def _as_in_text(self, phrase: Stretch) -> str:
        return self._tokens.phrase(self._tokens.places(phrase)) if self._tokens else phrase.of(self._source)

    def _split(self, paraphrase: str) -> Tokens | None:
        if self._tokens is None:
            return None
        fixed = {self._tokens.words[index] for phrase in self._phrases for index in self._tokens.places(phrase)}
        return Tokens(self._tokens.split(paraphrase, fixed))

    def _followed(self, output: str) -> list[Stretch] | None:
        """Returns the place of each stretch in the output, or None if the output is of no use."""
        if not all(stands_in(value, output) for value in self._spans.values):
            return None
        followed = follow([*self._phrases, *self._cores], self._source, output)
        if followed is None:
            return None
        new_phrases = followed[: len(self._phrases)]
        new_cores = followed[len(self._phrases) :]
        for old, new in zip(self._phrases, new_phrases, strict=True):
            if is_miscased(old, self._source, new, output) or _is_out_of_place(old, self._source, new, output):
                return None

        stretches = []
        for old, core, new_core in zip(self._stretches, self._cores, new_cores, strict=True):
            distance = new_core.start - core.start
            new = Stretch(old.start + distance, old.end + distance)
            if new.start < 0 or new.of(output) != old.of(self._source):  # The white space at its edge is gone.
                return None
            stretches.append(new)
        return stretches

    def _moved_tags(self, new_places: Sequence[range], token_count: int) -> dict[str, Any] | None:
        cells = {}
        for name, tags in self._tags.items():
            cells[name] = tags.moved(new_places[: len(tags.entities)], token_count)
            if cells[name] is None:
                return None
            new_places = new_places[len(tags.entities) :]
        return cells

    def _text_cell(self, output: str, new_tokens: Tokens | None) -> Any:
        if not is_list(self._cell.value):
            return output
        strings = new_tokens.words if new_tokens and self._is_token_list else [output]
        return self._cell.write(list_like(self._cell.value, strings))


def read_annotated(
    text_value: Any, spans: Mapping[str, Any], tags: Mapping[str, Any], outside: Mapping[str, str | None] | None = None
) -> Annotated:
    """Reads a row's text, which is a string or a list of tokens, and its cells of spans and of tags, by their columns.

    A cell may come from JSON, Parquet or pandas, or be a string that holds JSON, a Python literal, or tags parted by
    spaces or commas. Each goes back in the form in which it came, and an empty one stays empty.

    Spans may be these, alone, in lists, or inside objects such as spaCy's `{"entities": ...}` and Label Studio's:
    - `[36, 45, "PER"]`.
    - An object with a start, and an end, a length or a text. The keys may be spelt `answer_start`, `begin`, `offset`,
      `startIndex`, `start_char`, `exclusive_end` and so on. Each may hold a list, as Hugging Face has it, or be a
      column of its own. Other keys are left as they are.
    - A slot's value without offsets, which is only kept.
    Offsets count Unicode characters from 0, and an inclusive end stays inclusive. Offsets that count tokens, such as
    `token_start`, are moved if the text is a list of tokens or has tags, and are refused otherwise.

    Tags may be BIO, IOB1, BIOES, BILOU or IO strings, or integers. New words get their column's tag in `outside`, which
    `outside_tags` finds; by default the row is taken for the whole table. A token with -100 keeps it. Tags that label
    every word, such as parts of speech, are refused, since those of new words cannot be known.

    Raises:
        InputError: if the annotations cannot be read, or do not fit the text. The message names the column.

    >>> row = read_annotated(["Ana", "left", "today", "."], spans={}, tags={"tags": ["B-PER", "O", "O", "O"]})
    >>> row.text, row.keep
    ('Ana left today.', ['Ana'])
    >>> row.moved("Today, Ana left.")
    Moved(text_value=['Today', ',', 'Ana', 'left', '.'], columns={'tags': ['O', 'O', 'B-PER', 'O', 'O']})
    >>> read_annotated("Ana left today.", spans={"entities": [[0, 3, "PER"]]}, tags={}).moved("Today, Ana left.")
    Moved(text_value='Today, Ana left.', columns={'entities': [[7, 10, 'PER']]})
    """
    if outside is None:
        outside = outside_tags(tags, [(text_value, tags)])
    return Annotated(text_value, spans, tags, outside)


def outside_tags(columns: Iterable[str], rows: Iterable[tuple[Any, Mapping[str, Any]]]) -> dict[str, str | None]:
    """Returns each column's tag for words in no entity, or None if it labels every word. A row is a text and its tags.

    >>> outside_tags(["tags"], [("Ana left .", {"tags": [0, 4, 4]}), ("Ana Silva", {"tags": [0, 1]})])
    {'tags': '4'}
    """
    tallies = {name: TagTally() for name in columns}
    for text_value, tags in rows if tallies else ():
        with contextlib.suppress(InputError):  # The row is reported when it is read.
            words = read_words(text_value)
            for name, tally in tallies.items():
                tally.note(words, tags[name])
    return {name: tally.outside() for name, tally in tallies.items()}


def read_words(text_value: Any) -> list[str]:
    """Returns the tokens of a text that is a list of them, or has spaces between them.

    >>> read_words("Go now !"), read_words(["New York", "!"])
    (['Go', 'now', '!'], ['New York', '!'])
    """
    text = read_text(text_value).value
    strings = list(text) if is_list(text) else [text]
    return strings if len(strings) > 1 else "".join(strings).split()


def read_text(text_value: Any) -> Cell:
    """Reads a cell that holds a string or a list of strings, which a CSV file may in turn hold as a string.

    >>> read_text("['Go', '!']").value, read_text("[1] Go!").value
    (['Go', '!'], '[1] Go!')
    """
    cell = read_cell(text_value)
    if is_list(cell.value) and all(isinstance(token, str) for token in cell.value):
        return cell
    if isinstance(text_value, str) or is_missing(text_value):
        return Cell(text_value if isinstance(text_value, str) else "", str)
    raise InputError(f"the text is {text_value!r:.40}. Give a string, or a list of strings.")


def _is_out_of_place(old: Stretch, source: str, new: Stretch, output: str) -> bool:
    """Tells whether a phrase brings along a stop, a comma or an article that its new place has no room for."""
    phrase = old.of(source)

    def misfits(place: Stretch, text: str) -> bool:
        if _ARTICLE_FIRST.match(phrase) and _ARTICLE_LAST.search(text, max(place.start - len("the "), 0), place.start):
            return True
        if phrase.endswith((",", ";", ":")):
            return _NO_MORE_WORDS.match(text, place.end) is not None
        return ends_with_a_stop(phrase) and _MORE_OF_THE_SENTENCE.match(text, place.end) is not None

    return misfits(new, output) and not misfits(old, source)


def _without_white_space(stretch: Stretch, text: str) -> Stretch:
    words = stretch.of(text)
    start = stretch.end - len(words.lstrip())
    return Stretch(start, start + len(words.strip()))
