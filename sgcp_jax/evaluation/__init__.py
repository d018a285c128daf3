"""Metrics, significance tests and rating sheets."""
