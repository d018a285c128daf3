"""SCPN as a generator."""

from sgcp_jax.contracts import Expander
from sgcp_jax.models.scpn.network import SCPN
from sgcp_jax.nn.recurrent.inference import ParseGuidance, RecurrentGenerator
from sgcp_jax.nn.recurrent.spec import RecurrentSpec
from sgcp_jax.runtime.model_folder import Export


def load(export: Export, expander: Expander, **_others: object) -> RecurrentGenerator:
    """Returns the generator of an exported model. The parse generator makes whole parses of short templates."""
    spec = RecurrentSpec.of(export)
    return RecurrentGenerator(SCPN, spec, export.params, ParseGuidance(spec, expander))
