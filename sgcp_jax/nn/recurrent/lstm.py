"""Long short-term memory layers."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from sgcp_jax.nn.dense import Dense, product
from sgcp_jax.nn.scan import scan

_FORGET_OFFSET = 1.0  # With it a new layer keeps most of its cell, so that early gradients reach far back.


class State(NamedTuple):
    """What a layer carries from one step to the next."""

    hidden: Float[Array, "*batch hidden"]
    cell: Float[Array, "*batch hidden"]


class LSTM(nn.Module):
    """One layer in one direction. Gates are in the order input, forget, output, candidate."""

    hidden_size: int

    def setup(self) -> None:
        size = self.hidden_size
        self.input = Dense(4 * size)
        self.recurrent_kernel = self.param("recurrent_kernel", nn.initializers.lecun_normal(), (size, 4 * size))

    def __call__(
        self, inputs: Float[Array, "batch time features"], mask: Bool[Array, "batch time"], reverse: bool = False
    ) -> Float[Array, "batch time hidden"]:
        """Returns the hidden state after each step, from a zero state. It is zero at the padding."""
        kernel = self.recurrent_kernel

        def advance(state: State, step: tuple[Array, Array]) -> tuple[State, Array]:
            projected_input, is_real = step
            hidden, cell = _updated(state, projected_input, kernel)
            state = State(jnp.where(is_real, hidden, 0), jnp.where(is_real, cell, 0))
            return state, state.hidden

        # The input projection of all steps is one large product, outside the scan.
        projected = self.input(inputs.swapaxes(0, 1))  # [time, batch, 4 * hidden]
        start = self.zero_state(projected[0])
        _, states = scan(advance, start, (projected, mask.T[..., None]), reverse=reverse)
        return states.swapaxes(0, 1)

    def step(self, state: State, inputs: Float[Array, "*batch features"]) -> State:
        """Returns the state after one step."""
        return _updated(state, self.input(inputs), self.recurrent_kernel)

    def zero_state(self, like: Float[Array, "*batch features"]) -> State:
        """Returns the state before the first step, with the leading axes and the precision of `like`."""
        zeros = jnp.zeros((*like.shape[:-1], self.hidden_size), like.dtype)
        return State(zeros, zeros)


class BiLSTM(nn.Module):
    """One layer in each direction."""

    hidden_size: int  # Of each.

    @nn.compact
    def __call__(
        self, inputs: Float[Array, "batch time features"], mask: Bool[Array, "batch time"]
    ) -> Float[Array, "batch time both"]:
        """Returns the forward and the backward state of each position, side by side."""
        forward = LSTM(self.hidden_size, name="forward")(inputs, mask)
        backward = LSTM(self.hidden_size, name="backward")(inputs, mask, reverse=True)
        return jnp.concatenate([forward, backward], axis=-1)


def last_states(states: Float[Array, "batch time both"], mask: Bool[Array, "batch time"]) -> Float[Array, "batch both"]:
    """Returns the states in which the two directions of a `BiLSTM` end."""
    forward, backward = jnp.split(states, 2, axis=-1)
    last_places = mask.sum(axis=1) - 1  # [batch]
    return jnp.concatenate([forward[jnp.arange(len(states)), last_places], backward[:, 0]], axis=-1)


def beside(steps: Float[Array, "batch time features"], constant: Float[Array, "batch size"]) -> Array:
    """Returns each step's features followed by those that are the same for all the steps of its row."""
    batch, time, _ = steps.shape
    repeated = jnp.broadcast_to(constant[:, None], (batch, time, constant.shape[-1]))
    return jnp.concatenate([steps, repeated], axis=-1)


def _updated(state: State, projected_input: Array, kernel: Array) -> State:
    gates = projected_input + product(state.hidden, kernel)  # [*batch, 4 * hidden]
    input_gate, forget_gate, output_gate, candidate = jnp.split(gates, 4, axis=-1)
    cell = nn.sigmoid(forget_gate + _FORGET_OFFSET) * state.cell + nn.sigmoid(input_gate) * jnp.tanh(candidate)
    return State(nn.sigmoid(output_gate) * jnp.tanh(cell), cell)
