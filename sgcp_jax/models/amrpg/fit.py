"""Whether the parts of an exported AMRPG model go together, which is decided as for any of the Transformer's."""

from sgcp_jax.nn.seq2seq.fit import check_fit

__all__ = ["check_fit"]
