"""From examples in words to the Transformer's arrays and back, for every model that is built on it."""
