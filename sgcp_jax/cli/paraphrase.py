"""Rewrite sentences in the shape of an exemplar or a template, or in shapes that suit them."""

import argparse
import dataclasses
import itertools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.cli import options, rewriting
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.drawing import OPENING
from sgcp_jax.paraphraser.results import Result, draw
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.files import STDIN, TextFile, align_lines, chunks, user_path
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

_log = logging.getLogger(__name__)
_LINES_PER_DEVICE = 1024
_MOST_DRAWN = 20


class _InputLine(NamedTuple):
    number: int
    text: str
    shape: str  # Its exemplar or template, if a file gives one for each line.


class _OutputLine(NamedTuple):
    text: str
    warnings: list[str]  # Those that the line has no place for.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's flags."""
    options.add_sentences(parser)
    shape = rewriting.add_arguments(parser)
    shape.add_argument("--exemplars", metavar="FILE", help="one exemplar for each input line")
    shape.add_argument("--templates", metavar="FILE", help="one template for each input line")
    parser.add_argument("--format", choices=list(_FORMATS), default="text", help="(default: text)")
    parser.add_argument(
        "--svg", type=user_path, metavar="FILE", help=f"draw the results of the first {_MOST_DRAWN} lines"
    )
    options.add_hosts(parser)


def run(args: argparse.Namespace) -> None:
    """Prints one line of paraphrases for each line of input."""
    if args.coordinator and STDIN in (args.input, args.exemplars, args.templates):
        raise InputError("several processes cannot share standard input. Name a file that each of them can read.")
    sentences = options.read_sentences(args)
    if any(len(text) > MAX_LINE for text in args.text):
        raise InputError(LINE_TOO_LONG)
    settings = rewriting.settings(args)
    shape_file = args.templates if args.exemplars is None else args.exemplars
    lines = _input_lines(sentences, shape_file, args.input)
    place = f"{sentences.origin} and {shape_file}" if shape_file else sentences.origin
    if args.svg:
        _check_picture(args.svg)

    # JAX takes seconds to import, which none of the mistakes above should wait for.
    import jax

    from sgcp_jax.runtime import hosts

    _start_job(args, len(sentences.texts))
    with hosts.together():
        model = rewriting.load(args, args.model, args.judge)

    drawn: list[Result] = []
    shows_progress = bool(args.input) and hosts.is_first()
    with model, progress_bar(total=len(sentences.texts), unit=" lines", is_wanted=shows_progress) as bar:
        for chunk in chunks(lines, _LINES_PER_DEVICE * jax.device_count()):
            local_lines = [chunk[index] for index in hosts.share(len(chunk))]
            if shape_file is not None:
                settings["template" if args.exemplars is None else "like"] = [line.shape for line in local_lines]
            with hosts.together():
                results = model.paraphrase_batch([line.text for line in local_lines], **settings)
            drawn += results[: _MOST_DRAWN - len(drawn)]

            outputs_by_process = hosts.gather([_FORMATS[args.format](result) for result in results])
            with hosts.together():
                if hosts.is_first():
                    _print_lines(chunk, itertools.chain.from_iterable(outputs_by_process), place)
            bar.update(len(chunk))
    if args.svg and hosts.is_first():
        args.svg.write_text(draw(drawn), encoding="utf-8")


def _input_lines(sentences: options.Sentences, shape_file: str | None, input_file: str | None) -> Iterator[_InputLine]:
    shapes: Iterator[str] = itertools.repeat("")
    if shape_file is not None:
        if shape_file == input_file == STDIN:
            raise InputError("standard input can hold only one of the files. Name a file for the other.")
        rows = align_lines({sentences.origin: sentences.texts, shape_file: TextFile(shape_file)})
        shapes = itertools.chain((row[-1] for row in rows), shapes)  # The input may end in blank lines.
    return map(_InputLine, itertools.count(1), sentences.texts, shapes)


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


def _print_lines(inputs: list[_InputLine], outputs: Iterator[_OutputLine], place: str) -> None:
    for line, (text, warnings) in zip(inputs, outputs, strict=True):
        for warning in warnings:
            _log.warning("%s, line %d: %s", place, line.number, warning)
        print(text)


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
    paraphrases = [dataclasses.asdict(paraphrase) for paraphrase in result]
    record = {"source": result.source, "paraphrases": paraphrases, "warnings": result.warnings}
    return _OutputLine(json.dumps(record, ensure_ascii=False), [])


_FORMATS = {"text": _text_line, "jsonl": _json_line}
