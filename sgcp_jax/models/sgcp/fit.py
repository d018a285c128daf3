"""Whether the parts of an exported SGCP model go together."""

from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.spec import Spec, model_config
from sgcp_jax.runtime.fit import blank_weights, check_count, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export

_NEEDED_SIZES = ("embedding_size", "hidden_size", "encoder_layers", "decoder_layers", "tie_embeddings")


def check_fit(export: Export) -> None:
    """Holds the weights and the vocabulary against the settings."""
    spec = Spec.of(export)
    config = spec.config
    inputs = Inputs(
        source=zeros(2),
        source_length=zeros(1),
        unknown_count=zeros(1),
        labels=zeros(3),
        parents=zeros(3),
        leaves=zeros(2),
        leaf_count=zeros(1),
    )
    check_weights(export.params, blank_weights(SGCP(config), inputs))

    # The released wiring adds rows for labels to those of the subwords, so they are counted as training counts them.
    sizes = {name: getattr(config, name) for name in _NEEDED_SIZES}
    check_count("subwords", model_config(spec.subwords, config.wiring, **sizes).vocab_size, config.vocab_size)
