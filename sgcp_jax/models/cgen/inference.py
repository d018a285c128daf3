"""CGEN as a generator."""

import hashlib
from collections.abc import Sequence

from sgcp_jax.contracts import Abilities
from sgcp_jax.data.plans import Plan
from sgcp_jax.errors import InputError
from sgcp_jax.models.cgen.inputs import EXEMPLARS_FILE, Exemplars
from sgcp_jax.models.cgen.network import CGEN
from sgcp_jax.nn.recurrent.inference import RecurrentGenerator
from sgcp_jax.nn.recurrent.spec import Ids, RecurrentSpec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.syntax.tree import Tree


def load(export: Export, **_collaborators: object) -> RecurrentGenerator:
    """Returns the generator of an exported model. It needs no other model."""
    spec = RecurrentSpec.of(export)
    return RecurrentGenerator(CGEN, spec, export.params, ExemplarGuidance(spec))


class ExemplarGuidance:
    """Guides by an exemplar's words. Where the paraphraser chooses the shape, a training sentence is the exemplar."""

    abilities = Abilities(reads_exemplars=True)
    room = 1

    def __init__(self, spec: RecurrentSpec) -> None:
        self._spec = spec
        self._exemplars = Exemplars(spec.files[EXEMPLARS_FILE])
        self.identity = hashlib.sha256(spec.files[EXEMPLARS_FILE]).hexdigest()

    def check(self, template: Tree) -> None:
        """Refuses a tree without words, and an exemplar with more pieces than the model was trained on."""
        if not all(leaf.words for leaf in template.leaves()):
            raise InputError(
                "CGEN reads an exemplar's words, and cannot follow a tree or a template's name. Give a sentence of "
                "the shape that you want, with --like or --exemplars (in Python, `like`)."
            )
        self._spec.check_sentence(template.tokens(), "exemplar")

    def plans(self, requests: Sequence[tuple[Tree, Tree]], beams: int) -> list[Plan]:
        """Returns each exemplar. A proposed template that no stored sentence fits has no plan."""
        plans = []
        for row, (source, template) in enumerate(requests):
            exemplar = template if template.tokens() else self._exemplars.nearest(template, len(source.tokens()))
            if exemplar:
                plans.append(Plan(row, exemplar, log_probability=0.0))
        return plans

    def ids(self, parse: Tree) -> Ids:
        """Returns the pieces of the parse's words."""
        return self._spec.sentence_ids(parse.tokens())
