"""CGEN's loss, over both sentences of a pair."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from sgcp_jax.models.cgen.network import CGEN
from sgcp_jax.nn.attention import EXCLUDED, length_mask
from sgcp_jax.nn.dropout import Keys
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.likelihood import log_softmax_at
from sgcp_jax.nn.recurrent.lstm import beside


class Weights(NamedTuple):
    """What each part of the loss counts for."""

    reconstruction: float
    paraphrase: float  # Reconstruction with the partner's y.
    position: float
    meaning_kl: float
    syntax_kl: float


class Noise(NamedTuple):
    """What is hidden in training."""

    dropout: float  # Of the meaning encoder's embeddings.
    words: float  # The chance that the syntax encoder reads a substitute for a piece.
    substitutes: Int[ArrayLike, "kind choice"]  # For each kind of piece, others to draw from.


class Draws(NamedTuple):
    """The keys of each random draw. Without keys, nothing is hidden and a latent is its mean."""

    dropout: Keys = None
    words: Keys = None
    meaning: Keys = None
    syntax: Keys = None

    @classmethod
    def of(cls, keys: Keys) -> "Draws":
        """Returns keys for the first sentences of all the pairs, followed by keys for the second ones."""
        if keys is None:
            return cls()
        split = jax.vmap(lambda key: jax.random.split(key, (len(cls._fields), 2)), out_axes=2)(keys)
        return cls(*split.reshape(len(cls._fields), -1))


def losses(
    network: CGEN, weights: Weights, noise: Noise, params: Any, arrays: tuple[Sequences, ...], keys: Keys
) -> dict[str, Float[Array, " batch"]]:
    """Returns each pair's `loss` and its parts. `arrays` are the two sentences, and then the kinds of their pieces."""
    first, second, first_kinds, second_kinds = arrays
    sentences = Sequences(*map(jnp.concatenate, zip(first, second, strict=True)))  # [2 * batch, ...]
    kinds = jnp.concatenate([first_kinds.ids, second_kinds.ids])
    by_sentence = nn.apply(_parts, network)({"params": params}, sentences, kinds, noise, Draws.of(keys))

    parts = {name: values.reshape(2, -1).sum(axis=0) for name, values in by_sentence.items()}
    return {"loss": sum(weight * parts[name] for name, weight in weights._asdict().items()), **parts}


def with_substitutes(
    sentences: Sequences, kinds: Int[Array, "batch time"], noise: Noise, keys: Keys
) -> Int[Array, "batch time"]:
    """Returns the ids, of which a share have given way to others of their kind."""
    ids = jnp.asarray(sentences.ids)
    if keys is None:
        return ids
    substitutes = jnp.asarray(noise.substitutes)

    def draw_row(key: Array) -> tuple[Array, Array]:
        whether_key, which_key = jax.random.split(key)
        is_replaced = jax.random.bernoulli(whether_key, noise.words, ids.shape[1:])
        return is_replaced, jax.random.randint(which_key, ids.shape[1:], 0, substitutes.shape[1], jnp.int32)

    is_replaced, choices = jax.vmap(draw_row)(keys)
    return jnp.where(is_replaced, substitutes[kinds, choices], ids)


def _parts(network: CGEN, sentences: Sequences, kinds: Array, noise: Noise, draws: Draws) -> dict[str, Array]:
    """Returns the parts of the loss for each sentence. Its partner is at the same place in the batch's other half."""
    meaning_posterior = network.meaning_posterior(sentences, noise.dropout, draws.dropout)
    meaning = meaning_posterior.mean if draws.meaning is None else meaning_posterior.sample(draws.meaning)

    noisy = sentences._replace(ids=with_substitutes(sentences, kinds, noise, draws.words))
    syntax_inputs = network.syntax_inputs(noisy)
    syntax_posterior = network.syntax_posterior(syntax_inputs, sentences)
    syntax = syntax_posterior.mean if draws.syntax is None else syntax_posterior.sample(draws.syntax)

    # The LSTM does not read y, so both reconstructions share its states.
    decoder_inputs = network.decoder_inputs(sentences.previous, syntax)
    state_logits = network.vocab_of_state(network.decoder(decoder_inputs, sentences.mask))  # [sentence, time, vocab]
    own_logits = network.vocab_of_meaning(meaning)[:, None]  # [sentence, 1, vocab]
    partner_logits = jnp.roll(own_logits, len(own_logits) // 2, axis=0)

    encoder_position = _position_cost(network.encoder_position(beside(syntax_inputs, syntax)), sentences)
    decoder_position = _position_cost(network.decoder_position(decoder_inputs), sentences)
    return {
        "reconstruction": _mean_cost(state_logits + own_logits, sentences.ids, sentences),
        "paraphrase": _mean_cost(state_logits + partner_logits, sentences.ids, sentences),
        "position": encoder_position + decoder_position,
        "meaning_kl": meaning_posterior.divergence(),
        "syntax_kl": syntax_posterior.divergence(),
    }


def _position_cost(logits: Float[Array, "batch time positions"], sentences: Sequences) -> Float[Array, " batch"]:
    """Returns the mean cost of telling each piece's index, among those that its sentence has."""
    batch, time, positions = logits.shape
    is_possible = length_mask(jnp.asarray(sentences.length), positions)[:, None]  # [batch, 1, positions]
    indices = jnp.broadcast_to(jnp.arange(time)[None], (batch, time))
    return _mean_cost(jnp.where(is_possible, logits, EXCLUDED), indices, sentences)


def _mean_cost(logits: Array, true_classes: Any, sentences: Sequences) -> Array:
    return -log_softmax_at(logits, true_classes).mean(axis=1, where=sentences.mask)
