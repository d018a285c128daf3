"""The defaults that `probe` and `sgcp probe` share."""

BATCH_SIZE = 128
REWRITES = 4  # The most of each text.
