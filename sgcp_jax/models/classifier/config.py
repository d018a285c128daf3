"""A classifier's training settings."""

from ml_collections import ConfigDict

from sgcp_jax.runtime.run_config import COUNT, LENGTHS, LOCATION, Rule, base_config

RULES = {
    "model.pretrained": Rule(lambda value: LOCATION.allows(value) and value != "", LOCATION.wording),
    "model.frozen_layers": COUNT,
    "data.positive_share": Rule(lambda value: 0 < value < 1, "above 0 and below 1"),
    "data.val_pairs": COUNT,
    "data.buckets": LENGTHS,
}


def get_config() -> ConfigDict:
    """Returns the settings of a classifier, which learns from tables of labelled pairs."""
    config = base_config("classifier")

    config.model.pretrained = "FacebookAI/roberta-base"  # A BERT or RoBERTa: its Hugging Face id or its folder.
    config.model.frozen_layers = 6  # The lowest layers, and with them the embeddings, stay as they are.

    config.data.max_length = 128  # In tokens, of a pair. A longer one is cut.
    config.data.train_pairs = 12_000  # The most to draw from the tables.
    config.data.val_pairs = 2000
    config.data.positive_share = 0.5  # Of paraphrases, in both draws.
    config.data.buckets = ()  # Lengths of a pair to batch by. Each costs one compilation.

    config.train.steps = 500
    config.train.batch_size = 24
    config.train.learning_rate = 5e-5
    config.train.warmup_steps = 40
    config.train.decay_share = 0.8
    config.train.log_every = 10
    config.train.save_every = 500
    return config
