"""AMRPG (Huang et al. 2022) and its baselines, which learn to paraphrase from single sentences."""
