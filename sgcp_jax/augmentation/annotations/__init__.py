"""Makes a row's offsets and tags follow their words into a paraphrase. It needs neither a model nor JAX."""

from sgcp_jax.augmentation.annotations.annotated import Annotated, Moved, outside_tags, read_annotated
from sgcp_jax.augmentation.annotations.suspicion import suspected_option

__all__ = ["Annotated", "Moved", "outside_tags", "read_annotated", "suspected_option"]
