"""The sizes and wiring of an SGCP model."""

import dataclasses
from typing import NamedTuple

WIRINGS = ("paper", "released")


@dataclasses.dataclass(frozen=True)
class SGCPConfig:
    """`training/defaults.py` explains the fields that a user sets."""

    vocab_size: int
    embedding_size: int
    hidden_size: int
    encoder_layers: int
    decoder_layers: int
    tie_embeddings: bool
    wiring: str
    # Each tree label's row: in the word table for the released wiring, and in a table of its own otherwise.
    label_rows: tuple[int, ...]
    start_id: int
    end_id: int
    unknown_id: int
    # Additions to the paper's model (docs/model.md).
    look_ahead: bool = False
    context_layer: bool = False
    joint_gate: bool = False
    placeholders: bool = False  # Whether it was trained to copy them, which it tells apart by their order.

    @property
    def released(self) -> bool:
        """Whether to follow the authors' code where it departs from their paper (docs/model.md)."""
        return self.wiring == "released"


class Steering(NamedTuple):
    """How a search departs from a model's log-probabilities. `training/defaults.py` explains the fields."""

    piece_bonus: float = 0.0
    repeat_penalty: float = 0.0
    keep_bonus: float = 0.0
    rerank: bool = False
