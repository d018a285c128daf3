"""The sizes of the Transformer."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class Seq2SeqConfig:
    feature_count: int
    token_count: int  # Of the tokens that it can write without copying them.
    hidden_size: int
    wide_size: int
    heads: int
    encoder_layers: tuple[int, ...]  # For each side: the meaning, and any shape.
    decoder_layers: int
    hints: bool  # Whether attention is told how positions are linked, and which have been written.
    # What moves the decoder on to the shape's next position: each "token", or the token "next". If neither, it only
    # attends to the shape.
    advance: str = ""
