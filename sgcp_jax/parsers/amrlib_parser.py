"""Parses with a model of amrlib's, the library that the paper used."""

import functools
import os
from collections.abc import Sequence
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.folders import checksum
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import user_path

_PLAIN_QUOTES = {"``": '"', "''": '"', "`": "'"}  # For the Treebank's spellings.


def is_amrlib_model(folder: str | os.PathLike[str]) -> bool:
    """Returns whether the folder holds a model of amrlib's."""
    return (user_path(os.fspath(folder)) / "amrlib_meta.json").is_file()


class AmrlibParser:
    """An AMR parser that loads amrlib, and the model in `folder`, at the first sentence."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = user_path(os.fspath(folder)).resolve()

    @functools.cached_property
    def _model(self) -> Any:
        try:
            import amrlib
        except ImportError:
            raise InputError(f"{self._folder} is a model of amrlib's. Install the extra `amrlib`.") from None
        try:
            return amrlib.load_stog_model(str(self._folder))
        except Exception as error:  # Its models load through several libraries.
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"amrlib cannot load {self._folder} ({cause:.200}). Name a parse model.") from None

    @property
    def identity(self) -> str:
        """Returns the name under which this parser's graphs are cached."""
        return f"amrlib {self._folder}"

    def checksums(self) -> list[str]:
        """Returns those of the model's files, which tell whether another machine has the same ones."""
        return [checksum(path) for path in sorted(self._folder.glob("[!.]*")) if path.is_file()]

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        """Returns the graph of each parsed sentence on one line, or None where the model gives no valid one."""
        if not sentences:
            return []
        texts = [_plain_text(tree) for tree in sentences]
        answers = self._model.parse_sents(texts)
        return [_valid_graph(answer) for _, answer in zip(texts, answers, strict=True)]


def _plain_text(tree: Tree) -> str:
    return " ".join(_PLAIN_QUOTES.get(word, word) for word in tree.tokens())


def _valid_graph(answer: object) -> str | None:
    from sgcp_jax.syntax.amr import on_one_line, read_graph

    if not isinstance(answer, str):  # A failure is None or (), by the kind of model.
        return None
    try:
        return on_one_line(answer) if read_graph(answer) else None
    except InputError:
        return None
