"""Writes tables of pairs with their parses, and has `sgcp prepare` read them."""

import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from sgcp_jax import cli
from sgcp_jax.data.parses import parsed
from sgcp_jax.parsers import open_parser
from sgcp_jax.syntax.brackets import read_tree, unescape, write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.tokens import tokenize
from sgcp_jax.text.typed import tidied


def write_pairs(path: Path, pairs: Sequence[tuple[str, str]], progress_file: Path, parser_name: str) -> None:
    """Writes each pair of which both sentences have a parse. `progress_file` keeps the parses for later runs."""
    parses = _parses((sentence for pair in pairs for sentence in pair), progress_file, parser_name)
    with path.open("w", encoding="utf-8") as out:
        out.write("source\tsource_parse\ttarget\ttarget_parse\n")
        for pair in pairs:
            if all(sentence in parses for sentence in pair):
                trees = [parses[sentence] for sentence in pair]
                out.write("\t".join(f"{' '.join(tree.tokens())}\t{write_tree(tree)}" for tree in trees) + "\n")


def prepare_modes(out: Path) -> None:
    """Prepares the folders faithful and loose in `out`, from the tables there such as faithful-train.tsv."""
    for mode in ("faithful", "loose"):
        flags = [f"--out={out / mode}", f"--val={out / mode}-val.tsv", "--test=0", "--tokenized"]
        if status := cli.main(["prepare", f"{out / mode}-train.tsv", *flags]):
            raise SystemExit(status)


def _parses(sentences: Iterable[str], progress_file: Path, parser_name: str) -> dict[str, Tree]:
    tokens = {sentence: tokenize(unescape(sentence)) for sentence in dict.fromkeys(sentences)}
    tidy_texts = {sentence: " ".join(tidied(words)) for sentence, words in tokens.items()}
    parses = {}
    with (
        contextlib.closing(open_parser(parser_name)) as parser,
        parsed(tidy_texts.values(), parser, progress_file) as parse_of,
    ):
        for sentence, tidy_text in tidy_texts.items():
            brackets = parse_of(tidy_text)
            if brackets and (tree := fitted(read_tree(brackets), tokens[sentence])):
                parses[sentence] = tree
    return parses


def fitted(parse: Tree, words: Sequence[str]) -> Tree | None:
    """Returns the parse with the sentence's own words, and without a stop that it lacks. None if they do not fit."""
    if len(parse.leaves()) > len(words):
        clause = parse.children[0]
        if len(clause.children) < 2 or clause.children[-1].label != ".":
            return None
        parse = parse._replace(children=(clause._replace(children=clause.children[:-1]),))
    return parse.with_words(words) if len(parse.leaves()) == len(words) else None
