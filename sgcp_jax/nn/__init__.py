"""Layers, pretrained encoders, searches and the copying Transformer, which several models share."""
