"""Syntactically controlled paraphrasing. The names in `__all__` are the whole public Python interface."""

import importlib
from typing import TYPE_CHECKING, Any

from sgcp_jax.errors import InputError

if TYPE_CHECKING:
    from sgcp_jax.augmentation.api import augment
    from sgcp_jax.evaluation.api import evaluate
    from sgcp_jax.paraphraser import Paraphrase, Paraphraser, Result

__all__ = ["InputError", "Paraphrase", "Paraphraser", "Result", "augment", "evaluate"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `sgcp --help` does not wait for JAX.
    if name in __all__:
        module = {"augment": "augmentation.api", "evaluate": "evaluation.api"}.get(name, "paraphraser")
        return getattr(importlib.import_module(f"sgcp_jax.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
