"""Judges, which score an output and say what is wrong with it."""
