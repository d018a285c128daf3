"""A judge that stands on pretrained models, such as the shipped one called `large`."""

from sgcp_jax.contracts import Parser
from sgcp_jax.models.judge.examiner import PretrainedExaminer
from sgcp_jax.models.judge.spec import Spec
from sgcp_jax.models.judge.verdicts import TrainedJudge
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.weights import digest


def load(export: Export, parser: Parser) -> TrainedJudge:
    """Returns the judge of an exported model, whose backbones may have to be downloaded."""
    spec = Spec.of(export)
    return TrainedJudge(PretrainedExaminer(spec, export.params, parser), spec.head, f"{spec} {digest(export.params)}")
