"""Gated recurrent units, with PyTorch's equations so that its weights carry over."""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from sgcp_jax.nn.dense import Dense, product


class GRU(nn.Module):
    """One layer in one direction. Gates are in the order reset, update, candidate."""

    hidden_size: int

    def setup(self) -> None:
        size = self.hidden_size
        self.input = Dense(3 * size)
        self.recurrent_kernel = self.param("recurrent_kernel", nn.initializers.lecun_normal(), (size, 3 * size))
        self.recurrent_bias = self.param("recurrent_bias", nn.initializers.zeros, (3 * size,))

    def __call__(
        self,
        state: Float[Array, "batch hidden"],
        inputs: Float[Array, "time batch features"],
        mask: Bool[Array, "time batch"] | None = None,  # Where it is false, the state passes unchanged.
        reverse: bool = False,
    ) -> Float[Array, "time batch hidden"]:
        # The input projection of all steps is one large product, outside the scan.
        return _unroll(reverse, self.recurrent_kernel, self.recurrent_bias, state, self.input(inputs), mask)

    def step(
        self, state: Float[Array, "*batch hidden"], inputs: Float[Array, "*batch features"]
    ) -> Float[Array, "*batch hidden"]:
        return _update(state, self.input(inputs), _recur(state, self.recurrent_kernel, self.recurrent_bias), None)


def _recur(state: Array, kernel: Array, bias: Array) -> Array:
    return product(state, kernel) + jax.lax.broadcast(bias, state.shape[:-1])


def _update(state: Array, projected: Array, recurrent: Array, is_real: Array | None) -> Array:
    # Both gates in one operation: XLA's CPU backend fails to vectorise the three parts taken one by one.
    gated = 2 * state.shape[-1]
    reset, update = jnp.split(nn.sigmoid(projected[..., :gated] + recurrent[..., :gated]), 2, axis=-1)
    candidate = jnp.tanh(projected[..., gated:] + reset * recurrent[..., gated:])
    new = (1 - update) * candidate + update * state
    return new if is_real is None else jnp.where(is_real[:, None], new, state)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _unroll(reverse: bool, kernel: Array, bias: Array, start: Array, projected: Array, mask: Array | None) -> Array:
    """The states of all steps.

    JAX's own gradient of a scan would add to the kernel's gradient at every step. `_backward` makes that one
    large product after the scan.
    """
    return _forward(reverse, kernel, bias, start, projected, mask)[0]


def _forward(
    reverse: bool, kernel: Array, bias: Array, start: Array, projected: Array, mask: Array | None
) -> tuple[Array, tuple]:
    def advance(state: Array, step: tuple[Array, Array | None]) -> tuple[Array, tuple[Array, ...]]:
        recurrent = _recur(state, kernel, bias)
        new = _update(state, step[0], recurrent, step[1])
        return new, (new, state, recurrent)

    states, before, recurrent = jax.lax.scan(advance, start, (projected, mask), reverse=reverse)[1]
    return states, (kernel, before, projected, recurrent, mask)


def _backward(reverse: bool, saved: tuple, d_states: Array) -> tuple[Array | None, ...]:
    kernel, before, projected, recurrent, mask = saved
    transposed = kernel.T

    def retreat(d_later: Array, step: tuple) -> tuple[Array, Any]:
        d_output, is_real, *operands = step
        pull_back = jax.vjp(functools.partial(_update, is_real=is_real), *operands)[1]
        d_state, d_projected, d_recurrent = pull_back(d_later + d_output)
        return d_state + d_recurrent @ transposed, (d_projected, d_recurrent)

    steps = (d_states, mask, before, projected, recurrent)
    d_start, (d_projected, d_recurrent) = jax.lax.scan(retreat, jnp.zeros_like(before[0]), steps, reverse=not reverse)
    before, d_recurrent = (array.reshape(-1, array.shape[-1]) for array in (before, d_recurrent))
    return before.T @ d_recurrent, d_recurrent.sum(axis=0), d_start, d_projected, None


_unroll.defvjp(_forward, _backward)
