"""Rewrite sentences in the shape of an exemplar or a template."""

import argparse
import dataclasses
import itertools
import json
import logging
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
_CHUNK = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_sentences(parser)
    parser.add_argument("--model", metavar="M", help="a folder from `sgcp export`, or a Hugging Face id")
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


def run(args: argparse.Namespace) -> None:
    origin, texts = options.read_sentences(args)
    shapes = _shapes(args, origin, texts)
    keyword = "like" if args.like is not None or args.exemplars is not None else "template"
    shape_file = args.exemplars or args.templates
    place = f"{origin} and {shape_file}" if shape_file else origin

    from sgcp_jax import Paraphraser

    settings = {name: getattr(args, name) for name in ("height", "select", "n", "beam", "tokenized")}
    progress = tqdm(total=len(texts), unit=" lines", disable=None if args.input else True)
    with Paraphraser.load(args.model) as model, progress:
        for index, chunk in enumerate(chunks(texts, _CHUNK)):
            settings[keyword] = shapes if isinstance(shapes, str) else list(itertools.islice(shapes, len(chunk)))
            results = model.paraphrase_batch(chunk, **settings)
            for line, result in enumerate(results, index * _CHUNK + 1):
                if args.format == "jsonl":
                    print(_json_line(result))
                else:
                    print(_text_line(result, f"{place}, line {line}"))
            progress.update(len(results))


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


def _text_line(result: "Result", place: str) -> str:
    if result.source.strip():
        for warning in dict.fromkeys([*result.warnings, *(w for item in result for w in item.warnings)]):
            _log.warning("%s: %s", place, warning)
    # A tab or line break in an echoed source would read as a second paraphrase or a second line.
    return "\t".join(item.text for item in result) or " ".join(result.source.split())


def _json_line(result: "Result") -> str:
    paraphrases = [dataclasses.asdict(item) for item in result]
    record = {"source": result.source, "paraphrases": paraphrases, "warnings": result.warnings}
    return json.dumps(record, ensure_ascii=False)
