"""Search over a step function, and CKY. Nothing here knows a model."""
