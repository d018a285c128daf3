"""Print each sentence's constituency parse, one a line."""

import argparse
import contextlib
import logging

from tqdm import tqdm

from sgcp_jax.cli import options
from sgcp_jax.parsers import open_parser
from sgcp_jax.parsers.protocol import MAX_WORDS
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_log = logging.getLogger(__name__)
_CHUNK = 2000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_sentences(parser)
    options.add_parser_name(parser)


def run(args: argparse.Namespace) -> None:
    origin, texts = options.read_sentences(args)
    if args.parser != "corenlp":
        options.start_alone(len(texts))
    progress = tqdm(total=len(texts), unit=" lines", disable=None if args.input else True)
    with contextlib.closing(open_parser(args.parser)) as parser, progress:
        for chunk in chunks(enumerate(texts, 1), _CHUNK):
            sentences = [tokenize(text, args.tokenized) if len(text) <= MAX_CHARACTERS else () for _, text in chunk]
            for (line, text), tree in zip(chunk, parser.parse(sentences), strict=True):
                if tree is None and text.strip():
                    _log.warning(
                        "%s, line %d: no parse. A line may have up to %d words and %d characters.",
                        *(origin, line, MAX_WORDS, MAX_CHARACTERS),
                    )
                print(write_tree(tree) if tree else "")
            progress.update(len(chunk))
