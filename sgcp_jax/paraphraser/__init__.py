"""The Python interface: text in, ranked paraphrases out."""

from sgcp_jax.paraphraser.api import Paraphraser
from sgcp_jax.paraphraser.results import Paraphrase, Result

__all__ = ["Paraphrase", "Paraphraser", "Result"]
