"""SIVAE's loss: the negative evidence lower bound of a sentence and its tree, with a weight on the divergences."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from sgcp_jax.models.sivae.network import SIVAE, Autoencoder
from sgcp_jax.nn.dropout import Keys
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.likelihood import log_softmax_at
from sgcp_jax.text.subwords import UNKNOWN


class Noise(NamedTuple):
    """The rates of what is hidden in training."""

    dropout: float = 0.0  # Of the encoders' embeddings.
    words: float = 0.0  # Of the tokens that the decoders read back.


class Draws(NamedTuple):
    """The keys of one autoencoder's random draws. Without keys, nothing is hidden and a latent is its mean."""

    dropout: Keys = None
    latent: Keys = None
    words: Keys = None

    @classmethod
    def of(cls, keys: Keys) -> tuple["Draws", "Draws"]:
        """Returns the sentence's and the tree's."""
        if keys is None:
            return cls(), cls()
        sentence_keys, tree_keys = jax.vmap(lambda key: jax.random.split(key, (2, len(cls._fields))), out_axes=2)(keys)
        return cls(*sentence_keys), cls(*tree_keys)


def losses(
    network: SIVAE, noise: Noise, params: Any, arrays: tuple[Sequences, Sequences, ArrayLike], keys: Keys
) -> dict[str, Float[Array, " batch"]]:
    """Returns each example's `loss` and its four parts. `arrays` are the sentence, its tree and the weight."""
    return nn.apply(_losses, network)({"params": params}, noise, *arrays, keys)


def _losses(
    network: SIVAE, noise: Noise, sentence: Sequences, tree: Sequences, kl_weight: Any, keys: Keys
) -> dict[str, Array]:
    sentence_draws, tree_draws = Draws.of(keys)
    sentence_latent, sentence_kl = _latent(network.sentence, sentence, noise, sentence_draws)
    tree_latent, tree_kl = _latent(network.tree, tree, noise, tree_draws)

    both_latents = jnp.concatenate([sentence_latent, tree_latent], axis=-1)
    sentence_loss = _reconstruction(network.sentence, sentence, both_latents, noise, sentence_draws)
    tree_loss = _reconstruction(network.tree, tree, tree_latent, noise, tree_draws)
    return {
        "loss": sentence_loss + tree_loss + jnp.asarray(kl_weight, tree_kl.dtype) * (sentence_kl + tree_kl),
        "sentence_loss": sentence_loss,
        "tree_loss": tree_loss,
        "sentence_kl": sentence_kl,
        "tree_kl": tree_kl,
    }


def _latent(autoencoder: Autoencoder, sequences: Sequences, noise: Noise, draws: Draws) -> tuple[Array, Array]:
    """Returns each sequence's latent, and its posterior's divergence from the prior."""
    posterior = autoencoder.posterior(sequences, noise.dropout, draws.dropout)
    latent = posterior.mean if draws.latent is None else posterior.sample(draws.latent)
    return latent, posterior.divergence()


def _reconstruction(
    autoencoder: Autoencoder, sequences: Sequences, latents: Array, noise: Noise, draws: Draws
) -> Float[Array, " batch"]:
    """Returns the negative log-likelihood of each whole sequence."""
    previous = sequences.previous
    if draws.words is not None:  # Or the decoder would be a language model that ignores its latents.
        is_hidden = jax.vmap(lambda key: jax.random.bernoulli(key, noise.words, previous.shape[1:]))(draws.words)
        previous = jnp.where(is_hidden.at[:, 0].set(False), UNKNOWN, previous)
    logits = autoencoder.decode(previous, sequences.mask, latents)
    return -log_softmax_at(logits, sequences.ids).sum(axis=1, where=sequences.mask)
