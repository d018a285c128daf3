"""A frozen T5 encoder: reading it as Hugging Face stores it, and a state from it for each word."""

import dataclasses
import functools
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Float

from sgcp_jax.errors import InputError
from sgcp_jax.nn.t5 import T5Config, T5Encoder
from sgcp_jax.runtime.batching import Batcher
from sgcp_jax.runtime.hub import find_model
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer

_CONFIG, _TOKENIZER, _WEIGHTS = FILES = ("t5.json", "t5-tokenizer.json", "t5.safetensors")
_SHARDS = "model*.safetensors"
_MOST_PIECES_OF_A_WORD = 16  # Of a long address, say, the rest is not read.
_PIECES_AT_ONCE = 512


class FrozenT5:
    """`files` are what an exported model keeps of it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = {name: files[name] for name in FILES}
        self.config = T5Config(**json.loads(files[_CONFIG]))
        self._tokenizer = PretrainedTokenizer(files[_TOKENIZER])
        self._ending = self._tokenizer.encode("")[0]
        self._pieces = functools.lru_cache(maxsize=200_000)(self._split)

    @classmethod
    def read(cls, location: str) -> "FrozenT5":
        """From a folder or a Hugging Face repository. Only the encoder's weights are kept."""
        folder = find_model(location, ["config.json", "tokenizer.json", _SHARDS])
        for name in ("config.json", "tokenizer.json", _SHARDS):
            if not any(folder.glob(name)):
                raise InputError(f"{location} has no {name}. Name a T5 that has a fast tokenizer and safetensors.")
        try:
            config = _config(json.loads((folder / "config.json").read_bytes()))
            weights = safetensors.numpy.save(flatten_dict(_params(folder, config), sep="/"))
            parts = json.dumps(dataclasses.asdict(config)).encode(), (folder / "tokenizer.json").read_bytes(), weights
            return cls(dict(zip(FILES, parts, strict=True)))
        except Exception as error:  # The tokenizer's library raises no narrower type.
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{location} is not a whole T5 ({cause:.200}). Name another model.") from None

    @functools.cached_property
    def _batcher(self) -> Batcher:
        return Batcher(_encode, unflatten_dict(safetensors.numpy.load(self.files[_WEIGHTS]), sep="/"))

    def _split(self, word: str) -> list[int]:
        text = word.encode("utf-8", "replace").decode()
        return self._tokenizer.encode(text, marked=False)[0][:_MOST_PIECES_OF_A_WORD]

    def ids(self, words: Sequence[str]) -> list[int]:
        return [piece for word in words for piece in self._pieces(word)] + self._ending

    def states(self, texts: Sequence[Sequence[str]]) -> list[Float[np.ndarray, "word hidden"]]:
        """For each word of each text, the mean of its pieces' last states."""
        ids, by_size = list(map(self.ids, texts)), defaultdict(list)
        for index, own in enumerate(ids):
            step = max(8, 1 << len(own).bit_length() >> 2)  # Each size costs a compilation.
            by_size[len(own) + -len(own) % step].append(index)

        def build(size: int, rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
            table = np.array([ids[row] + [0] * (size - len(ids[row])) for row in rows], np.int32)
            return table, np.array([len(ids[row]) for row in rows], np.int32)

        found: dict[int, np.ndarray] = {}
        for size, rows in by_size.items():
            batches = functools.partial(build, size)
            for row, [states] in self._batcher.run(rows, _PIECES_AT_ONCE // size, batches, config=self.config):
                counts = np.array([len(self._pieces(word)) for word in texts[row]])
                shares = np.repeat(np.diag(1 / np.maximum(counts, 1)).astype(np.float32), counts, axis=1)
                found[row] = shares @ states[: counts.sum()]
        return [found[row] for row in range(len(texts))]


@functools.partial(jax.jit, static_argnames="config")
def _encode(params: Any, inputs: tuple[jax.Array, jax.Array], config: T5Config) -> tuple[Any]:
    with jax.default_matmul_precision("highest"):
        return (T5Encoder(config).apply({"params": params}, *inputs),)


def _config(theirs: Mapping[str, Any]) -> T5Config:
    kind = (theirs["model_type"], theirs.get("feed_forward_proj", "relu"))
    if kind[0] not in ("t5", "mt5") or kind[1] not in ("relu", "gated-gelu"):
        raise ValueError(f"its type and activation are {', '.join(kind)}")
    return T5Config(
        *(theirs[key] for key in ("vocab_size", "d_model", "d_kv", "d_ff", "num_heads", "num_layers")),
        buckets=theirs.get("relative_attention_num_buckets", 32),  # type: ignore[misc]
        greatest_distance=theirs.get("relative_attention_max_distance", 128),
        epsilon=theirs.get("layer_norm_epsilon", 1e-6),
        gated=kind[1] == "gated-gelu",
    )


def _params(folder: Path, config: T5Config) -> dict[str, Any]:
    arrays: dict[str, np.ndarray] = {}
    for path in folder.glob(_SHARDS):
        with safetensors.safe_open(path, "numpy") as file:
            names = (name for name in file.keys() if name.startswith(("shared.", "encoder.")))  # noqa: SIM118
            arrays |= {name.removesuffix(".weight"): np.asarray(file.get_tensor(name), np.float32) for name in names}

    def kernels(prefix: str, names: Sequence[str]) -> dict[str, Any]:
        return {name: {"kernel": np.ascontiguousarray(arrays[f"{prefix}.{name}"].T)} for name in names}

    params: dict[str, Any] = {
        "words": {"embedding": arrays["shared" if "shared" in arrays else "encoder.embed_tokens"]},
        "distances": {"embedding": arrays["encoder.block.0.layer.0.SelfAttention.relative_attention_bias"]},
        "norm": {"scale": arrays["encoder.final_layer_norm"]},
    }
    for index in range(config.layers):
        block = f"encoder.block.{index}.layer"
        params[f"layer_{index + 1}"] = {
            **kernels(f"{block}.0.SelfAttention", "qkvo"),
            **kernels(f"{block}.1.DenseReluDense", ["wi_0", "wi_1", "wo"] if config.gated else ["wi", "wo"]),
            "attention_norm": {"scale": arrays[f"{block}.0.layer_norm"]},
            "output_norm": {"scale": arrays[f"{block}.1.layer_norm"]},
        }
    return params
