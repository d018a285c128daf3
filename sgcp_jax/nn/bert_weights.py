"""Reads a BERT or RoBERTa as Hugging Face stores it."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from sgcp_jax.errors import InputError
from sgcp_jax.nn.bert import BertConfig
from sgcp_jax.runtime.hub import find_model

FILES = ("config.json", "tokenizer.json", "model.safetensors")

_KINDS = ("bert", "roberta", "xlm-roberta")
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
    config: BertConfig
    params: Any
    tokenizer: bytes


def read_pretrained(location: str) -> Pretrained:
    folder = find_model(location, list(FILES))
    for name in FILES:
        if not (folder / name).is_file():
            raise InputError(f"{location} has no {name}. Name a BERT or RoBERTa that has {', '.join(FILES)}.")
    config_file, tokenizer_file, weights_file = (folder / name for name in FILES)
    try:
        theirs = json.loads(config_file.read_bytes())
        kind = (theirs["model_type"], theirs["hidden_act"], theirs.get("position_embedding_type", "absolute"))
        if kind[0] not in _KINDS or kind[1:] != ("gelu", "absolute"):
            raise ValueError(f"its type, activation and positions are {', '.join(kind)}")
        # RoBERTa counts its positions from just after the padding token's id.
        first_position = 0 if theirs["model_type"] == "bert" else theirs["pad_token_id"] + 1
        config = BertConfig(
            vocab_size=theirs["vocab_size"],
            positions=theirs["max_position_embeddings"] - first_position,
            segments=theirs["type_vocab_size"],
            hidden_size=theirs["hidden_size"],
            wide_size=theirs["intermediate_size"],
            heads=theirs["num_attention_heads"],
            layers=theirs["num_hidden_layers"],
            epsilon=theirs.get("layer_norm_eps", 1e-12),
        )
        params = _params(safetensors.numpy.load_file(weights_file), config.layers, first_position)
    except (ValueError, LookupError, TypeError, safetensors.SafetensorError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{location} is not a whole BERT or RoBERTa ({cause:.200}). Name another model.") from None
    return Pretrained(config, params, tokenizer_file.read_bytes())


def _params(stored: Mapping[str, np.ndarray], layers: int, first_position: int) -> dict[str, Any]:
    def usual(name: str) -> str:
        name = name.removeprefix("bert.").removeprefix("roberta.")
        return name.replace(".gamma", ".weight").replace(".beta", ".bias")  # The first BERTs' spelling.

    arrays = {usual(name): np.asarray(array, np.float32) for name, array in stored.items()}

    def dense(name: str) -> dict[str, np.ndarray]:
        return {"kernel": np.ascontiguousarray(arrays[f"{name}.weight"].T), "bias": arrays[f"{name}.bias"]}

    def norm(name: str) -> dict[str, np.ndarray]:
        return {"scale": arrays[f"{name}.weight"], "bias": arrays[f"{name}.bias"]}

    params: dict[str, Any] = {
        "words": {"embedding": arrays["embeddings.word_embeddings.weight"]},
        "segments": {"embedding": arrays["embeddings.token_type_embeddings.weight"]},
        "positions": {"embedding": arrays["embeddings.position_embeddings.weight"][first_position:]},
        "norm": norm("embeddings.LayerNorm"),
    }
    for index in range(layers):
        params[f"layer_{index + 1}"] = {
            **{ours: dense(f"encoder.layer.{index}.{theirs}") for ours, theirs in _DENSE.items()},
            **{ours: norm(f"encoder.layer.{index}.{theirs}") for ours, theirs in _NORMS.items()},
        }
    return params
