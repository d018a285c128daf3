"""Joins Treebank tokens into ordinary text, which is what a pretrained model has learnt to read."""

from collections.abc import Sequence

CLITICS = frozenset(["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"])

_NO_SPACE_BEFORE = CLITICS | {*".,;:?!%)]}'", "...", "''"}
_NO_SPACE_AFTER = frozenset([*"([{$`", "``"])
_SPELLINGS = {"``": '"', "''": '"', "`": "'", "i": "I"}


def are_spaced(previous: str, word: str) -> bool:
    """Returns whether a space usually parts two tokens."""
    return word not in _NO_SPACE_BEFORE and previous not in _NO_SPACE_AFTER


def spelt(words: Sequence[str]) -> list[str]:
    """Returns each token as it stands in running text, with any space before it. The first has a space too.

    A negative contraction is cut where a subword tokenizer cuts it.

    >>> spelt("i ca n't say `` no '' .".split())
    [' I', ' can', "'t", ' say', ' "', 'no', '"', '.']
    """
    spellings: list[str] = []
    previous = ""
    for word in words:
        spelling = _SPELLINGS.get(word, word)
        if word == "n't" and spellings:
            spellings[-1] += "n"
            spelling = "'t"
        spellings.append(f" {spelling}" if are_spaced(previous, word) else spelling)
        previous = word
    return spellings


def detokenize(words: Sequence[str]) -> str:
    """Returns the tokens as a sentence.

    >>> detokenize("Why wo n't it ( ever ) run ?".split())
    "Why won't it (ever) run?"
    """
    return "".join(spelt(words)).strip()
