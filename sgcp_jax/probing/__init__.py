"""Finds rewrites that mean the same as a text, and yet change the label that a user's classifier gives it."""
