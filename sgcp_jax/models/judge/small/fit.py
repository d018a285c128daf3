"""Whether the parts of an exported small judge go together."""

import numpy as np

from sgcp_jax.models.judge.small.network import Comparer, Pairs
from sgcp_jax.models.judge.small.spec import Spec
from sgcp_jax.runtime.fit import blank_weights, check_count, check_weights
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Holds the weights and the words against the settings."""
    spec = Spec.of(export)
    pairs = Pairs(
        features=np.zeros((1, 2, 1, 1), np.int32),
        stems=np.zeros((1, 2, 1), np.int32),
        lengths=np.zeros((1, 2), np.int32),
        numbers=np.zeros((1, len(spec.encoder.number_names)), np.float32),
    )
    check_weights(export.params, blank_weights(Comparer(spec.config), pairs))
    check_count("words and parts of words", spec.encoder.row_count, spec.config.features)
