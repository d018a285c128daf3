"""The joint loss of tokens and gate (eq. 10), with partial teacher forcing."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Bool, Float, Int, Key

from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.models.sgcp.config import SGCPConfig
from sgcp_jax.models.sgcp.network import SGCP, DecoderState
from sgcp_jax.models.sgcp.readout import Memory, likely_tokens, token_log_probs
from sgcp_jax.nn.attention import length_mask
from sgcp_jax.nn.dropout import Keys


def losses(
    model: SGCP,
    params: Any,
    inputs: Inputs,
    targets: Targets,
    keys: Keys = None,
    teacher_forcing: float = 1.0,
) -> dict[str, Float[Array, " batch"]]:
    """Returns each example's `loss`, and its parts `token_loss` and `gate_loss`.

    `teacher_forcing` is the chance that a step reads the true token before it, and not the model's guess. Without
    `keys` there is no dropout and full teacher forcing.
    """
    config = model.config
    run: Any = functools.partial(model.apply, {"params": params})
    tokens, length, phrase_starts = map(jnp.asarray, targets)
    previous = jnp.pad(tokens[:, :-1], [(0, 0), (1, 0)], constant_values=config.start_id)  # [batch, time]
    # By eq. 7, p_t chooses the leaf of step t + 1, so its label is the next step's signal.
    pops = jnp.pad(phrase_starts[:, 1:], [(0, 0), (0, 1)])  # [batch, time]

    dropout_keys = None
    forcing_keys = None
    if keys is not None:
        dropout_keys, forcing_keys = jax.vmap(jax.random.split, out_axes=1)(keys)

    memory = run(inputs, dropout_keys, method=SGCP.encode)
    if forcing_keys is not None and teacher_forcing < 1:
        forced = _forced_steps(forcing_keys, teacher_forcing, tokens.shape[1])  # [batch, time]
        # The guesses are only inputs, so no gradient need pass through the scan that makes them.
        fixed_params = jax.lax.stop_gradient(params)
        fixed_memory = jax.lax.stop_gradient(memory)
        previous = mix_inputs(model, fixed_params, fixed_memory, previous, pops, forced)
    prediction = run(memory, previous, phrase_starts, dropout_keys, method=SGCP.decode)

    token_costs = -token_log_probs(config, memory, prediction, tokens)  # [batch, time]
    gate_logits = run(prediction, tokens[..., None], method=SGCP.gate_logits)[..., 0]  # [batch, time]
    gate_costs = optax.sigmoid_binary_cross_entropy(gate_logits, pops.astype(token_costs.dtype))

    token_loss = _over_steps(config, token_costs, length)
    gate_loss = _over_steps(config, gate_costs, length)
    return {"loss": token_loss + gate_loss, "token_loss": token_loss, "gate_loss": gate_loss}


def _over_steps(
    config: SGCPConfig, costs: Float[Array, "batch time"], length: Int[Array, " batch"]
) -> Float[Array, " batch"]:
    if config.released:  # A sum that counts the padding, so batches for it have a fixed number of steps.
        return costs.sum(axis=1)
    return costs.mean(axis=1, where=length_mask(length, costs.shape[1]))


def mix_inputs(
    model: SGCP,
    params: Any,
    memory: Memory,
    previous: Int[Array, "batch time"],
    pops: Bool[Array, "batch time"],
    forced: Bool[Array, "batch time"],
) -> Int[Array, "batch time"]:
    """Returns the decoder's inputs: the true token where `forced`, and elsewhere its likeliest at the step before."""
    run: Any = functools.partial(model.apply, {"params": params})

    def scan_step(carry: tuple[DecoderState, Array], step: tuple[Array, ...]) -> tuple[Any, Array]:
        state, guess = carry
        truth, pop, is_forced = step
        token = jnp.where(is_forced, truth, guess)  # [batch, 1]
        prediction, state = run(memory, state, token, pop, method=SGCP.step)

        ids, log_probs = likely_tokens(model.config, memory, prediction, count=1)  # Each is [batch, 1, ids].
        best = log_probs.argmax(axis=-1, keepdims=True)
        guess = jnp.take_along_axis(ids, best, axis=-1)[..., 0].astype(token.dtype)  # [batch, 1]
        return (state, guess), token[:, 0]

    start = run(memory, beams=1, method=SGCP.start)
    first_guess = previous[:, :1]  # The first step reads the start token, whether it is forced or not.
    # `SGCP.step` wants a beam axis, so each is [time, batch, 1].
    steps = jax.tree.map(lambda array: array.T[..., None], (previous, pops, forced))
    _, mixed = jax.lax.scan(scan_step, (start, first_guess), steps)  # [time, batch]
    return mixed.T


def _forced_steps(keys: Key[Array, " batch"], ratio: float, steps: int) -> Bool[Array, "batch time"]:
    """Draws which steps read the true token."""

    # Each step has its own key, so that the draw does not depend on the number of steps.
    def draw(key: Array, step: Array) -> Array:
        return jax.random.bernoulli(jax.random.fold_in(key, step), ratio)

    draw_row = jax.vmap(draw, in_axes=(None, 0))
    return jax.vmap(draw_row, in_axes=(0, None))(keys, jnp.arange(steps))
