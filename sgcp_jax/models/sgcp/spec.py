"""All that defines an SGCP model but its weights, and how that is stored."""

import dataclasses
from typing import Any

from sgcp_jax.data.bank import BANK_FILE, Bank
from sgcp_jax.models.sgcp.config import SGCPConfig, Steering
from sgcp_jax.runtime.model_folder import Description, Export
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.text.subwords import END, START, UNKNOWN, Subwords

_SUBWORDS_FILE = "subwords.model"


@dataclasses.dataclass(frozen=True)
class Spec:
    """The network's sizes, its vocabulary, the inputs that it was trained on, and how it searches."""

    config: SGCPConfig
    subwords: Subwords
    max_length: int  # In pieces, of a source or an output.
    least_height: int  # The range of the templates that it was trained on.
    greatest_height: int
    cased: bool  # Whether those templates were parsed from text with capitals.
    steering: Steering | None = None
    bank: Bank | None = None
    has_loose_mode: bool = False  # Whether it was also trained on pairs that keep only their gist.

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {
            "config": dataclasses.asdict(self.config),
            "max_length": self.max_length,
            "least_height": self.least_height,
            "greatest_height": self.greatest_height,
            "cased": self.cased,
            "steering": self.steering._asdict() if self.steering else None,
        }
        if self.has_loose_mode:
            settings["has_loose_mode"] = True
        files = {_SUBWORDS_FILE: self.subwords.serialized}
        if self.bank:
            files[BANK_FILE] = self.bank.serialized
        return Description(kind, settings, files)

    @classmethod
    def of(cls, export: Export) -> "Spec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        files = export.description.files
        with export.reporting_damage():
            sizes = settings["config"]
            return cls(
                config=SGCPConfig(**{**sizes, "label_rows": tuple(sizes["label_rows"])}),
                subwords=Subwords(files[_SUBWORDS_FILE]),
                max_length=settings["max_length"],
                least_height=settings["least_height"],
                greatest_height=settings["greatest_height"],
                cased=settings["cased"],
                steering=Steering(**settings["steering"]) if settings.get("steering") else None,
                bank=Bank(files[BANK_FILE]) if BANK_FILE in files else None,
                has_loose_mode=settings.get("has_loose_mode", False),
            )


def model_config(subwords: Subwords, wiring: str, **sizes: Any) -> SGCPConfig:
    """Returns a network's config, with its tables fitted to a vocabulary."""
    vocab_size = len(subwords.pieces)
    label_rows = list(range(len(LABELS)))
    if wiring == "released":  # Labels join the words, and a label that is also a word, like ".", shares its row.
        piece_ids = {piece: index for index, piece in enumerate(subwords.pieces)}
        for index, label in enumerate(LABELS):
            pieces = subwords.split(label)
            if label == label.lower() and len(pieces) == 1 and pieces[0] in piece_ids:
                label_rows[index] = piece_ids[pieces[0]]
            else:
                label_rows[index] = vocab_size
                vocab_size += 1
    return SGCPConfig(
        vocab_size,
        wiring=wiring,
        label_rows=tuple(label_rows),
        start_id=START,
        end_id=END,
        unknown_id=UNKNOWN,
        **sizes,
    )
