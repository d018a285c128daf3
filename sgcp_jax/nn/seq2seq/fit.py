"""Whether the parts of one of the Transformer's exported models go together."""

import jax.numpy as jnp
import numpy as np
import safetensors.numpy
from flax.traverse_util import unflatten_dict

from sgcp_jax.nn import frozen_t5
from sgcp_jax.nn.seq2seq.arrays import Side
from sgcp_jax.nn.seq2seq.network import Seq2Seq
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.nn.t5 import T5Encoder
from sgcp_jax.runtime.fit import blank_weights, check_count, check_tokenizer, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Holds the weights, the vocabulary and any frozen encoder against the settings."""
    spec = Seq2SeqSpec.of(export)
    config = spec.config
    first_side = _side(pretrained_size=spec.pretrained.config.hidden_size if spec.pretrained else 0)
    other_sides = [_side(pretrained_size=0) for _ in config.encoder_layers[1:]]
    check_weights(export.params, blank_weights(Seq2Seq(config), (first_side, *other_sides), method=_whole_pass))
    check_count("features", len(spec.vocabulary.features), config.feature_count)
    check_count("tokens", len(spec.vocabulary.tokens), config.token_count)
    if spec.pretrained:
        _check_t5(spec.pretrained)


def _side(pretrained_size: int) -> Side:
    return Side(
        features=zeros(3),
        tokens=zeros(2),
        parents=zeros(2),
        places=zeros(2),
        kinds=zeros(2),
        states=np.zeros((1, 1, pretrained_size), np.float32),
        length=zeros(1),
    )


def _whole_pass(network: Seq2Seq, sides: tuple[Side, ...]) -> None:
    network(network.encode(sides), previous=jnp.asarray(zeros(2)))


def _check_t5(t5: frozen_t5.FrozenT5) -> None:
    _, tokenizer_file, weights_file = frozen_t5.FILES
    params = unflatten_dict(safetensors.numpy.load(t5.files[weights_file]), sep="/")
    blank = blank_weights(T5Encoder(t5.config), jnp.asarray(zeros(2)), jnp.asarray(zeros(1)))
    check_weights(params, blank, holder=weights_file)
    check_tokenizer(t5.files[tokenizer_file], t5.config.vocab_size)
