"""Where a paraphraser's parts came from, and what they were. A pickle holds only that, and a worker loads them anew."""

from typing import TYPE_CHECKING, NamedTuple

from sgcp_jax.contracts import Expander, GraphParser, Judge, Parser
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.parsers import CORENLP, Location
from sgcp_jax.parsers.amrlib_parser import AmrlibParser
from sgcp_jax.runtime.cache import key_digest
from sgcp_jax.runtime.hub import lasting_model_name

if TYPE_CHECKING:
    from sgcp_jax.runtime.model_folder import Export


class Places(NamedTuple):
    """The arguments of `Paraphraser.load`, spelt so that they mean the same in any working folder."""

    model: str
    parser: str
    amr_parser: str
    parse_generator: str
    judge: str | None

    @classmethod
    def of(
        cls, model: Location, parser: Location, amr_parser: Location, parse_generator: Location, judge: Location | None
    ) -> "Places":
        """Turns each folder among them into its full path."""
        return cls(
            model=lasting_model_name(model),
            parser=CORENLP if parser == CORENLP else lasting_model_name(parser),
            amr_parser=lasting_model_name(amr_parser),
            parse_generator=lasting_model_name(parse_generator),
            judge=None if judge is None else registry.lasting_judge_name(judge),
        )


class Origin(NamedTuple):
    """All that a pickle holds of a paraphraser."""

    places: Places
    digests: tuple[str, ...]  # Of what was loaded from each place.

    def check_same(self, reloaded: "Origin") -> None:
        """Refuses parts that were loaded from the same places, and are not the same."""
        for part, place, before, now in zip(Places._fields, self.places, self.digests, reloaded.digests, strict=True):
            if before != now:
                raise InputError(f"its {part}, {place or 'the default one'}, has other weights or settings here.")


class Loaded(NamedTuple):
    """What `Paraphraser.load` has opened."""

    places: Places
    export: "Export"
    parser: Parser
    amr_parser: GraphParser
    parse_generator: Expander
    judge: Judge

    def origin(self) -> Origin:
        """Takes the digests, for which it reads any part that has had no work yet."""
        from sgcp_jax.runtime.weights import digest  # It imports JAX, which `sgcp --help` must not wait for.

        kind, settings, files = self.export.description
        amr_parser = self.amr_parser
        contents = [
            (kind, settings, sorted(files.items()), digest(self.export.params)),
            self.parser.identity,
            amr_parser.checksums() if isinstance(amr_parser, AmrlibParser) else amr_parser.identity,
            self.parse_generator.identity,
            self.judge.identity,
        ]
        return Origin(self.places, tuple(key_digest(content) for content in contents))
