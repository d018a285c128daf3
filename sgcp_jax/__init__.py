"""Syntactically controlled paraphrasing. The names in `__all__` are the whole public Python interface."""

import importlib
from typing import TYPE_CHECKING, Any

from sgcp_jax.errors import InputError

if TYPE_CHECKING:
    from sgcp_jax.augmentation.api import augment
    from sgcp_jax.evaluation.api import evaluate
    from sgcp_jax.evaluation.checking import check
    from sgcp_jax.paraphraser import Paraphrase, Paraphraser, Result
    from sgcp_jax.probing.api import probe

__version__ = "0.1.0"
__all__ = ["InputError", "Paraphrase", "Paraphraser", "Result", "augment", "check", "evaluate", "probe"]

# Each is imported on first use, so that a program waits only for what it needs.
_MODULES = {
    "Paraphrase": "paraphraser",
    "Paraphraser": "paraphraser",
    "Result": "paraphraser",
    "augment": "augmentation.api",
    "check": "evaluation.checking",
    "evaluate": "evaluation.api",
    "probe": "probing.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
