"""Whether the parts of an exported chart parser go together."""

from sgcp_jax.models.chart_parser.network import SpanScorer, Words
from sgcp_jax.models.chart_parser.spec import ChartSpec
from sgcp_jax.runtime.fit import blank_weights, check_count, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Holds the weights, words, labels and tags against the settings."""
    spec = ChartSpec.of(export)
    check_weights(export.params, blank_weights(SpanScorer(spec.config), Words(features=zeros(3), length=zeros(1))))
    check_count("words and parts of words", spec.lexicon.row_count, spec.config.features)
    check_count("labels", len(spec.chains), spec.config.labels)
    check_count("tags", len(spec.tags), spec.config.tags)
