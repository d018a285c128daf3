"""Counts the floating-point operations in SGCP's matrix products. Nothing else counts as work."""

from typing import Any

import jax
import numpy as np

from sgcp_jax.models.sgcp.config import SGCPConfig


class Flops:
    def __init__(self, config: SGCPConfig, params: Any) -> None:
        def weights(*modules: Any) -> int:
            return sum(array.size for array in jax.tree.leaves(modules) if array.ndim == 2)

        attention = params["attention"]
        decoder = [params[f"decoder_{layer}"] for layer in range(config.decoder_layers)]
        tied = params["words"] if config.tie_embeddings else ()
        self._per_source_token = weights(params["sentence_encoder"], attention["key"])
        self._per_node = weights(params["tree_encoder"]["parent_kernel"])
        self._per_step = weights(decoder, attention["query"], params["heads"], tied)
        self._per_attended = 2 * config.hidden_size  # The score and the context.

    def forward(self, source: Any, nodes: Any, steps: Any) -> float:
        """For examples with these numbers of source tokens, tree nodes and decoder steps."""
        source, nodes, steps = (np.asarray(count, float) for count in (source, nodes, steps))
        encoding = source * self._per_source_token + nodes * self._per_node
        return 2 * float(np.sum(encoding + steps * (self._per_step + source * self._per_attended)))

    def useful_training(self, batch: Any) -> float:
        """Real tokens and nodes only. The gradient takes two products for each one of the forward pass."""
        inputs, targets = batch.arrays
        nodes = 1 + np.count_nonzero(inputs.labels, axis=(1, 2))  # ROOT has the label 0, as padding does.
        return 3 * self.forward(*(count[batch.weights > 0] for count in (inputs.source_length, nodes, targets.length)))

    def padded_training(self, batch: Any) -> float:
        inputs, targets = batch.arrays
        rows, source = inputs.source.shape
        return 3 * rows * self.forward(source, inputs.labels[0].size, targets.tokens.shape[1])
