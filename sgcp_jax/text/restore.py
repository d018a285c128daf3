"""Joins a model's lower-cased tokens into a sentence that is written as its source was."""

from collections.abc import Sequence

from sgcp_jax.text.tokens import locate_tokens

_CLITICS = frozenset(["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"])
_NO_SPACE_BEFORE = _CLITICS | {*".,;:?!%)]}", "...", "''"}
_NO_SPACE_AFTER = frozenset([*"([{$`", "``"])
_DOUBLE_QUOTES = {"``": '"', "''": '"'}
# Words whose capital at the start of a sentence is hardly ever that of a name. Any other first word keeps it.
_OPENERS = frozenset(
    """a about after all although an and any are as at be because before but by ca can could did do does
    during each every for from had has have he her here his how if in is it its many most my no not of on once
    one our please she should since so some that the their there these they this those though to until was we
    were what when where whether which while who whom whose why will with wo would you your
    add am cancel check describe explain find get give help let list make may might must name open play remind send
    set shall show suggest take tell turn write""".split()  # noqa: SIM905
)
_ALSO_NAMES = frozenset(["will", "may"])


def detokenize(words: Sequence[str], source: str) -> list[str]:
    """Each lower-cased word as it is to be written, with any space before it.

    Words taken from `source` get back their case, quotation marks and spacing.
    """
    tokens = locate_tokens(source)
    keys = [token.word.lower() for token in tokens]
    spellings = [source[token.start : token.end] for token in tokens]
    gaps = {(keys[i], keys[i + 1]): tokens[i].end < tokens[i + 1].start for i in range(len(tokens) - 1)}
    first = next((i for i, key in enumerate(keys) if key[0].isalnum()), None)
    capitalised = first is not None and spellings[first][0].isupper()
    if first is not None and spellings[first].istitle() and keys[first] in _OPENERS:
        # "Will Smith" is a name, and "Is Paris" is not.
        is_name = keys[first] in _ALSO_NAMES and "".join(spellings[first + 1 : first + 2]).istitle()
        spellings[first] = spellings[first] if is_name else keys[first]
    # Later occurrences win, since the first word's capital says least about it.
    known = {**_DOUBLE_QUOTES, "i": "I" if source != source.lower() else "i"}
    known |= zip(keys, spellings, strict=True)
    # A word that the source spells in two ways, like "US" and "us", is told by the word before it.
    after = dict(zip(zip([None, *keys], keys, strict=False), spellings, strict=True))

    written = []
    for previous, word in zip([None, *words], words, strict=False):
        spelling = after.get((previous, word), known.get(word, word))
        if capitalised and word[0].isalnum():
            spelling = spelling[0].upper() + spelling[1:] if spelling.islower() else spelling
            capitalised = False
        is_spaced = word not in _NO_SPACE_BEFORE and previous not in _NO_SPACE_AFTER
        written.append(spelling if previous is None else " " * gaps.get((previous, word), is_spaced) + spelling)
    return [word.upper() for word in written] if source.isupper() and len(tokens) > 2 else written
