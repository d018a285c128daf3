"""Dropout that is drawn for each example from its own key."""

import jax
from jaxtyping import Array, Float, Key

Keys = Key[Array, " batch"] | None  # One for each example in training; None switches dropout off.


def dropout(
    values: Float[Array, "batch time features"], rate: float, keys: Keys, site: int
) -> Float[Array, "batch time features"]:
    """Drops the same features at every step, so padding cannot change the draw.

    Without keys nothing is dropped. `site` must differ between the places in a model that use the same keys.
    """
    if keys is None or rate == 0:
        return values
    features = values.shape[-1]

    def draw_row(key: Array) -> Array:
        return jax.random.bernoulli(jax.random.fold_in(key, site), 1 - rate, (1, features))

    is_kept = jax.vmap(draw_row)(keys)  # [batch, 1, features]
    return values * (is_kept.astype(values.dtype) / (1 - rate))
