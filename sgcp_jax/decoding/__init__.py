"""Search over a step function. Nothing here knows a model."""
