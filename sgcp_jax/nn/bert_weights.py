"""Reads a BERT or RoBERTa as Hugging Face stores it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from sgcp_jax.errors import InputError
from sgcp_jax.nn.bert import BertConfig
from sgcp_jax.runtime.hub import find_model

_CONFIG = "config.json"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "model.safetensors"
FILES = (_CONFIG, _TOKENIZER, _WEIGHTS)

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")

# For each part of a layer, our name and theirs.
_DENSE = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
_NORMS = {"attention_norm": "attention.output.LayerNorm", "output_norm": "output.LayerNorm"}


class Pretrained(NamedTuple):
    """A pretrained encoder, ready for `Bert`."""

    config: BertConfig
    params: Any
    tokenizer: bytes  # The content of tokenizer.json.


def read_pretrained(location: str) -> Pretrained:
    """Reads the model in a folder or with a Hugging Face id. Raises `InputError` for another kind or a damaged one."""
    folder = find_model(location, list(FILES))
    for name in FILES:
        if not (folder / name).is_file():
            raise InputError(f"{location} has no {name}. Name a BERT or RoBERTa that has {', '.join(FILES)}.")
    try:
        settings = json.loads((folder / _CONFIG).read_bytes())
        _check_architecture(settings)
        # RoBERTa counts its positions from just after the padding token's id.
        first_position = 0 if settings["model_type"] == "bert" else settings["pad_token_id"] + 1
        config = _config(settings, first_position)
        params = _params(safetensors.numpy.load_file(folder / _WEIGHTS), config.layers, first_position)
    except (ValueError, LookupError, TypeError, safetensors.SafetensorError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{location} is not a whole BERT or RoBERTa ({cause:.200}). Name another model.") from None
    return Pretrained(config, params, (folder / _TOKENIZER).read_bytes())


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


def _params(stored: Mapping[str, np.ndarray], layers: int, first_position: int) -> dict[str, Any]:
    """Arranges their weights under our names, in single precision."""
    arrays = {_usual_name(name): np.asarray(array, np.float32) for name, array in stored.items()}

    def dense(name: str) -> dict[str, np.ndarray]:
        kernel = np.ascontiguousarray(arrays[f"{name}.weight"].T)  # PyTorch has the outputs first.
        return {"kernel": kernel, "bias": arrays[f"{name}.bias"]}

    def norm(name: str) -> dict[str, np.ndarray]:
        return {"scale": arrays[f"{name}.weight"], "bias": arrays[f"{name}.bias"]}

    params: dict[str, Any] = {
        "words": {"embedding": arrays["embeddings.word_embeddings.weight"]},
        "segments": {"embedding": arrays["embeddings.token_type_embeddings.weight"]},
        "positions": {"embedding": arrays["embeddings.position_embeddings.weight"][first_position:]},
        "norm": norm("embeddings.LayerNorm"),
    }
    for index in range(layers):
        prefix = f"encoder.layer.{index}"
        linear_parts = {ours: dense(f"{prefix}.{theirs}") for ours, theirs in _DENSE.items()}
        norms = {ours: norm(f"{prefix}.{theirs}") for ours, theirs in _NORMS.items()}
        params[f"layer_{index + 1}"] = linear_parts | norms
    return params


def _usual_name(name: str) -> str:
    """Returns a weight's name as a bare encoder of today has it.

    >>> _usual_name("bert.embeddings.LayerNorm.gamma")
    'embeddings.LayerNorm.weight'
    """
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")  # The first BERTs' spelling.
