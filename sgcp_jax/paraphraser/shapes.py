"""Which templates to try on a sentence: the user's, cuts of an exemplar's parse, or those that the bank proposes."""

import functools
import itertools
import random
from collections.abc import Iterator

from sgcp_jax.contracts import MAX_WORDS, NO_TEMPLATE, Generator, Parser, Traits
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.job import Choice, Shape
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.named import NAMED, REWRITES, read_name, read_template
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_ROUGE_HEIGHTS = 5  # SGCP-R's candidates (section 4.1).
_LOOSER_HEIGHTS = (5, 4, 3)
_LEAST_PROPOSALS = 4
_OUTPUTS_OF_A_TEMPLATE = 3  # About how many a model that chooses shapes can be asked for, with its wider beam.
_MOST_PROPOSALS = 48
_FURTHER_PROPOSALS = 4

_read_proposal = functools.lru_cache(maxsize=1 << 14)(read_tree)


def given_shapes(options: Options, count: int, generator: Generator, parser: Parser) -> list[Shape | InputError]:
    """Returns the checked shape of each of `count` texts.

    A mistake in one shape for all the texts is raised. One in a list of shapes is returned in its place, unless the
    model reads exemplars and the list holds only templates that it cannot follow.
    """
    if options.like is not None and options.template is not None:
        raise InputError("give either `like`, an exemplar sentence, or `template`, a tree, and not both.")
    name = "template" if options.like is None else "like"
    given = getattr(options, name)
    if given is None:
        return [Shape()] * count

    if isinstance(given, str):
        shape = _read_shapes([given], options, generator, parser)[given]
        if isinstance(shape, InputError):
            raise shape
        return [shape] * count

    spellings = strings(name, given)
    if len(spellings) != count:
        raise InputError(f"{count} texts but {len(spellings)} values of `{name}`. Give one, or one for each.")
    shape_of = _read_shapes(list(dict.fromkeys(spellings)), options, generator, parser)
    mistakes = [shape for shape in shape_of.values() if isinstance(shape, InputError)]
    if generator.abilities.reads_exemplars and options.like is None and mistakes and len(mistakes) == len(shape_of):
        raise mistakes[0]
    return [shape_of[spelling] for spelling in spellings]


def loosens(options: Options, traits: Traits) -> bool:
    """Says whether looser cuts of an exemplar's parse are tried too. Any option that asks for exactness forbids it."""
    is_exact = options.select or options.height or options.tokenized
    return options.like is not None and traits.reranks and not is_exact


def cuts(shape: Tree, traits: Traits, options: Options) -> list[Choice]:
    """Returns the templates to try for a shape that the user gave."""
    if shape.height < traits.least_height:
        return [Choice(shape)]
    if options.select == "rouge":
        tallest = min(shape.height, traits.greatest_height)
        heights = range(tallest, traits.least_height - 1, -1)[:_ROUGE_HEIGHTS]
        return [Choice(shape.pruned(height)) for height in heights]
    if not loosens(options, traits):
        return [Choice(shape)]
    # An exemplar's whole parse fixes the number of words, which seldom suits another sentence.
    skeleton = shape.skeleton()
    templates = [shape, skeleton, *map(shape.pruned, _LOOSER_HEIGHTS), skeleton.pruned(min(_LOOSER_HEIGHTS))]
    return [Choice(template, chance=1.0) for template in dict.fromkeys(templates)]


def proposals(parse: Tree, generator: Generator, options: Options) -> list[Choice]:
    """Returns the likeliest templates for a sentence, or with a seed a draw by their chances.

    A model that can choose a shape itself is asked to, and needs fewer templates beside that, or none if loose.
    """
    if generator.abilities.chooses_shape:
        wanted = 1 if options.loose else _LEAST_PROPOSALS + options.n // _OUTPUTS_OF_A_TEMPLATE
    elif generator.traits.bank:
        wanted = _LEAST_PROPOSALS + 2 * options.n
    else:
        wanted = len(NAMED)
    return list(itertools.islice(_all_proposals(parse, generator, options), min(wanted, _MOST_PROPOSALS)))


def further_proposals(parse: Tree, generator: Generator, options: Options, tried: int) -> list[Choice]:
    """Returns the few templates that come after the first `tried` proposals."""
    return list(itertools.islice(_all_proposals(parse, generator, options), tried, tried + _FURTHER_PROPOSALS))


def _all_proposals(parse: Tree, generator: Generator, options: Options) -> Iterator[Choice]:
    """Where the model has no bank, or the bank knows no such sentence, the named templates stand in for it."""
    if generator.abilities.chooses_shape:
        yield Choice(NO_TEMPLATE, chance=1.0)
    traits = generator.traits
    chances = traits.bank.chances(parse) if traits.bank else {}
    if not chances:
        chances = {named.brackets: 1.0 for named in NAMED.values()}
    greatest_chance = max(chances.values())

    proposed = {NO_TEMPLATE} if generator.abilities.chooses_shape else set()
    for spelling in _in_drawing_order(chances, parse, options.seed):
        template = _read_proposal(spelling)
        if options.height:
            template = template.pruned(options.height)
        if len(template.leaves()) <= traits.max_leaves and template not in proposed:
            proposed.add(template)
            yield Choice(template, chances[spelling] / greatest_chance)


def _in_drawing_order(chances: dict[str, float], parse: Tree, seed: int | None) -> list[str]:
    """Each template waits for a time whose mean is one over its chance. Without a seed, it waits just that long."""
    rng = random.Random(repr((seed, parse.tokens())))
    waits = {}
    for spelling, chance in chances.items():
        luck = 1 if seed is None else rng.expovariate(1)
        waits[spelling] = luck / chance
    return sorted(waits, key=waits.__getitem__)


def _read_shapes(
    spellings: list[str], options: Options, generator: Generator, parser: Parser
) -> dict[str, Shape | InputError]:
    """Turns different exemplars or templates into checked templates at the height that was asked for."""
    parse_of: dict[str, Tree | None] = {}
    if options.like is not None:
        sentences = [_exemplar_words(text, generator.traits.cased, options.tokenized) for text in spellings]
        parse_of = dict(zip(spellings, parser.parse(sentences), strict=True))

    shapes: dict[str, Shape | InputError] = {}
    for spelling in spellings:
        try:
            if options.like is None:
                shapes[spelling] = _named_or_written(spelling, options, generator)
            else:
                shapes[spelling] = Shape(_checked(parse_of[spelling], options, generator))
        except InputError as error:
            shapes[spelling] = error
    return shapes


def _named_or_written(spelling: str, options: Options, generator: Generator) -> Shape:
    name = read_name(spelling)
    asks_for_a_search = options.select is not None or options.height is not None or options.loose
    if name not in REWRITES:
        return Shape(_checked(read_template(spelling), options, generator), None if asks_for_a_search else name)
    if asks_for_a_search:
        raise InputError(f"{name!r} is a rewrite by rule. Leave out the options height, select and loose.")
    return Shape(name=name)


def _checked(tree: Tree | None, options: Options, generator: Generator) -> Tree:
    if tree is None:
        raise InputError(f"the exemplar has no parse. Give a sentence of 1 to {MAX_WORDS} words.")
    template = tree.pruned(options.height or tree.height)
    if not generator.abilities.reads_exemplars:
        template = template.without_words()
    generator.check_template(template)
    return template


def _exemplar_words(text: str, cased: bool, tokenized: bool) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        return []
    words = tokenize(text, tokenized)
    # Case changes the trees, and an uncased model knows only those of lower-cased text.
    return list(words) if cased else [word.lower() for word in words]
