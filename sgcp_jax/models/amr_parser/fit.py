"""Whether the parts of an exported AMR parser go together."""

import json

from sgcp_jax.models.amr_parser.inputs import CONCEPTS
from sgcp_jax.nn.seq2seq import fit
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Checks the Transformer, and that the table of concepts is one."""
    fit.check_fit(export)
    concepts = json.loads(export.description.files[CONCEPTS])
    if not isinstance(concepts, dict) or not all(isinstance(concept, str) for concept in concepts.values()):
        raise ValueError(f"{CONCEPTS} is no table of concepts")
