"""Reads files of parses to train on."""

import functools
import hashlib
from collections.abc import Sequence

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.syntax.tree_files import treebank_trees
from sgcp_jax.text.files import TextFile

_HELD_OUT_ONE_IN = 100


class Treebank:
    """Files of parses. A hundredth of the sentences are for validation, in every spelling of their case."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._files = {path: TextFile(path) for path in paths}
        digest = hashlib.sha256()
        for lines in self._files.values():
            for line in lines:
                digest.update(f"{line}\n".encode())
        self.fingerprint = digest.hexdigest()

    @functools.cached_property
    def splits(self) -> dict[str, list[Tree]]:
        """The parses of "train" and of "val". They are read when they are first asked for."""
        splits: dict[str, list[Tree]] = {"train": [], "val": []}
        for path, lines in self._files.items():
            for number, line in treebank_trees(lines):
                parse = _read_parse(line, f"{path}, line {number}")
                splits[_split_of(parse)].append(parse)
        return splits


def _split_of(parse: Tree) -> str:
    sentence = " ".join(parse.tokens()).lower()
    rank = int.from_bytes(hashlib.sha256(sentence.encode()).digest()[:4])
    return "val" if rank % _HELD_OUT_ONE_IN == 0 else "train"


def _read_parse(line: str, place: str) -> Tree:
    try:
        parse = read_tree(line)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if not all(map(_is_whole, parse.children)):
        raise InputError(f"{place}: a parse needs one word under each tag. Give lines as `sgcp parse` prints them.")
    return parse


def _is_whole(node: Tree) -> bool:
    if node.children:
        return node.label in PHRASES and all(map(_is_whole, node.children))
    return node.label in TAGS and len(node.words) == 1
