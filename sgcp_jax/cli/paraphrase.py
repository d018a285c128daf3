"""Rewrite sentences in the shape of an exemplar or a template."""

import argparse
import dataclasses
import importlib
import itertools
import json
import logging
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tqdm import tqdm

from sgcp_jax.cli import options
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.files import STDIN, Lines, TextFile, align_lines, chunks

if TYPE_CHECKING:
    from sgcp_jax import Result

_log = logging.getLogger(__name__)
_CHUNK = 1024  # Lines for each device.
_LEAST_BULK = 256  # Fewer lines are done sooner on one CPU device, which shares each product among the cores.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_sentences(parser)
    parser.add_argument(
        "--model", metavar="M", help="a folder from `sgcp export` (it may be gs://...), or a Hugging Face id"
    )
    shape = parser.add_mutually_exclusive_group(required=True)
    shape.add_argument("--like", metavar="SENTENCE", help="a sentence of the shape wanted")
    shape.add_argument("--template", metavar="TREE", help="the shape, such as '(ROOT (S (NP) (VP) (.)))'")
    shape.add_argument("--exemplars", metavar="FILE", help="one exemplar for each input line")
    shape.add_argument("--templates", metavar="FILE", help="one template for each input line")
    parser.add_argument("--height", type=options.count, metavar="H", help="levels below ROOT to follow (default: all)")
    parser.add_argument(
        "--select",
        choices=["full", "rouge"],
        default="full",
        help="full is SGCP-F (the default); rouge is SGCP-R, the closest to the source of five heights",
    )
    parser.add_argument("-n", type=options.count, default=1, help="the most paraphrases for each line (default: 1)")
    parser.add_argument("--beam", type=options.count, metavar="K", help="beam width; 1 is greedy (default: 4 or more)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="SGCP's output is the same for any seed")
    parser.add_argument("--format", choices=["text", "jsonl"], default="text", help="(default: text)")
    options.add_hosts(parser)


def run(args: argparse.Namespace) -> None:
    if args.coordinator and STDIN in (args.input, args.exemplars, args.templates):
        raise InputError("several processes cannot share standard input. Name a file that each of them can read.")
    origin, texts = options.read_sentences(args)
    shapes = _shapes(args, origin, texts)
    keyword = "like" if args.like is not None or args.exemplars is not None else "template"
    shape_file = args.exemplars or args.templates
    place = f"{origin} and {shape_file}" if shape_file else origin

    import jax

    from sgcp_jax import Paraphraser
    from sgcp_jax.runtime import devices, hosts

    if not args.tokenized:
        _import_nltk_lightly()
    if len(texts) >= _LEAST_BULK:
        devices.split_cpu_into_devices()
    options.start_job(args, preemptible=False)
    if len(set(counts := hosts.gather(len(texts)))) > 1:
        raise InputError(f"the processes read {counts} lines. Give all of them the same file.")
    with hosts.together():
        model = Paraphraser.load(args.model)

    settings = {name: getattr(args, name) for name in ("height", "select", "n", "beam", "tokenized")}
    rows = zip(itertools.count(1), texts, itertools.repeat(shapes) if isinstance(shapes, str) else shapes)
    with model, tqdm(total=len(texts), unit=" lines", disable=None if args.input and hosts.is_first() else True) as bar:
        for chunk in chunks(rows, _CHUNK * jax.device_count()):
            own = [chunk[index] for index in hosts.share(len(chunk))]
            with hosts.together():
                settings[keyword] = shapes if isinstance(shapes, str) else [shape for *_, shape in own]
                results = model.paraphrase_batch([text for _, text, _ in own], **settings)
            lines = itertools.chain(*hosts.gather([_FORMATS[args.format](result) for result in results]))
            with hosts.together():
                if hosts.is_first():
                    for (number, *_), (line, warnings) in zip(chunk, lines, strict=True):
                        for warning in warnings:
                            _log.warning("%s, line %d: %s", place, number, warning)
                        print(line)
            bar.update(len(chunk))


def _import_nltk_lightly() -> None:
    """Most of NLTK's import goes on packages that it can do without, as can the rest of this command."""
    hidden = [name for name in ("scipy.stats", "scipy.sparse", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]


def _shapes(args: argparse.Namespace, origin: str, texts: Lines) -> str | Iterator[str]:
    """One exemplar or template for all lines, or one for each."""
    if args.template is not None:
        try:
            read_tree(args.template)  # A slip here should not wait for the model to load.
        except InputError as error:
            raise InputError(f"--template: {error}") from None
        return args.template
    if args.like is not None:
        return args.like
    path = args.templates if args.exemplars is None else args.exemplars
    if path == args.input == STDIN:
        raise InputError("standard input can hold only one of the files. Name a file for the other.")
    rows = align_lines({origin: texts, path: TextFile(path)})
    return itertools.chain((row[-1] for row in rows), itertools.repeat(""))  # The input may end in blank lines.


def _text_line(result: "Result") -> tuple[str, list[str]]:
    """The line, and the warnings that it has no place for."""
    warnings = dict.fromkeys([*result.warnings, *(warning for item in result for warning in item.warnings)])
    # A tab or line break in an echoed source would read as a second paraphrase or a second line.
    line = "\t".join(item.text for item in result) or " ".join(result.source.split())
    return line, list(warnings) if result.source.strip() else []


def _json_line(result: "Result") -> tuple[str, list[str]]:
    paraphrases = [dataclasses.asdict(item) for item in result]
    record = {"source": result.source, "paraphrases": paraphrases, "warnings": result.warnings}
    return json.dumps(record, ensure_ascii=False), []


_FORMATS = {"text": _text_line, "jsonl": _json_line}
