"""A Transformer that can copy its input, with all that takes it from words to arrays and back."""
