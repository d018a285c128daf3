"""What a model brings to the training loop."""

from collections.abc import Callable
from typing import Any, NamedTuple

from jaxtyping import Array

from sgcp_jax.data.batches import Batches
from sgcp_jax.runtime.model_folder import Description


class Task(NamedTuple):
    description: Description
    data_fingerprint: str
    train: Batches
    val: Batches | None
    init: Callable[[Array], Any]  # From a random key to the first weights.
    # From weights, a batch's arrays and one random key for each example (None in validation) to named values
    # for each example. The one called "loss" is minimised.
    losses: Callable[[Any, Any, Array | None], dict[str, Array]]
