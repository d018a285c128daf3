"""Reads a BERT or RoBERTa as Hugging Face stores it."""

from collections.abc import Mapping
from typing import Any

from sgcp_jax.nn.bert import BertConfig
from sgcp_jax.nn.checkpoint import Checkpoint, Pretrained, opened

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")

# For each part of a layer, our name and theirs.
WORDS = "embeddings.word_embeddings.weight"
DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
NORMS = {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}


def read_pretrained(location: str) -> Pretrained:
    """Reads the encoder in a folder or on the Hub. Raises `InputError` for another kind or a damaged one."""
    with opened(location, "BERT or RoBERTa", usual_name) as checkpoint:
        return bert_of(checkpoint)


def bert_of(checkpoint: Checkpoint) -> Pretrained:
    """Returns the encoder in a checkpoint that was opened with `usual_name`."""
    settings = checkpoint.settings
    _check_architecture(settings)
    # RoBERTa counts its positions from just after the padding token's id.
    first_position = 0 if settings["model_type"] == "bert" else settings["pad_token_id"] + 1
    config = _config(settings, first_position)
    return Pretrained(config, _params(checkpoint, config, first_position), checkpoint.tokenizer)


def _check_architecture(settings: Mapping[str, Any]) -> None:
    model_type = settings["model_type"]
    activation = settings["hidden_act"]
    positions = settings.get("position_embedding_type", "absolute")
    if model_type not in _MODEL_TYPES or activation != "gelu" or positions != "absolute":
        raise ValueError(f"its type, activation and positions are {', '.join([model_type, activation, positions])}")


def _config(settings: Mapping[str, Any], first_position: int) -> BertConfig:
    return BertConfig(
        vocab_size=settings["vocab_size"],
        positions=settings["max_position_embeddings"] - first_position,
        segments=settings["type_vocab_size"],
        hidden_size=settings["hidden_size"],
        wide_size=settings["intermediate_size"],
        heads=settings["num_attention_heads"],
        layers=settings["num_hidden_layers"],
        epsilon=settings.get("layer_norm_eps", 1e-12),
    )


def _params(checkpoint: Checkpoint, config: BertConfig, first_position: int) -> dict[str, Any]:
    """Arranges their weights under our names."""
    checkpoint.check_layers("encoder.layer", config.layers)
    width = config.hidden_size
    params: dict[str, Any] = {
        "words": checkpoint.table(WORDS, config.vocab_size, width),
        "segments": checkpoint.table("embeddings.token_type_embeddings.weight", config.segments, width),
        "positions": checkpoint.table("embeddings.position_embeddings.weight", config.positions, width, first_position),
        "norm": checkpoint.norm("embeddings.LayerNorm"),
    }
    for index in range(config.layers):
        params[f"layer_{index + 1}"] = checkpoint.layer(f"encoder.layer.{index}", DENSE, NORMS)
    return params


def usual_name(name: str) -> str:
    """Returns a weight's name as a bare encoder of today has it.

    >>> usual_name("bert.embeddings.LayerNorm.gamma")
    'embeddings.LayerNorm.weight'
    """
    name = name.removeprefix("bert.").removeprefix("roberta.").removeprefix("deberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")  # The first BERTs' spelling.
