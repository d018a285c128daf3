"""The joint loss of tokens and gate (eq. 10), with partial teacher forcing."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Bool, Float, Int, Key

from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.models.sgcp.network import SGCP, DecoderState
from sgcp_jax.models.sgcp.readout import Memory, likely_tokens, token_log_probs
from sgcp_jax.nn.dropout import Keys


def losses(
    model: SGCP,
    params: Any,
    inputs: Inputs,
    targets: Targets,
    keys: Keys = None,
    teacher_forcing: float = 1.0,
) -> dict[str, Float[Array, " batch"]]:
    """Each example's `loss` and its two parts. Without `keys` there is no dropout and full teacher forcing."""
    config, variables = model.config, {"params": params}
    tokens, length, phrase_starts = map(jnp.asarray, targets)
    previous = jnp.pad(tokens[:, :-1], [(0, 0), (1, 0)], constant_values=config.start_id)
    # By eq. 7, p_t chooses the leaf of step t + 1, so its label is the next step's signal.
    pops = jnp.pad(phrase_starts[:, 1:], [(0, 0), (0, 1)])

    dropout_keys, forcing_keys = (None, None) if keys is None else jax.vmap(jax.random.split, out_axes=1)(keys)
    memory: Any = model.apply(variables, inputs, dropout_keys, method=SGCP.encode)
    if forcing_keys is not None and teacher_forcing < 1:
        forced = _forced_steps(forcing_keys, teacher_forcing, tokens.shape[1])
        previous = mix_inputs(model, *jax.lax.stop_gradient((params, memory)), previous, pops, forced)
    prediction: Any = model.apply(variables, memory, previous, phrase_starts, dropout_keys, method=SGCP.decode)

    token_loss = -token_log_probs(config, memory, prediction, tokens)
    gate_logits: Any = model.apply(variables, prediction, tokens[..., None], method=SGCP.gate_logits)
    gate_loss = optax.sigmoid_binary_cross_entropy(gate_logits[..., 0], pops.astype(token_loss.dtype))

    def over_steps(loss: Array) -> Array:
        if config.released:  # A sum that counts the padding, so batches for it have a fixed number of steps.
            return loss.sum(axis=1)
        return loss.mean(axis=1, where=jnp.arange(loss.shape[1], dtype=jnp.int32)[None] < length[:, None])

    parts = {"token_loss": over_steps(token_loss), "gate_loss": over_steps(gate_loss)}
    return {"loss": parts["token_loss"] + parts["gate_loss"], **parts}


def mix_inputs(
    model: SGCP,
    params: Any,
    memory: Memory,
    previous: Int[Array, "batch time"],
    pops: Bool[Array, "batch time"],
    forced: Bool[Array, "batch time"],
) -> Int[Array, "batch time"]:
    """The decoder's inputs: the true token where `forced`, and elsewhere its own likeliest at the step before."""

    def scan_step(carry: tuple[DecoderState, Array], step: tuple[Array, ...]) -> tuple[Any, Array]:
        (state, guess), (truth, pop, is_forced) = carry, step
        token = jnp.where(is_forced, truth, guess)
        output: Any = model.apply({"params": params}, memory, state, token, pop, method=SGCP.step)
        prediction, state = output
        ids, log_probs = likely_tokens(model.config, memory, prediction, 1)
        guess = jnp.take_along_axis(ids, log_probs.argmax(axis=-1, keepdims=True), axis=-1)[..., 0].astype(token.dtype)
        return (state, guess), token[:, 0]

    start: Any = model.apply({"params": params}, memory, 1, method=SGCP.start)
    steps = tuple(array.T[..., None] for array in (previous, pops, forced))
    return jax.lax.scan(scan_step, (start, previous[:, :1]), steps)[1].T


def _forced_steps(keys: Key[Array, " batch"], ratio: float, steps: int) -> Bool[Array, "batch time"]:
    # Each step has its own key, so that the draw does not depend on the number of steps.
    def draw(key: Array, step: Array) -> Array:
        return jax.random.bernoulli(jax.random.fold_in(key, step), ratio)

    return jax.vmap(jax.vmap(draw, (None, 0)), (0, None))(keys, jnp.arange(steps))
