"""A judge that needs no download: a small network that reads both sentences, their parses and what the rules see."""
