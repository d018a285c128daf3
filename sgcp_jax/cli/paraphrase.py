"""Rewrite sentences in the shape of an exemplar or a template, or in shapes that suit them."""

import argparse
import dataclasses
import itertools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from sgcp_jax.cli import options, rewriting
from sgcp_jax.errors import InputError
from sgcp_jax.text.files import STDIN, Lines, TextFile, align_lines, chunks, user_path
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

if TYPE_CHECKING:
    from sgcp_jax import Result

_log = logging.getLogger(__name__)
_CHUNK = 1024  # Lines for each device.
_MOST_DRAWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_sentences(parser)
    shape = rewriting.add_arguments(parser)
    shape.add_argument("--exemplars", metavar="FILE", help="one exemplar for each input line")
    shape.add_argument("--templates", metavar="FILE", help="one template for each input line")
    parser.add_argument("--format", choices=["text", "jsonl"], default="text", help="(default: text)")
    parser.add_argument(
        "--svg", type=user_path, metavar="FILE", help=f"draw the results of the first {_MOST_DRAWN} lines"
    )
    options.add_hosts(parser)


def run(args: argparse.Namespace) -> None:
    if args.coordinator and STDIN in (args.input, args.exemplars, args.templates):
        raise InputError("several processes cannot share standard input. Name a file that each of them can read.")
    origin, texts = options.read_sentences(args)
    if any(len(text) > MAX_LINE for text in args.text):
        raise InputError(LINE_TOO_LONG)
    settings, shapes = rewriting.settings(args), _shapes(args, origin, texts)
    if args.svg:
        _check_picture(args.svg)
    shape_file = args.exemplars or args.templates
    place = f"{origin} and {shape_file}" if shape_file else origin

    import jax

    from sgcp_jax.paraphraser.drawing import draw
    from sgcp_jax.runtime import devices, hosts

    rewriting.import_nltk_lightly()
    if len(texts) >= options.LEAST_BULK:
        devices.split_cpu_into_devices()
    options.start_job(args, preemptible=False)
    if len(set(counts := hosts.gather(len(texts)))) > 1:
        raise InputError(f"the processes read {counts} lines. Give all of them the same file.")
    with hosts.together():
        model = rewriting.load(args, args.model)

    drawn: list[Result] = []
    rows = zip(itertools.count(1), texts, shapes or itertools.repeat(""))
    with model, tqdm(total=len(texts), unit=" lines", disable=None if args.input and hosts.is_first() else True) as bar:
        for chunk in chunks(rows, _CHUNK * jax.device_count()):
            own = [chunk[index] for index in hosts.share(len(chunk))]
            with hosts.together():
                if shapes:
                    settings["template" if args.exemplars is None else "like"] = [shape for *_, shape in own]
                results = model.paraphrase_batch([text for _, text, _ in own], **settings)
            drawn += results[: _MOST_DRAWN - len(drawn)]
            lines = itertools.chain(*hosts.gather([_FORMATS[args.format](result) for result in results]))
            with hosts.together():
                if hosts.is_first():
                    for (number, *_), (line, warnings) in zip(chunk, lines, strict=True):
                        for warning in warnings:
                            _log.warning("%s, line %d: %s", place, number, warning)
                        print(line)
            bar.update(len(chunk))
    if args.svg and hosts.is_first():
        args.svg.write_text(draw(drawn), encoding="utf-8")


def _check_picture(path: Path) -> None:
    """Only an earlier picture of ours is written over."""
    from sgcp_jax.paraphraser.drawing import OPENING

    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"--svg: cannot write {path}. Name a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(OPENING)) not in (OPENING.encode(), b""):
                raise InputError(f"--svg: {path} holds something else. Name another file, or delete it.")


def _shapes(args: argparse.Namespace, origin: str, texts: Lines) -> Iterator[str] | None:
    """The exemplar or template of each line, if a file gives them."""
    if args.exemplars is None and args.templates is None:
        return None
    path = args.templates if args.exemplars is None else args.exemplars
    if path == args.input == STDIN:
        raise InputError("standard input can hold only one of the files. Name a file for the other.")
    rows = align_lines({origin: texts, path: TextFile(path)})
    return itertools.chain((row[-1] for row in rows), itertools.repeat(""))  # The input may end in blank lines.


def _text_line(result: "Result") -> tuple[str, list[str]]:
    """The line, and the warnings that it has no place for."""
    labels = [f"paraphrase {rank}: " * (len(result) > 1) for rank in range(1, len(result) + 1)]
    own = (label + warning for label, item in zip(labels, result, strict=True) for warning in item.warnings)
    # A tab or line break from the source would read as a second paraphrase or a second line.
    line = "\t".join(" ".join(text.split()) for text in [item.text for item in result] or [result.source])
    return line, [*result.warnings, *own] if result.source.strip() else []


def _json_line(result: "Result") -> tuple[str, list[str]]:
    paraphrases = [dataclasses.asdict(item) for item in result]
    record = {"source": result.source, "paraphrases": paraphrases, "warnings": result.warnings}
    return json.dumps(record, ensure_ascii=False), []


_FORMATS = {"text": _text_line, "jsonl": _json_line}
