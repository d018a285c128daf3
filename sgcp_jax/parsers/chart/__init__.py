"""The chart parser, which needs no Java."""
