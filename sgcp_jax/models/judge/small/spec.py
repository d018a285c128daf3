"""All that defines a small judge but its weights, and how that is stored."""

import dataclasses
import json

from sgcp_jax.models.judge.small.config import SmallJudgeConfig
from sgcp_jax.models.judge.small.inputs import Encoder
from sgcp_jax.models.judge.spec import UNFITTED, Head
from sgcp_jax.runtime.model_folder import Description, Export

_WORDS_FILE = "words.json"


@dataclasses.dataclass(frozen=True)
class Spec:
    """The network's sizes, what its inputs stand for, and the head."""

    config: SmallJudgeConfig
    encoder: Encoder
    head: Head = UNFITTED

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {
            "config": dataclasses.asdict(self.config),
            "numbers": list(self.encoder.number_names),
            "head": self.head._asdict(),
        }
        return Description(kind, settings, {_WORDS_FILE: json.dumps(self.encoder.words).encode()})

    @classmethod
    def of(cls, export: Export) -> "Spec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        with export.reporting_damage():
            encoder = Encoder(json.loads(export.description.files[_WORDS_FILE]), settings["numbers"])
            return cls(SmallJudgeConfig(**settings["config"]), encoder, Head(**settings["head"]))
