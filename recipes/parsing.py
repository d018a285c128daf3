"""Writes files of CoreNLP's parses."""

import contextlib
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from sgcp_jax.data.parses import parsed
from sgcp_jax.parsers import open_parser

_log = logging.getLogger("sgcp_jax.recipes")


def write_parses(folder: Path, sentences_by_name: Mapping[str, list[str]]) -> None:
    """Writes the parses of each list of tokenised sentences to NAME.trees in `folder`.

    Parses are also kept in a database in that folder, so a run that was stopped goes on where it was.
    """
    with contextlib.closing(open_parser("corenlp")) as parser:
        for name, sentences in sentences_by_name.items():
            _log.info("%s: parsing %d sentences", name, len(sentences))
            with parsed(sentences, parser, folder / "parses.sqlite") as parse_of:
                write_trees(folder / f"{name}.trees", map(parse_of, sentences))
    _log.info("wrote the parses to %s", folder)


def write_trees(path: Path, trees: Iterable[str]) -> None:
    """Writes one tree a line. The empty tree of a sentence that has no parse gets no line."""
    path.write_text("".join(f"{tree}\n" for tree in trees if tree), encoding="utf-8")
