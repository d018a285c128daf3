"""Print each sentence's constituency parse or AMR graph, one a line."""

import argparse
import contextlib
import logging

from sgcp_jax.cli import options
from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.parsers import CORENLP, open_amr_parser, open_parser
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_log = logging.getLogger(__name__)
_CHUNK = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's flags."""
    options.add_sentences(parser)
    options.add_tokenized(parser)
    options.add_parser_name(parser)
    parser.add_argument("--amr", action="store_true", help="print AMR graphs in PENMAN notation")
    options.add_amr_parser_name(parser)


def run(args: argparse.Namespace) -> None:
    """Prints one line for each line of input. It is empty where there is no parse."""
    origin, texts = options.read_sentences(args)
    if args.parser != CORENLP or args.amr:
        options.start_alone(len(texts))
    amr_parser = open_amr_parser(args.amr_parser)
    progress = progress_bar(total=len(texts), unit=" lines", is_wanted=bool(args.input))
    with contextlib.closing(open_parser(args.parser)) as parser, progress:
        for chunk in chunks(enumerate(texts, 1), _CHUNK):
            sentences = [tokenize(text, args.tokenized) if len(text) <= MAX_CHARACTERS else () for _, text in chunk]
            trees = parser.parse(sentences)
            parsed = list(filter(None, trees))
            written = iter(amr_parser.parse(parsed) if args.amr else map(write_tree, parsed))
            for (line, text), tree in zip(chunk, trees, strict=True):
                output = next(written) if tree else None
                if output is None and text.strip():
                    _log.warning(
                        "%s, line %d: no parse. A line may have up to %d words and %d characters.",
                        origin,
                        line,
                        MAX_WORDS,
                        MAX_CHARACTERS,
                    )
                print(output or "")
            progress.update(len(chunk))
