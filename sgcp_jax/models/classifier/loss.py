"""A classifier's loss."""

import optax
from jaxtyping import Array, ArrayLike, Float, Int


def losses(
    logits: Float[Array, "batch classes"], labels: Int[ArrayLike, " batch"]
) -> dict[str, Float[Array, " batch"]]:
    """Returns each example's cross-entropy, and as its accuracy 1 or 0."""
    loss = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
    is_right = logits.argmax(axis=-1) == labels
    return {"loss": loss, "accuracy": is_right.astype(loss.dtype)}
