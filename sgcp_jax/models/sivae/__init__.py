"""A variational autoencoder of a sentence and its tree, with independent latents, after SIVAE (Zhang et al. 2019)."""
