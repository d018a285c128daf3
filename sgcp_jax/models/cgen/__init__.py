"""CGEN, or VGVAE (Chen et al. 2019): a variational autoencoder that takes its syntax from an exemplar's words."""
