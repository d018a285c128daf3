"""Reads a model that classifies pairs by entailment, as Hugging Face stores it."""

import functools
from collections.abc import Callable

import numpy as np

from sgcp_jax.nn import bert_weights, deberta_weights
from sgcp_jax.nn.checkpoint import Pretrained, opened

_ARCHITECTURE = "RoBERTa or DeBERTa for entailment"


def read_entailment_model(location: str) -> Pretrained:
    """Reads a RoBERTa or a DeBERTa V3 that classifies pairs, as the weights "encoder", "pool" and "logits".

    The first of its classes is made entailment, whichever it was.
    """
    with opened(location, _ARCHITECTURE, bert_weights.usual_name) as checkpoint:
        labels = checkpoint.settings["id2label"]
        classes = [labels[str(index)].lower() for index in range(len(labels))]
        entailment = classes.index("entailment")
        order = [entailment, *(index for index in range(len(classes)) if index != entailment)]

        if checkpoint.settings["model_type"] == deberta_weights.MODEL_TYPE:
            encoder = deberta_weights.deberta_of(checkpoint)
            pool = checkpoint.dense("pooler.dense")
            logits = checkpoint.dense("classifier")
        else:
            encoder = bert_weights.bert_of(checkpoint)
            pool = checkpoint.dense("classifier.dense")
            logits = checkpoint.dense("classifier.out_proj")
        logits = {name: array[..., order] for name, array in logits.items()}
        return encoder._replace(params={"encoder": encoder.params, "pool": pool, "logits": logits})


def word_vector_reader(location: str) -> Callable[[np.ndarray], np.ndarray]:
    """Returns a function that reads the vectors of some ids from the file of such a model."""
    with opened(location, _ARCHITECTURE, bert_weights.usual_name) as checkpoint:
        return functools.partial(checkpoint.rows, bert_weights.WORDS)
