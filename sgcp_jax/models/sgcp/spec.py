"""All that defines an SGCP model but its weights, and how that is stored."""

import dataclasses
from typing import Any

from sgcp_jax.data.bank import Bank
from sgcp_jax.models.sgcp.config import SGCPConfig, Steering
from sgcp_jax.runtime.model_folder import Description
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.text.subwords import END, START, UNKNOWN, Subwords

_KIND = "sgcp"
_SUBWORDS = "subwords.model"
_BANK = "templates.json"


@dataclasses.dataclass(frozen=True)
class Spec:
    config: SGCPConfig
    subwords: Subwords
    max_length: int  # In pieces, of a source or an output.
    least_height: int  # The range of the templates that it was trained on.
    greatest_height: int
    cased: bool  # Whether those templates were parsed from text with capitals.
    steering: Steering | None = None
    bank: Bank | None = None

    def describe(self) -> Description:
        steering = self.steering._asdict() if self.steering else None
        settings = {**vars(self), "config": dataclasses.asdict(self.config), "steering": steering}
        parts = {_SUBWORDS: settings.pop("subwords"), _BANK: settings.pop("bank")}
        return Description(_KIND, settings, {name: part.serialized for name, part in parts.items() if part})

    @classmethod
    def described_by(cls, description: Description, location: object) -> "Spec":
        with description.of_kind(_KIND, "an SGCP model", location) as settings:
            config = SGCPConfig(**{**settings["config"], "label_rows": tuple(settings["config"]["label_rows"])})
            subwords = Subwords(description.files[_SUBWORDS])
            steering = Steering(**settings["steering"]) if settings.get("steering") else None
            bank = Bank(description.files[_BANK]) if _BANK in description.files else None
            return cls(**{**settings, "config": config, "subwords": subwords, "steering": steering, "bank": bank})


def model_config(subwords: Subwords, wiring: str, **sizes: Any) -> SGCPConfig:
    """Fits a model's tables to a vocabulary."""
    vocab_size, label_rows = len(subwords.pieces), list(range(len(LABELS)))
    if wiring == "released":  # Labels join the words, and a label that is also a word, like ".", shares its row.
        ids = {piece: index for index, piece in enumerate(subwords.pieces)}
        for index, label in enumerate(LABELS):
            piece, *more = subwords.split(label)
            if label == label.lower() and piece in ids and not more:
                label_rows[index] = ids[piece]
            else:
                label_rows[index], vocab_size = vocab_size, vocab_size + 1
    sizes |= {"start_id": START, "end_id": END, "unknown_id": UNKNOWN}
    return SGCPConfig(vocab_size, wiring=wiring, label_rows=tuple(label_rows), **sizes)
