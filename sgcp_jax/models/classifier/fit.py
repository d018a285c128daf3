"""Whether the parts of an exported classifier go together."""

from sgcp_jax.models.classifier.network import Classifier
from sgcp_jax.models.classifier.spec import ClassifierSpec
from sgcp_jax.nn.bert import Bert, Tokens
from sgcp_jax.runtime.fit import blank_weights, check_tokenizer, check_weights, zeros
from sgcp_jax.runtime.model_folder import Export


def check_fit(export: Export) -> None:
    """Holds the weights and the tokenizer against the settings."""
    spec = ClassifierSpec.of(export)
    tokens = Tokens(ids=zeros(2), segments=zeros(2), length=zeros(1))
    check_weights(export.params, blank_weights(Classifier(Bert(spec.config), spec.classes), tokens))
    check_tokenizer(spec.tokenizer, spec.config.vocab_size)
