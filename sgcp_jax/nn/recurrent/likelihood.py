"""The log-probability of the true id under a softmax."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int


def log_softmax_at(
    logits: Float[Array, "batch time classes"], ids: Int[ArrayLike, "batch time"]
) -> Float[Array, "batch time"]:
    """Returns one entry of each log-softmax."""
    return _log_softmax_at(logits, jnp.asarray(ids))


@jax.custom_vjp
def _log_softmax_at(logits: Array, ids: Array) -> Array:
    """Its gradient takes one pass over the logits, which are most of a small model's work. JAX's own takes four."""
    log_probs, _ = _forward(logits, ids)
    return log_probs


def _forward(logits: Array, ids: Array) -> tuple[Array, tuple[Array, Array, Array]]:
    log_total = nn.logsumexp(logits, axis=-1)
    true_logits = jnp.take_along_axis(logits, ids[..., None], axis=-1)[..., 0]
    return true_logits - log_total, (logits, ids, log_total)


def _backward(saved: tuple[Array, Array, Array], d_log_probs: Array) -> tuple[Array, None]:
    logits, ids, log_total = saved
    is_true = nn.one_hot(ids, logits.shape[-1], dtype=logits.dtype)
    return d_log_probs[..., None] * (is_true - jnp.exp(logits - log_total[..., None])), None


_log_softmax_at.defvjp(_forward, _backward)
