"""Whether the parts of an exported judge go together."""

from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Requires a judge's weights. Only its backbone knows their sizes, and refuses adapters of others."""
    if export.params.keys() != {"adapters", "grammar"}:
        raise ValueError("its weights are not those of a judge")
