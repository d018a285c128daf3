"""SGCP as a generator: its search, in batches and as a program of its own."""
