"""Adds paraphrases to a table."""
