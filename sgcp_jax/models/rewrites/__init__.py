"""Rewrites by rule, on a parse. They have no weights; docs/rewrites.md explains them."""
