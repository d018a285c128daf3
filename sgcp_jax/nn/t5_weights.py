"""Reads a T5's encoder as Hugging Face stores it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from sgcp_jax.nn.t5 import T5Config

SHARDS = "model*.safetensors"


def read_config(stored: Mapping[str, Any]) -> T5Config:
    """Returns the sizes in a `config.json`. It raises `ValueError` for an architecture that `T5Encoder` is not."""
    model_type = stored["model_type"]
    activation = stored.get("feed_forward_proj", "relu")
    if model_type not in ("t5", "mt5") or activation not in ("relu", "gated-gelu"):
        raise ValueError(f"its type and activation are {model_type}, {activation}")
    return T5Config(
        vocab_size=stored["vocab_size"],
        hidden_size=stored["d_model"],
        head_size=stored["d_kv"],
        wide_size=stored["d_ff"],
        heads=stored["num_heads"],
        layers=stored["num_layers"],
        buckets=stored.get("relative_attention_num_buckets", 32),
        greatest_distance=stored.get("relative_attention_max_distance", 128),
        epsilon=stored.get("layer_norm_epsilon", 1e-6),
        gated=activation == "gated-gelu",
    )


def read_params(folder: Path, config: T5Config) -> dict[str, Any]:
    """Returns the encoder's weights under the names that `T5Encoder` gives them."""
    arrays = _encoder_arrays(folder)

    def kernels(prefix: str, names: Iterable[str]) -> dict[str, Any]:
        return {name: {"kernel": np.ascontiguousarray(arrays[f"{prefix}.{name}"].T)} for name in names}

    params: dict[str, Any] = {
        "words": {"embedding": arrays["shared" if "shared" in arrays else "encoder.embed_tokens"]},
        "distances": {"embedding": arrays["encoder.block.0.layer.0.SelfAttention.relative_attention_bias"]},
        "norm": {"scale": arrays["encoder.final_layer_norm"]},
    }
    feed_forward = ["wi_0", "wi_1", "wo"] if config.gated else ["wi", "wo"]
    for index in range(config.layers):
        block = f"encoder.block.{index}.layer"
        params[f"layer_{index + 1}"] = {
            **kernels(f"{block}.0.SelfAttention", ["q", "k", "v", "o"]),
            **kernels(f"{block}.1.DenseReluDense", feed_forward),
            "attention_norm": {"scale": arrays[f"{block}.0.layer_norm"]},
            "output_norm": {"scale": arrays[f"{block}.1.layer_norm"]},
        }
    return params


def _encoder_arrays(folder: Path) -> dict[str, np.ndarray]:
    arrays = {}
    for path in folder.glob(SHARDS):
        with safetensors.safe_open(path, "numpy") as file:
            for name in file.keys():  # noqa: SIM118 (the file is no dictionary)
                if name.startswith(("shared.", "encoder.")):
                    arrays[name.removesuffix(".weight")] = np.asarray(file.get_tensor(name), np.float32)
    return arrays
