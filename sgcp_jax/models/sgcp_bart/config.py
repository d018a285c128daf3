"""The training settings of SGCP on BART."""

from typing import Any

from ml_collections import ConfigDict

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.run_config import COUNT, LENGTHS, LOCATION, SHARE, STEERING, Rule, base_config

RULES = {
    "model.backbone": LOCATION,
    "model.rank": COUNT,
    "data.heights": Rule(lambda value: len(value) > 0 and LENGTHS.allows(value), "a tuple of heights"),
    "data.open": SHARE,
    "data.borrowed": SHARE,
    "data.ragged": SHARE,
    "data.buckets": LENGTHS,
    "search.piece_bonus": STEERING,
    "search.loose_piece_bonus": STEERING,
    "search.keep_bonus": STEERING,
}


def get_config() -> ConfigDict:
    """Returns the settings. As they stand, they fine-tune adapters on a CPU for some minutes."""
    config = base_config("sgcp-bart")

    # With --init-from, the exported model's backbone and guide stand in for these two, and its rank for any above 0.
    config.model.backbone = "facebook/bart-base@aadd2ab0ae0c8268c7c9693540e9904811f36177"  # Or a folder.
    config.model.guide_size = 256  # The width of the tree encoder, the queue and the gate.
    config.model.rank = 16  # Of the adapters. With 0, all the backbone's weights are trained and exported.

    config.data.max_length = 80  # In pieces. Longer pairs are left out, and the model refuses longer sources.
    config.data.both_directions = True  # Whether each pair is also used from target to source.
    config.data.open = 0.3  # The share of examples with no template, among those that really change their shape.
    config.data.heights = (1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 5, 6, 8, 99)  # A template is cut at one of these.
    config.data.borrowed = 0.3  # The share of cut templates that come from a like sentence, as an exemplar's does.
    config.data.ragged = 0.35  # The share of templates with phrases left closed, like those written by hand.
    config.data.buckets = (11, 13, 15, 18, 22, 29, 40)  # Lengths to batch by. Each costs one compilation.

    # How the exported model searches. The numbers are added to log-probabilities. They do not affect training.
    config.search = ConfigDict()
    config.search.piece_bonus = 0.0  # For each piece written, against a search's taste for short outputs.
    config.search.loose_piece_bonus = 0.0  # The same, in the loose mode.
    config.search.keep_bonus = 1.5  # For each piece of a protected phrase that is written.

    config.train.steps = 300
    config.train.learning_rate = 1.2e-3
    config.train.backbone_rate = 0.5  # The adapters' learning rate, or the backbone's, as a multiple of that.
    return config


def check_config(config: ConfigDict) -> None:
    """Refuses settings that do not go together."""
    if config.data.borrowed + config.data.ragged > 1:
        raise InputError("config.data.borrowed and config.data.ragged are shares of one whole. Lower one of them.")


def inherited_settings(export: Export) -> dict[str, Any]:
    """Returns what a fine-tuned model needs to work as the export does: its limit and its search."""
    stored = export.description.settings
    searching = {f"search.{name}": value for name, value in stored["steering"].items()}
    return {"data.max_length": stored["max_length"], **searching}
