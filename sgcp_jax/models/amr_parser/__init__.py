"""An AMR parser, built on the copying Transformer."""
