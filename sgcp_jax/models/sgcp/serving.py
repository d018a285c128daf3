"""The search as a `jax.export` artifact, which runs without this package (docs/serving.md)."""

import json

import jax
import jax.numpy as jnp
from jaxtyping import Array

from sgcp_jax.contracts import DEFAULT_BEAM
from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.search import search
from sgcp_jax.models.sgcp.spec import Spec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.labels import LABELS

_PLATFORMS = ("cpu", "cuda", "tpu")
_AXES = {
    "source": "batch, source",
    "source_length": "batch",
    "unknown_count": "batch",
    "labels": "batch, depth, width",
    "parents": "batch, depth, width",
    "leaves": "batch, leaves",
    "leaf_count": "batch",
}


def serving_files(export: Export) -> dict[str, bytes]:
    """Returns the program, with the weights in it, and the tables that a caller needs to make its arguments."""
    spec = Spec.of(export)
    pieces = spec.subwords.pieces

    def decode(**arrays: Array) -> dict[str, Array]:
        params = jax.tree.map(lambda array: jnp.asarray(array).astype(jnp.float32), export.params)
        hypotheses = search(
            SGCP(spec.config),
            params,
            Inputs(**arrays),
            pieces=len(pieces),
            beams=DEFAULT_BEAM,
            steps=spec.max_length + 1,
            steering=spec.steering,
            products="float32",
        )
        return hypotheses._asdict()

    scope = jax.export.SymbolicScope()
    arguments = {
        name: jax.ShapeDtypeStruct(jax.export.symbolic_shape(axes, scope=scope), jnp.int32)
        for name, axes in _AXES.items()
    }
    # Source locations would put the exporter's paths into a file that gets published.
    limit = jax.config.values["jax_traceback_in_locations_limit"]
    jax.config.update("jax_traceback_in_locations_limit", 0)
    try:
        program = jax.export.export(jax.jit(decode), platforms=_PLATFORMS)(**arguments)
    finally:
        jax.config.update("jax_traceback_in_locations_limit", limit)
    tables = {
        "jax": jax.__version__,
        "vocab_size": spec.config.vocab_size,
        "end_id": spec.config.end_id,
        "labels": LABELS,
        "pieces": pieces,
    }
    return {"decoder.stablehlo": bytes(program.serialize()), "decoder.json": json.dumps(tables).encode()}
