"""SIVAE's network: an encoder and a decoder for the sentence, and the same for its linearised tree."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.gaussian import Gaussian
from sgcp_jax.nn.recurrent.lstm import LSTM, BiLSTM, State, beside, last_states


class Autoencoder(nn.Module):
    """An encoder and a decoder for one kind of sequence. The decoder reads its latents at every step."""

    vocab_size: int
    embedding_size: int
    hidden_size: int
    latent_size: int

    def setup(self) -> None:
        self.tokens = nn.Embed(self.vocab_size, self.embedding_size, embedding_init=nn.initializers.normal(1))
        self.encoder = BiLSTM(self.hidden_size)
        self.mean = Dense(self.latent_size)
        self.log_variance = Dense(self.latent_size)
        self.decoder = LSTM(self.hidden_size)
        self.vocab = Dense(self.vocab_size)

    def posterior(self, sequences: Sequences, dropout_rate: float = 0.0, keys: Keys = None) -> Gaussian:
        """Returns the distribution of each sequence's latent."""
        embedded = dropout(self.tokens(jnp.asarray(sequences.ids)), dropout_rate, keys, site=0)
        summary = last_states(self.encoder(embedded, sequences.mask), sequences.mask)  # [batch, 2 * hidden]
        return Gaussian(self.mean(summary), self.log_variance(summary))

    def decode(
        self,
        previous: Int[Array, "batch time"],
        mask: Bool[Array, "batch time"],
        latents: Float[Array, "batch latents"],
    ) -> Float[Array, "batch time vocab"]:
        """Returns the logits of every step."""
        return self.vocab(self.decoder(beside(self.tokens(previous), latents), mask))

    def step(
        self, latents: Float[Array, "batch latents"], state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocab"], State]:
        """Returns the log-probability of each next token, and the new state."""
        state = self.decoder.step(state, beside(self.tokens(previous), latents))
        return nn.log_softmax(self.vocab(state.hidden)), state


class SIVAE(nn.Module):
    """The tree is decoded from its own latent, and the sentence from both. `config.py` explains the fields."""

    vocab_size: int
    tree_vocab_size: int
    embedding_size: int
    hidden_size: int
    tree_embedding_size: int
    tree_hidden_size: int
    latent_size: int

    def setup(self) -> None:
        self.sentence = Autoencoder(self.vocab_size, self.embedding_size, self.hidden_size, self.latent_size)
        self.tree = Autoencoder(self.tree_vocab_size, self.tree_embedding_size, self.tree_hidden_size, self.latent_size)

    def __call__(self, sentence: Sequences, tree: Sequences) -> tuple[Array, Array]:
        """Uses every weight once."""
        tree_logits = self.tree.decode(tree.previous, tree.mask, self.tree.posterior(tree).mean)
        log_probs, _ = self.step(*self.begin(sentence, tree), sentence.previous[:, :1])
        return log_probs, tree_logits

    def begin(self, source: Sequences, tree: Sequences) -> tuple[Float[Array, "batch latents"], State]:
        """Returns the means of the source's latent and of the tree's, and the decoder's first state."""
        latents = jnp.concatenate([self.sentence.posterior(source).mean, self.tree.posterior(tree).mean], axis=-1)
        return latents, self.sentence.decoder.zero_state(latents[:, None])

    def step(
        self, latents: Float[Array, "batch latents"], state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocab"], State]:
        """Returns the log-probability of each next piece, and the new state."""
        return self.sentence.step(latents, state, previous)
