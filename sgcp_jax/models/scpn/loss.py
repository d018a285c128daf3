"""SCPN's loss: the negative log-likelihood of the target, with full teacher forcing."""

import functools
from typing import Any

import jax.numpy as jnp
from jaxtyping import Array, Float

from sgcp_jax.models.scpn.network import SCPN, Layers, mixed
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.likelihood import log_softmax_at
from sgcp_jax.nn.scan import scan


def losses(
    network: SCPN, dropout_rate: float, params: Any, arrays: tuple[Sequences, Sequences, Sequences], keys: Keys
) -> dict[str, Float[Array, " batch"]]:
    """Returns each example's mean cost of a piece. `arrays` are the source, the target's parse and the target."""
    source, parse, target = arrays
    run: Any = functools.partial(network.apply, {"params": params})
    memory, first_layers = run(source, parse, dropout_rate, keys, method=SCPN.begin)

    # The attention over the parse feeds the next step, so only it and the LSTMs are in the scan.
    def advance(layers: Layers, embedded: Array) -> tuple[Layers, tuple[Array, Array]]:
        layers, inputs = run(memory, layers, embedded[:, None], method=SCPN.advance)
        return layers, (layers.upper.hidden[:, 0], inputs[:, 0])

    embedded = dropout(run(target.previous, method=SCPN.embed), dropout_rate, keys, site=1)
    _, (hidden, inputs) = scan(advance, first_layers, embedded.swapaxes(0, 1))  # Each is [time, batch, ...].
    hidden = dropout(hidden.swapaxes(0, 1), dropout_rate, keys, site=2)
    prediction = run(memory, hidden, inputs.swapaxes(0, 1), method=SCPN.predict)

    is_true_piece = memory.source[:, None] == jnp.asarray(target.ids)[..., None]  # [batch, time, source]
    copied = jnp.where(is_true_piece, prediction.attention, 0).sum(axis=-1)  # [batch, time]
    log_generated = log_softmax_at(prediction.vocab_logits, target.ids)  # [batch, time]
    log_probs = mixed(network.mixing, prediction.copy_logit, log_generated, copied)
    return {"loss": -log_probs.mean(axis=1, where=target.mask)}
