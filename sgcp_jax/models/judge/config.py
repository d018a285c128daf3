"""The training settings of a judge that stands on pretrained models."""

from ml_collections import ConfigDict

from sgcp_jax.runtime.run_config import LENGTHS, LOCATION, base_config

RULES = {"model.entailment": LOCATION, "model.language_model": LOCATION, "data.buckets": LENGTHS}


def get_config() -> ConfigDict:
    """Returns the settings of a judge, which learns from tables of labelled outputs."""
    config = base_config("judge")

    # With --init-from, the exported judge's own values stand in for all of these. A backbone may be a folder.
    # The first is a RoBERTa or a DeBERTa V3.
    config.model.entailment = "cross-encoder/nli-deberta-v3-base@6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
    config.model.language_model = "distilbert/distilgpt2@2290a62682d06624634c1f46a6ad5be0f47f38aa"  # A GPT-2.
    config.model.rank = 16  # Of the entailment model's adapters.

    config.data.buckets = (18, 22, 26, 31, 38, 50, 72)  # Lengths of a pair to batch by. Each costs one compilation.

    config.train.steps = 600
    config.train.batch_size = 24
    config.train.learning_rate = 7e-4
    config.train.warmup_steps = 30
    config.train.decay_share = 0.6
    config.train.save_every = 200
    return config
