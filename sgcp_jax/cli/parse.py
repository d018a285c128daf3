"""Print each sentence's constituency parse or AMR graph, one a line."""

import argparse
import contextlib
import logging
import sys

from sgcp_jax.cli import options
from sgcp_jax.cli.sentences import add_sentences, read_sentences
from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.parsers import CORENLP, open_amr_parser, open_parser
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_log = logging.getLogger(__name__)
_CHUNK = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the command's flags."""
    add_sentences(parser)
    options.add_tokenized(parser)
    options.add_parser_name(parser)
    parser.add_argument("--amr", action="store_true", help="print AMR graphs in PENMAN notation")
    options.add_amr_parser_name(parser)


def run(args: argparse.Namespace) -> None:
    """Prints one line for each line of input. It is empty where there is no parse."""
    source = read_sentences(args)
    if args.parser != CORENLP or args.amr:
        options.start_alone(source.likely_count())
    amr_parser = open_amr_parser(args.amr_parser)
    with contextlib.closing(open_parser(args.parser)) as parser:
        for chunk in source.batches(_CHUNK):
            sentences = [tokenize(text, args.tokenized) if len(text) <= MAX_CHARACTERS else () for _, text in chunk]
            trees = parser.parse(sentences)
            parsed = list(filter(None, trees))
            written = iter(amr_parser.parse(parsed) if args.amr else map(write_tree, parsed))
            for (line, text), tree in zip(chunk, trees, strict=True):
                output = next(written) if tree else None
                if output is None and text.strip():
                    _log.warning(
                        "%s, line %d: no parse. A line may have up to %d words and %d characters.",
                        source.origin,
                        line,
                        MAX_WORDS,
                        MAX_CHARACTERS,
                    )
                print(output or "")
            sys.stdout.flush()
