"""Stand-ins for phrases that a model must copy whole. Each is one private-use character, and one unknown piece."""

_FIRST_CODE_POINT = 0xF0000
_COUNT = 0xFFFE


def placeholder(number: int) -> str:
    """Returns the placeholder that has this number, counting from 0."""
    return chr(_FIRST_CODE_POINT + number)


def is_placeholder(word: str) -> bool:
    """Returns whether the word is a placeholder.

    >>> is_placeholder(placeholder(3)), is_placeholder("3")
    (True, False)
    """
    return len(word) == 1 and 0 <= ord(word) - _FIRST_CODE_POINT < _COUNT
