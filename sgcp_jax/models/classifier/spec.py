"""All that defines a classifier but its weights, and how that is stored."""

import dataclasses

from sgcp_jax.nn.bert import BertConfig
from sgcp_jax.runtime.model_folder import Description, Export

TOKENIZER_FILE = "tokenizer.json"


@dataclasses.dataclass(frozen=True)
class ClassifierSpec:
    """The encoder's sizes and tokenizer, and the number of classes."""

    config: BertConfig
    tokenizer: bytes
    max_length: int  # In tokens. It is at most the encoder's number of positions.
    classes: int = 2

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {"config": dataclasses.asdict(self.config), "max_length": self.max_length, "classes": self.classes}
        return Description(kind, settings, {TOKENIZER_FILE: self.tokenizer})

    @classmethod
    def of(cls, export: Export) -> "ClassifierSpec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        with export.reporting_damage():
            return cls(
                config=BertConfig(**settings["config"]),
                tokenizer=export.description.files[TOKENIZER_FILE],
                max_length=settings["max_length"],
                classes=settings.get("classes", 2),
            )
