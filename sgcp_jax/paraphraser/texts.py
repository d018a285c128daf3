"""Cuts each of a call's texts into jobs, one for each sentence, and makes one result of theirs."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import paragraphs
from sgcp_jax.paraphraser.job import Job, Shape
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.markup.layout import Layout, lay_out
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

_WORD = re.compile(r"\w+")


class Text(NamedTuple):
    """One of a call's texts, cut into the sentences that are rewritten one by one."""

    whole: str
    layout: Layout  # It has no sentences if the text is over the limit.
    shape: Shape | InputError
    keep: list[str]

    def jobs(self) -> Iterator[Job]:
        """Yields a new job for each sentence."""
        for index, sentence in enumerate(self.layout.sentences):
            if isinstance(self.shape, InputError):
                yield Job(sentence, Shape(), self.keep, shape_error=str(self.shape))
            else:
                yield Job(sentence, self.shape, self.keep, is_list_item=self.layout.is_list_item(index))

    def result(self, sentence_results: Iterator[Result], options: Options, is_calibrated: bool) -> Result:
        """Takes the result of each of its jobs from `sentence_results`, and returns that of the whole text."""
        if not self.layout.sentences:
            return Result(self.whole, warnings=(LINE_TOO_LONG,))
        parts = list(itertools.islice(sentence_results, len(self.layout.sentences)))
        first_gap, *inner_gaps, last_gap = self.layout.gaps
        joined = paragraphs.joined(self.whole, parts, inner_gaps, options, is_calibrated)
        before = first_gap if first_gap.strip() else ""
        after = last_gap if last_gap.strip() else ""
        framed = tuple(dataclasses.replace(item, text=before + item.text + after) for item in joined)
        return Result(self.whole, framed, joined.warnings)


def cut(texts: Sequence[str], shapes: Sequence[Shape | InputError], options: Options) -> list[Text]:
    """Returns each text with its sentences, its shape, and those of the phrases to keep that it may hold."""
    words_of = functools.cache(_words)  # A long list of phrases serves many texts.
    cut_texts = []
    for text, shape, phrases in zip(texts, shapes, _kept_phrases(options.keep, len(texts)), strict=True):
        if len(text) > MAX_LINE:
            cut_texts.append(Text(text, Layout([], []), shape, []))
            continue
        words = _words(text)
        keep = [phrase for phrase in phrases if words_of(phrase) <= words]
        cut_texts.append(Text(text, _layout(text, shape, options), shape, keep))
    return cut_texts


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def _layout(text: str, shape: Shape | InputError, options: Options) -> Layout:
    if options.tokenized or isinstance(shape, InputError):  # A faulty shape is reported once.
        return Layout.of_one_sentence(text)
    layout = lay_out(text)
    has_only_spaces_between = not "".join(layout.gaps).strip()
    return Layout.of_one_sentence(text) if has_only_spaces_between and _has_several_sentences(shape) else layout


def _has_several_sentences(shape: Shape) -> bool:
    """Tells whether a shape is that of a whole paragraph."""
    return shape.template is not None and any(leaf.label == "." for leaf in shape.template.leaves()[:-2])


def _kept_phrases(keep: Any, count: int) -> list[list[str]]:
    """Returns the phrases to keep in each of `count` texts, given one phrase, a list of them, or a list for each."""
    if isinstance(keep, str):
        return [[keep]] * count
    if not isinstance(keep, Iterable):
        return [strings("keep", keep or [])] * count
    items = list(keep)
    is_list_for_each = items and all(isinstance(item, Iterable) and not isinstance(item, str) for item in items)
    if not is_list_for_each:
        return [strings("keep", items)] * count
    if len(items) != count:
        raise InputError(f"{count} texts but {len(items)} lists in `keep`. Give one list of phrases, or one for each.")
    return [strings(f"keep[{index}]", phrases) for index, phrases in enumerate(items)]
