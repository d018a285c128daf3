"""Users' files, tokens and subwords."""
