"""Rewrite sentences in the shape of an exemplar or a template, or in shapes that suit them."""

import argparse
import itertools
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.cli import options, rewriting
from sgcp_jax.cli.controls import json_line
from sgcp_jax.cli.sentences import Line, Sentences, add_sentences, read_sentences
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.drawing import OPENING
from sgcp_jax.paraphraser.results import Result, draw
from sgcp_jax.syntax.tree_files import split_trees
from sgcp_jax.text.files import STDIN, TextFile, user_path
from sgcp_jax.text.tabular import warn_if_table
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

_log = logging.getLogger(__name__)
_LINES_PER_DEVICE = 1024
_MOST_DRAWN = 20


class _ShapeFile(NamedTuple):
    """An exemplar or a template for each input line."""

    name: str
    option: str  # The keyword of `paraphrase_batch` that takes them.
    texts: list[str]
    line_numbers: list[int] | None = None  # Where each begins, unless that is its sentence's line.

    def of(self, line: Line) -> str:
        return self.texts[line.number - 1] if line.number <= len(self.texts) else ""  # The input may end in blanks.

    def check_aligned(self, sentences: Sentences) -> None:
        sentences.check_aligned(f"{self.name} (its trees)" if self.line_numbers else self.name, self.texts)


class _OutputLine(NamedTuple):
    text: str
    warnings: list[str]  # Those that the line has no place for.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's flags."""
    add_sentences(parser)
    shape = rewriting.add_arguments(parser)
    shape.add_argument("--exemplars", metavar="FILE", help="one exemplar for each input line")
    shape.add_argument(
        "--templates", metavar="FILE", help="one template for each input line; a tree may take several lines"
    )
    parser.add_argument("--format", choices=list(_FORMATS), default="text", help="(default: text)")
    parser.add_argument(
        "--svg", type=user_path, metavar="FILE", help=f"draw the results of the first {_MOST_DRAWN} lines"
    )
    options.add_hosts(parser)


def run(args: argparse.Namespace) -> None:
    """Prints one line of paraphrases for each line of input."""
    _check_arguments(args)
    settings = rewriting.settings(args, has_shape_file=(args.exemplars, args.templates) != (None, None))
    sentences = read_sentences(args)
    shapes = _read_shapes(args, sentences)
    if shapes:
        shapes.check_aligned(sentences)

    # JAX takes seconds to import, which none of the mistakes above should wait for.
    import jax

    from sgcp_jax.runtime import hosts

    _start_job(args, sentences.likely_count())
    with hosts.together():
        model = rewriting.load(args, args.model, args.judge)

    drawn: list[Result] = []
    with model:
        for lines in sentences.batches(_LINES_PER_DEVICE * jax.device_count(), shows_progress=hosts.is_first()):
            local_lines = [lines[index] for index in hosts.share(len(lines))]
            if shapes:
                _check_arrivals(sentences, shapes)
                settings[shapes.option] = [shapes.of(line) for line in local_lines]
            with hosts.together():
                results = model.paraphrase_batch([line.text for line in local_lines], **settings)
            drawn += results[: _MOST_DRAWN - len(drawn)]

            outputs_by_process = hosts.gather([_FORMATS[args.format](result) for result in results])
            with hosts.together():
                if hosts.is_first():
                    _print_lines(lines, itertools.chain.from_iterable(outputs_by_process), sentences.origin, shapes)
    if shapes:
        _check_arrivals(sentences, shapes)
    if args.svg and hosts.is_first():
        args.svg.write_text(draw(drawn), encoding="utf-8")


def _check_arguments(args: argparse.Namespace) -> None:
    piped_count = [args.input, args.exemplars, args.templates].count(STDIN)
    if piped_count > 0 and args.coordinator:
        raise InputError("several processes cannot share standard input. Name a file that each of them can read.")
    if piped_count > 1:
        raise InputError("standard input can hold only one of the files. Name a file for the other.")
    if any(len(text) > MAX_LINE for text in args.text):
        raise InputError(LINE_TOO_LONG)
    if args.svg:
        _check_picture(args.svg)


def _read_shapes(args: argparse.Namespace, sentences: Sentences) -> _ShapeFile | None:
    if args.exemplars is not None:
        exemplars = list(TextFile(args.exemplars))
        warn_if_table(exemplars, args.exemplars)
        return _ShapeFile(args.exemplars, "like", exemplars)
    if args.templates is None:
        return None
    lines = TextFile(args.templates)
    trees = split_trees(lines, sentences.known_count)
    line_numbers = None if len(trees) == len(lines) else [tree.line for tree in trees]
    return _ShapeFile(args.templates, "template", [tree.text for tree in trees], line_numbers)


def _check_arrivals(sentences: Sentences, shapes: _ShapeFile) -> None:
    """A file was checked whole at the start, but a pipe may have brought more lines since, or have ended."""
    if sentences.known_count is None:
        shapes.check_aligned(sentences)


def _check_picture(path: Path) -> None:
    """Only an earlier picture of ours is written over."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"--svg: cannot write {path}. Name a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(OPENING)) not in (OPENING.encode(), b""):
                raise InputError(f"--svg: {path} holds something else. Name another file, or delete it.")


def _start_job(args: argparse.Namespace, line_count: int) -> None:
    from sgcp_jax.runtime import devices, hosts

    if line_count >= options.LEAST_BULK:
        devices.split_cpu_into_devices()
    options.start_job(args, preemptible=False)
    counts = hosts.gather(line_count)
    if len(set(counts)) > 1:
        raise InputError(f"the processes read {counts} lines. Give all of them the same file.")


def _print_lines(lines: list[Line], outputs: Iterator[_OutputLine], origin: str, shapes: _ShapeFile | None) -> None:
    for line, (text, warnings) in zip(lines, outputs, strict=True):
        for warning in warnings:
            _log.warning("%s: %s", _place(line, origin, shapes), warning)
        print(text)
    sys.stdout.flush()  # Here, so that every process learns of a reader that has gone.


def _place(line: Line, origin: str, shapes: _ShapeFile | None) -> str:
    if shapes is None or line.number > len(shapes.texts):
        return f"{origin}, line {line.number}"
    if shapes.line_numbers is None:
        return f"{origin} and {shapes.name}, line {line.number}"
    return f"{origin}, line {line.number}, and {shapes.name}, line {shapes.line_numbers[line.number - 1]}"


def _text_line(result: Result) -> _OutputLine:
    texts = [paraphrase.text for paraphrase in result] or [result.source]
    # A tab or line break from the source would read as a second paraphrase or a second line.
    line = "\t".join(" ".join(text.split()) for text in texts)
    if not result.source.strip():
        return _OutputLine(line, [])
    warnings = list(result.warnings)
    for rank, paraphrase in enumerate(result, 1):
        label = f"paraphrase {rank}: " if len(result) > 1 else ""
        warnings += [label + warning for warning in paraphrase.warnings]
    return _OutputLine(line, warnings)


def _json_line(result: Result) -> _OutputLine:
    return _OutputLine(json_line(result.to_dict()), [])


_FORMATS = {"text": _text_line, "jsonl": _json_line}
