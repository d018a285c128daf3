"""Whether the parts of one of these models go together."""

import flax.linen as nn

from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.spec import RecurrentSpec
from sgcp_jax.runtime.fit import blank_weights, check_count, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export


def check_network_fit(network: type[nn.Module], export: Export) -> None:
    """Holds the weights and the vocabulary against the settings."""
    spec = RecurrentSpec.of(export)
    sequences = Sequences(ids=zeros(2), length=zeros(1))
    check_weights(export.params, blank_weights(network(**spec.sizes), sequences, sequences))
    check_count("subwords", len(spec.subwords.pieces), spec.sizes["vocab_size"])
