"""All that defines a chart parser but its weights, and how that is stored."""

import dataclasses
import json
from collections import Counter
from collections.abc import Sequence

from sgcp_jax.models.chart_parser.config import ChartConfig
from sgcp_jax.models.chart_parser.inputs import Chain, Lexicon, phrases
from sgcp_jax.runtime.model_folder import Description, Export
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree

_WORDS_FILE = "words.json"
_LEAST_COUNT = 3  # Rarer words teach the row of the unknown word.
_LONGER_CHAINS = 35  # The most chains of several phrases to know. Another counts as its outermost phrase.


@dataclasses.dataclass(frozen=True)
class ChartSpec:
    """The network's sizes, and the words, span labels and tags that its numbers stand for."""

    config: ChartConfig
    lexicon: Lexicon
    chains: Sequence[Chain]
    tags: Sequence[str]

    @classmethod
    def learn(cls, parses: Sequence[Tree], vocab_size: int, **sizes: int) -> "ChartSpec":
        """Takes the commonest words and chains of the parses."""
        word_counts = Counter(word.lower() for parse in parses for word in parse.tokens())
        lexicon = Lexicon([word for word, count in word_counts.most_common(vocab_size) if count >= _LEAST_COUNT])

        chain_counts = Counter(chain for parse in parses for chain in phrases(parse).values() if len(chain) > 1)
        chains: list[Chain] = [()]  # That of a span which is no phrase.
        chains += [(label,) for label in PHRASES]
        chains += [chain for chain, _ in chain_counts.most_common(_LONGER_CHAINS)]
        return cls(ChartConfig(lexicon.row_count, labels=len(chains), tags=len(TAGS), **sizes), lexicon, chains, TAGS)

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {
            "config": dataclasses.asdict(self.config),
            "chains": [" ".join(chain) for chain in self.chains],
            "tags": list(self.tags),
        }
        return Description(kind, settings, {_WORDS_FILE: json.dumps(self.lexicon.words).encode()})

    @classmethod
    def of(cls, export: Export) -> "ChartSpec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        with export.reporting_damage():
            return cls(
                config=ChartConfig(**settings["config"]),
                lexicon=Lexicon(json.loads(export.description.files[_WORDS_FILE])),
                chains=[tuple(chain.split()) for chain in settings["chains"]],
                tags=settings["tags"],
            )
