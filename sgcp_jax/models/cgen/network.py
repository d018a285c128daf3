"""CGEN's network. The latent y holds a sentence's meaning, and z its syntax."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from sgcp_jax.models.cgen.sphere import VonMisesFisher, unit
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.gaussian import Gaussian
from sgcp_jax.nn.recurrent.lstm import LSTM, BiLSTM, State, beside

_LATENT_LAYERS = 2
_POSITION_LAYERS = 3
_CODE_LAYERS = 3
_CLASSES_OF_A_CODE = 2


class Latents(NamedTuple):
    """All that the decoder knows."""

    meaning: Float[Array, "batch meaning"]
    syntax: Float[Array, "batch syntax"]


class Perceptron(nn.Module):
    """Some ReLU layers and a linear one."""

    layers: int
    hidden_size: int
    output_size: int

    @nn.compact
    def __call__(self, values: Float[Array, "*batch features"]) -> Float[Array, "*batch output"]:
        for number in range(self.layers):
            layer = Dense(self.hidden_size, kernel_init=nn.initializers.he_normal(), name=f"layer_{number}")
            values = nn.relu(layer(values))
        return Dense(self.output_size, name="output")(values)


class Codes(nn.Module):
    """Passes a word's embedding through a few soft choices, so that words of one kind come to look alike."""

    count: int
    hidden_size: int

    @nn.compact
    def __call__(self, embedded: Float[Array, "batch time embedding"]) -> Float[Array, "batch time coded"]:
        coded = []
        for number in range(self.count):
            logits = Perceptron(_CODE_LAYERS, self.hidden_size, _CLASSES_OF_A_CODE, name=f"choice_{number}")(embedded)
            classes = Dense(embedded.shape[-1] // self.count, use_bias=False, name=f"classes_{number}")
            coded.append(classes(nn.softmax(logits)))
        return jnp.concatenate(coded, axis=-1)


class CGEN(nn.Module):
    """The two encoders, the decoder, and the networks of the position loss. `config.py` explains the fields."""

    vocab_size: int
    positions: int  # The length limit, with the end token.
    embedding_size: int
    hidden_size: int
    encoder_size: int
    meaning_encoder_size: int
    meaning_size: int
    syntax_size: int
    codes: int
    concentration_bias: float

    def setup(self) -> None:
        def embedding(size: int) -> nn.Embed:
            return nn.Embed(self.vocab_size, size, embedding_init=nn.initializers.normal(0.5))

        self.meaning_words = embedding(self.meaning_encoder_size)
        self.meaning_mean = Perceptron(_LATENT_LAYERS, self.meaning_encoder_size, self.meaning_size)
        self.concentration = Perceptron(_LATENT_LAYERS, self.meaning_encoder_size, 1)

        self.syntax_words = embedding(self.embedding_size)
        self.coder = Codes(self.codes, self.encoder_size)
        self.syntax_encoder = BiLSTM(self.encoder_size)
        self.syntax_mean = Perceptron(_LATENT_LAYERS, self.encoder_size, self.syntax_size)
        self.syntax_log_variance = Perceptron(_LATENT_LAYERS, self.encoder_size, self.syntax_size)

        self.decoder_words = embedding(self.embedding_size)
        self.decoder = LSTM(self.hidden_size)
        # Two halves of one output layer. The second is computed once for a sentence, and not at every step.
        self.vocab_of_state = Dense(self.vocab_size, use_bias=False)
        self.vocab_of_meaning = Dense(self.vocab_size)

        self.encoder_position = Perceptron(_POSITION_LAYERS, self.encoder_size, self.positions)
        self.decoder_position = Perceptron(_POSITION_LAYERS, self.encoder_size, self.positions)

    def __call__(self, source: Sequences, exemplar: Sequences) -> tuple[Array, Array, Array]:
        """Uses every weight once."""
        latents, state = self.begin(source, exemplar)
        log_probs, _ = self.step(latents, state, source.previous[:, :1])
        encoder_logits = self.encoder_position(beside(self.syntax_inputs(exemplar), latents.syntax))
        decoder_logits = self.decoder_position(self.decoder_inputs(source.previous, latents.syntax))
        return log_probs, encoder_logits, decoder_logits

    def meaning_posterior(self, sentence: Sequences, dropout_rate: float = 0.0, keys: Keys = None) -> VonMisesFisher:
        """Returns the distribution of y, from the mean of the embeddings."""
        embedded = dropout(self.meaning_words(jnp.asarray(sentence.ids)), dropout_rate, keys, site=0)
        pooled = embedded.mean(axis=1, where=sentence.mask[..., None])
        concentration = nn.softplus(self.concentration(pooled)[:, 0] + self.concentration_bias) + 1
        return VonMisesFisher(unit(self.meaning_mean(pooled)), concentration)

    def syntax_inputs(self, sentence: Sequences) -> Float[Array, "batch time features"]:
        """Returns what the syntax encoder sees of each piece."""
        embedded = self.syntax_words(jnp.asarray(sentence.ids))
        return self.coder(embedded) if self.codes else embedded

    def syntax_posterior(self, inputs: Float[Array, "batch time features"], sentence: Sequences) -> Gaussian:
        """Returns the distribution of z, from the mean of the encoder's states."""
        pooled = self.syntax_encoder(inputs, sentence.mask).mean(axis=1, where=sentence.mask[..., None])
        return Gaussian(self.syntax_mean(pooled), self.syntax_log_variance(pooled))

    def decoder_inputs(
        self, previous: Int[Array, "batch query"], syntax: Float[Array, "batch syntax"]
    ) -> Float[Array, "batch query input"]:
        """Returns each piece that the decoder reads back, beside z."""
        return beside(self.decoder_words(previous), syntax)

    def begin(self, source: Sequences, exemplar: Sequences) -> tuple[Latents, State]:
        """Returns the source's mean y and the exemplar's mean z, and the decoder's first state."""
        syntax = self.syntax_posterior(self.syntax_inputs(exemplar), exemplar).mean
        return Latents(self.meaning_posterior(source).mean, syntax), self.decoder.zero_state(syntax[:, None])

    def step(
        self, latents: Latents, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocab"], State]:
        """Returns the log-probability of each next piece, and the new state."""
        state = self.decoder.step(state, self.decoder_inputs(previous, latents.syntax))
        logits = self.vocab_of_state(state.hidden) + self.vocab_of_meaning(latents.meaning)[:, None]
        return nn.log_softmax(logits), state
