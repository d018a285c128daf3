"""Keeps markup out of a model's reach.

`inline` finds the pieces inside sentences, and `layout` cuts a text at what stands between them. `stand_ins` gives a
model ordinary words for each piece, and puts the piece back afterwards.
"""
