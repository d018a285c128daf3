"""The training loop, its checkpoints and its settings."""
