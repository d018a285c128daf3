"""Constituency trees, AMR graphs and inflection."""
