"""Corpora in, prepared data sets and padded arrays out."""
