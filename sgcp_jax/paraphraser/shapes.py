"""Which templates to try on a sentence: the user's, cuts of an exemplar's parse, or those that the bank proposes."""

import functools
import random
from collections.abc import Callable
from typing import Any, NamedTuple

from sgcp_jax.contracts import MAX_WORDS, Parser
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.generator import Traits
from sgcp_jax.paraphraser.options import Settings
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.named import NAMED, read_template
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_ROUGE_HEIGHTS = 5  # SGCP-R's candidates (section 4.1).
_LOOSER_HEIGHTS = (5, 4, 3)
_LEAST_PROPOSALS, _MOST_PROPOSALS = 4, 48

_read = functools.lru_cache(maxsize=1 << 14)(read_tree)


class Option(NamedTuple):
    template: Tree
    chance: float | None = None  # Against the likeliest one's, if we chose the template; 1 for an exemplar's cuts.


def given_shapes(
    like: Any, template: Any, count: int, parse: Callable[[list[str]], list[Tree | None]], cut: Callable[[Tree], Tree]
) -> list[Tree | InputError | None]:
    """Each row's template after `cut`, or what is wrong with it; None if the user gave neither."""
    if like is not None and template is not None:
        raise InputError("give either `like`, an exemplar sentence, or `template`, a tree, and not both.")
    name, given = ("template", template) if like is None else ("like", like)
    if given is None:
        return [None] * count
    spellings = [given] if isinstance(given, str) else strings(name, given)
    if not isinstance(given, str) and len(spellings) != count:
        raise InputError(f"{count} texts but {len(spellings)} values of `{name}`. Give one, or one for each.")

    distinct = list(dict.fromkeys(spellings))
    parses = {} if like is None else dict(zip(distinct, parse(distinct), strict=True))
    shapes: dict[str, Tree | InputError] = {}
    for spelling in distinct:
        try:
            tree = read_template(spelling) if like is None else parses[spelling]
            if tree is None:
                raise InputError(f"the exemplar has no parse. Give a sentence of 1 to {MAX_WORDS} words.")
            shapes[spelling] = cut(tree)
        except InputError as error:
            if isinstance(given, str):
                raise
            shapes[spelling] = error
    return [shapes[given]] * count if isinstance(given, str) else [shapes[spelling] for spelling in spellings]


def parse_exemplars(parser: Parser, cased: bool, tokenized: bool, exemplars: list[str]) -> list[Tree | None]:
    sentences = [tokenize(text, tokenized) if len(text) <= MAX_CHARACTERS else () for text in exemplars]
    # Case changes the trees, and an uncased model knows only those of lower-cased text.
    return parser.parse(sentences if cased else [[word.lower() for word in words] for words in sentences])


def cuts(shape: Tree, traits: Traits, settings: Settings, loosens: bool) -> list[Option]:
    if shape.height < traits.least_height:
        return [Option(shape)]
    if settings.select == "rouge":
        heights = range(min(shape.height, traits.greatest_height), traits.least_height - 1, -1)[:_ROUGE_HEIGHTS]
        return [Option(shape.pruned(height)) for height in heights]
    if not loosens:
        return [Option(shape)]
    # An exemplar's whole parse fixes the number of words, which seldom suits another sentence.
    looser = [
        shape,
        shape.skeleton(),
        *map(shape.pruned, _LOOSER_HEIGHTS),
        shape.skeleton().pruned(min(_LOOSER_HEIGHTS)),
    ]
    return [Option(tree, 1.0) for tree in dict.fromkeys(looser)]


def proposals(parse: Tree, traits: Traits, settings: Settings) -> list[Option]:
    """The likeliest templates; or with a seed, a draw by their chances. Without a bank, the named ones."""
    chances = traits.bank.chances(parse) if traits.bank else {}
    chances = chances or dict.fromkeys((named.brackets for named in NAMED.values()), 1.0)
    rng = random.Random(repr((settings.seed, parse.tokens())))
    ranks = {tree: (1 if settings.seed is None else rng.expovariate(1)) / chance for tree, chance in chances.items()}
    count = min(_LEAST_PROPOSALS + 2 * settings.n, _MOST_PROPOSALS) if traits.bank else len(NAMED)
    options, greatest = dict[Tree, float](), max(chances.values())
    for spelling in sorted(ranks, key=ranks.__getitem__):
        tree = _read(spelling).pruned(settings.height) if settings.height else _read(spelling)
        if len(tree.leaves()) <= traits.max_leaves:
            options.setdefault(tree, chances[spelling] / greatest)
        if len(options) == count:
            break
    return [Option(*option) for option in options.items()]
