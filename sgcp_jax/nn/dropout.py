"""Dropout that is drawn for each example from its own key."""

import jax
from jaxtyping import Array, Float, Key

Keys = Key[Array, " batch"] | None  # One for each example in training; None switches dropout off.


def dropout(
    values: Float[Array, "batch time features"], rate: float, keys: Keys, site: int
) -> Float[Array, "batch time features"]:
    """Drops the same features at every step, so padding cannot change the draw. No keys, no dropout.

    `site` must differ between the places in a model that use the same keys.
    """
    if keys is None or rate == 0:
        return values
    shape = (1, values.shape[-1])
    kept = jax.vmap(lambda key: jax.random.bernoulli(jax.random.fold_in(key, site), 1 - rate, shape))(keys)
    return values * (kept.astype(values.dtype) / (1 - rate))
