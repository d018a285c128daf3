"""The Transformer of AMRPG and its baselines, of the parse generator and of the AMR parser."""
