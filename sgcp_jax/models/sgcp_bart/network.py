"""The network: BART, and the guide that leads its decoder through a template's leaves."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from sgcp_jax.data.templates import Templates
from sgcp_jax.nn.attention import length_mask
from sgcp_jax.nn.dense import Dense, exact_gelu
from sgcp_jax.nn.gru import GRU
from sgcp_jax.nn.tree_encoder import TreeEncoder
from sgcp_jax.syntax.labels import LABELS

_GUIDED_LAYER_STRIDE = 2  # The decoder's layers 0, 2, 4 and so on are told of the leaves.


class Inputs(NamedTuple):
    """A batch of sources, each with its template. "No template" is a tree of ROOT alone."""

    source: Int[ArrayLike, "batch source"]  # Between BART's start and end tokens.
    source_length: Int[ArrayLike, " batch"]
    templates: Templates
    is_loose: Bool[ArrayLike, " batch"]


class Leaves(NamedTuple):
    """For each step of the decoder, the queue's entry for the last token, and the entry after it."""

    current: Float[Array, "batch query guide"]
    following: Float[Array, "batch query guide"]

    @classmethod
    def at(cls, queue: Float[Array, "batch entry guide"], places: Int[Array, "batch query"]) -> "Leaves":
        """Looks up the entries at `places` and after them."""
        entries = queue.shape[1]

        def pick(indices: Array) -> Array:
            # A one-hot product in place of a gather, whose gradient would be a scatter.
            return jnp.matmul(nn.one_hot(indices, entries, dtype=queue.dtype), queue, precision="highest")

        return cls(pick(places), pick(places + 1))


class Guide(nn.Module):
    """All that is added to the backbone. Whatever it adds to the backbone's states starts at zero."""

    size: int
    hidden_size: int  # The backbone's.
    decoder_layers: int

    def setup(self) -> None:
        normal = nn.initializers.normal(1.0)
        zeros = nn.initializers.zeros
        self.labels = self.param("labels", normal, (len(LABELS), self.size))
        self.modes = nn.Embed(2, self.size, embedding_init=normal)  # Faithful and loose.
        self.start_marker = self.param("start_marker", normal, (1, 1, self.size))
        self.end_marker = self.param("end_marker", normal, (1, 1, self.size))
        self.tree_encoder = TreeEncoder(self.size)
        self.look_ahead = GRU(self.size)
        self.queue_norm = nn.LayerNorm()

        guided_layers = range(0, self.decoder_layers, _GUIDED_LAYER_STRIDE)
        self.into_layer = {str(number): Dense(self.hidden_size, kernel_init=zeros) for number in guided_layers}
        self.gate_hidden = Dense(self.size)
        self.gate = Dense(1)
        self.residual_hidden = Dense(self.size)
        self.residual = Dense(self.hidden_size, kernel_init=zeros)
        self.state_norm = nn.LayerNorm()

    def queue(self, inputs: Inputs) -> Float[Array, "batch entry guide"]:
        """Returns each template's queue: a start marker, its leaves from left to right, and an end marker."""
        labels, parents, cells, leaf_count = map(jnp.asarray, inputs.templates)
        batch, leaves = cells.shape
        mode = self.modes(jnp.asarray(inputs.is_loose, jnp.int32))  # [batch, guide]
        nodes = self.tree_encoder(self.labels, labels, parents, mode).reshape(batch, -1, self.size)
        leaf_states = jnp.take_along_axis(nodes, cells[..., None], axis=1)  # [batch, leaves, guide]

        entries = jnp.pad(leaf_states, [(0, 0), (1, 1), (0, 0)])  # [batch, entry, guide]
        places = jnp.arange(leaves + 2, dtype=jnp.int32)[None, :, None]
        entries = jnp.where(places == 0, self.start_marker, entries)
        entries = jnp.where(places == leaf_count[:, None, None] + 1, self.end_marker, entries)

        # A GRU runs from the end, so that each entry knows what is still to come.
        is_real = length_mask(leaf_count + 2, leaves + 2)
        to_come = self.look_ahead(jnp.zeros_like(mode), entries.swapaxes(0, 1), is_real.T, reverse=True)
        return self.queue_norm(entries + to_come.swapaxes(0, 1) + mode[:, None])

    def additions(self, leaves: Leaves) -> dict[int, Float[Array, "batch query hidden"]]:
        """Returns what to add to the inputs of the decoder's layers, by their numbers."""
        both = jnp.concatenate(leaves, axis=-1)
        return {int(number): projection(both) for number, projection in self.into_layer.items()}

    def gate_logits(self, states: Float[Array, "batch query hidden"], leaves: Leaves) -> Float[Array, "batch query"]:
        """Returns the logit of moving on to the following entry for the next token."""
        evidence = jnp.concatenate([self.state_norm(states), *leaves], axis=-1)
        return self.gate(exact_gelu(self.gate_hidden(evidence)))[..., 0]

    def under_leaf(
        self, states: Float[Array, "batch query hidden"], leaf: Float[Array, "batch query guide"]
    ) -> Float[Array, "batch query hidden"]:
        """Returns the states from which the next token is chosen, if it is to be written under `leaf`."""
        evidence = jnp.concatenate([self.state_norm(states), leaf], axis=-1)
        return states + self.residual(exact_gelu(self.residual_hidden(evidence)))

    def __call__(self, inputs: Inputs) -> None:
        """Uses every part once, so that `init` makes all the weights."""
        queue = self.queue(inputs)
        leaves = Leaves(queue, queue)
        states = self.additions(leaves)[0]
        self.gate_logits(states, leaves)
        self.under_leaf(states, queue)
