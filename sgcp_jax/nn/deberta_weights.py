"""Reads a DeBERTa V3 as Hugging Face stores it."""

from collections.abc import Mapping
from typing import Any

from sgcp_jax.nn import bert_weights
from sgcp_jax.nn.checkpoint import Checkpoint, Pretrained
from sgcp_jax.nn.deberta import DebertaConfig

MODEL_TYPE = "deberta-v2"  # V3 differs in its training, and in the choices below.

_CHOICES = {
    "hidden_act": "gelu",
    "relative_attention": True,
    "share_att_key": True,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "type_vocab_size": 0,
}
_DENSE = bert_weights.DENSE | {name: f"attention.self.{name}_proj" for name in ("query", "key", "value")}


def deberta_of(checkpoint: Checkpoint) -> Pretrained:
    """Returns the encoder in a checkpoint that was opened with `bert_weights.usual_name`."""
    _check_architecture(checkpoint.settings)
    config = _config(checkpoint.settings)
    checkpoint.check_layers("encoder.layer", config.layers)
    params: dict[str, Any] = {
        "words": checkpoint.table(bert_weights.WORDS, config.vocab_size, config.hidden_size),
        "norm": checkpoint.norm("embeddings.LayerNorm"),
        "distances": checkpoint.table("encoder.rel_embeddings.weight", 2 * config.buckets, config.hidden_size),
        "distance_norm": checkpoint.norm("encoder.LayerNorm"),
    }
    for index in range(config.layers):
        params[f"layer_{index + 1}"] = checkpoint.layer(f"encoder.layer.{index}", _DENSE, bert_weights.NORMS)
    return Pretrained(config, params, checkpoint.tokenizer)


def _check_architecture(settings: Mapping[str, Any]) -> None:
    for name, choice in _CHOICES.items():
        if settings[name] != choice:
            raise ValueError(f"its {name} is {settings[name]}, where DeBERTa V3 has {choice}")
    if settings.get("conv_kernel_size") or not all(term in settings["pos_att_type"] for term in ("c2p", "p2c")):
        raise ValueError("it has a convolution or lacks a term of attention, unlike DeBERTa V3")


def _config(settings: Mapping[str, Any]) -> DebertaConfig:
    greatest_distance = settings["max_relative_positions"]
    return DebertaConfig(
        vocab_size=settings["vocab_size"],
        buckets=settings["position_buckets"],
        greatest_distance=greatest_distance if greatest_distance > 0 else settings["max_position_embeddings"],
        hidden_size=settings["hidden_size"],
        wide_size=settings["intermediate_size"],
        heads=settings["num_attention_heads"],
        layers=settings["num_hidden_layers"],
        epsilon=settings["layer_norm_eps"],
    )
