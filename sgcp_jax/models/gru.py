"""Gated recurrent units, with PyTorch's equations so that its weights carry over."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float


class GRU(nn.Module):
    """One layer in one direction. Gates are in the order reset, update, candidate."""

    hidden_size: int

    def setup(self) -> None:
        size = self.hidden_size
        self.input = nn.Dense(3 * size)
        self.recurrent_kernel = self.param("recurrent_kernel", nn.initializers.lecun_normal(), (size, 3 * size))
        self.recurrent_bias = self.param("recurrent_bias", nn.initializers.zeros, (3 * size,))

    def __call__(
        self,
        state: Float[Array, "batch hidden"],
        inputs: Float[Array, "batch time features"],
        mask: Bool[Array, "batch time"] | None = None,  # Where it is false, the state passes unchanged.
        reverse: bool = False,
    ) -> Float[Array, "batch time hidden"]:
        def scan_step(state: Array, step: tuple[Array, Array | None]) -> tuple[Array, Array]:
            projected, is_real = step
            new = self._update(state, projected)
            new = new if is_real is None else jnp.where(is_real[:, None], new, state)
            return new, new

        # The input projection of all steps is one large product, outside the scan.
        steps = (self.input(inputs.swapaxes(0, 1)), None if mask is None else mask.T)
        return jax.lax.scan(scan_step, state, steps, reverse=reverse)[1].swapaxes(0, 1)

    def step(
        self, state: Float[Array, "*batch hidden"], inputs: Float[Array, "*batch features"]
    ) -> Float[Array, "*batch hidden"]:
        return self._update(state, self.input(inputs))

    @nn.nowrap
    def _update(self, state: Array, projected: Array) -> Array:
        recurrent = state @ self.recurrent_kernel + jax.lax.broadcast(self.recurrent_bias, state.shape[:-1])
        input_reset, input_update, input_candidate = jnp.split(projected, 3, axis=-1)
        state_reset, state_update, state_candidate = jnp.split(recurrent, 3, axis=-1)
        reset = nn.sigmoid(input_reset + state_reset)
        update = nn.sigmoid(input_update + state_update)
        candidate = jnp.tanh(input_candidate + reset * state_candidate)
        return (1 - update) * candidate + update * state
