"""What every constituency parser offers, and every AMR parser."""

from collections.abc import Sequence
from typing import Protocol

from sgcp_jax.syntax.tree import Tree

MAX_WORDS = 200


class Parser(Protocol):
    @property
    def identity(self) -> str:
        """Differs between parsers whose trees may differ, so that saved parses are never mixed."""

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree | None]:
        """One tree for each tokenised sentence, with exactly its words at the leaves.

        None stands for a sentence that is empty, has more than `MAX_WORDS` words or could not be parsed.
        """

    def close(self) -> None: ...


class GraphParser(Protocol):
    @property
    def identity(self) -> str: ...

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        """For the words of each constituency parse, a graph in PENMAN notation on one line, or None if it failed."""
