"""Whole parses for a model that cannot follow a short template."""

from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.contracts import Expander
from sgcp_jax.syntax.graft import grafted, under_leaves
from sgcp_jax.syntax.tree import Tree


class Plan(NamedTuple):
    """A parse in which to write one request's meaning. It fits that request's template."""

    row: int  # Among the requests.
    parse: Tree
    log_probability: float

    def leaves_of_words(self, template: Tree, word_count: int) -> list[int]:
        """Returns the template's leaf for each word of an output, which may have more or fewer words than the parse.

        >>> from sgcp_jax.syntax.brackets import read_tree
        >>> plan = Plan(0, read_tree("(S (NP (DT) (NN)) (VP (VBD)))"), 0.0)
        >>> plan.leaves_of_words(read_tree("(S (NP) (VP))"), word_count=6)
        [0, 0, 0, 0, 1, 1]
        """
        leaf_of_tag = []
        for leaf, phrase in enumerate(under_leaves(template, self.parse)):
            leaf_of_tag += [leaf] * max(len(phrase.leaves()), len(phrase.tokens()))
        return [leaf_of_tag[place * len(leaf_of_tag) // word_count] for place in range(word_count)]


def whole_parses(requests: Sequence[tuple[Tree, Tree]], expander: Expander, beams: int, grafts: bool) -> list[Plan]:
    """Returns plans for each source's parse and template: the template if it is whole, or else some expansions.

    With `grafts`, a template that is not whole is also filled with the source's own phrases.
    """
    open_requests = {row: (parse, template) for row, (parse, template) in enumerate(requests) if not template.is_whole}
    expansions = expander.expand(list(open_requests.values()), max(1, beams // 2))

    log_probabilities: dict[tuple[int, Tree], float] = {}
    for row, beam in zip(open_requests, expansions, strict=True):
        for parse, log_probability in reversed(beam):  # A parse that comes twice keeps its better score.
            log_probabilities[row, parse] = log_probability
    # A whole template counts as certain, and so does a graft.
    for row, (parse, template) in enumerate(requests):
        if row not in open_requests:
            log_probabilities[row, template] = 0.0
        elif grafts and (graft := grafted(parse, template)):
            log_probabilities[row, graft] = 0.0
    return [Plan(row, parse, score) for (row, parse), score in log_probabilities.items()]
