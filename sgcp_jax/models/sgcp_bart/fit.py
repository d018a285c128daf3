"""Whether the parts of an exported SGCP on BART go together. The backbone need not be at hand."""

import jax
import jax.numpy as jnp

from sgcp_jax.data.templates import Templates
from sgcp_jax.models.sgcp_bart.network import Guide, Inputs
from sgcp_jax.models.sgcp_bart.spec import Spec
from sgcp_jax.nn.adapters import new_adapters
from sgcp_jax.nn.bart import Bart
from sgcp_jax.runtime.fit import blank_weights, check_tokenizer, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Holds the weights and any tokenizer against the settings."""
    spec = Spec.of(export)
    templates = Templates(labels=zeros(3), parents=zeros(3), leaves=zeros(2), leaf_count=zeros(1))
    inputs = Inputs(source=zeros(2), source_length=zeros(1), templates=templates, is_loose=zeros(1).astype(bool))
    guide = blank_weights(Guide(spec.guide_size, spec.config.hidden_size, spec.config.decoder_layers), inputs)
    backbone = blank_weights(Bart(spec.config), method=_whole_pass)

    if spec.tokenizer is None:
        adapters = jax.eval_shape(lambda: new_adapters(backbone, spec.rank, jax.random.key(0)))
        check_weights(export.params, {"guide": guide, "adapters": adapters})
    else:
        check_weights(export.params, {"guide": guide, "backbone": backbone})
        check_tokenizer(spec.tokenizer, spec.config.vocab_size)


def _whole_pass(bart: Bart) -> None:
    ids = jnp.asarray(zeros(2))
    bart.decode(bart.encode(ids, length=jnp.asarray(zeros(1))), ids, additions={})
