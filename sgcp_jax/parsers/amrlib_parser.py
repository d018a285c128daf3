"""Parses with a model of amrlib's, the library that the paper used."""

import functools
import os
from collections.abc import Sequence
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import user_path

_QUOTES = {"``": '"', "''": '"', "`": "'"}


def is_amrlib_model(folder: str | os.PathLike[str]) -> bool:
    return (user_path(os.fspath(folder)) / "amrlib_meta.json").is_file()


class AmrlibParser:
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
        return f"amrlib {self._folder}"

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        from sgcp_jax.syntax.amr import on_one_line, read_graph

        def checked(graph: object) -> str | None:
            try:
                return on_one_line(graph) if isinstance(graph, str) and read_graph(graph) else None
            except InputError:
                return None

        texts = [" ".join(_QUOTES.get(word, word) for word in tree.tokens()) for tree in sentences]
        graphs = self._model.parse_sents(texts) if texts else []  # A failure is None or (), by the kind of model.
        return [checked(graph) for _, graph in zip(texts, graphs, strict=True)]
