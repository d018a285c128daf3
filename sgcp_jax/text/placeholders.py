"""Stand-ins for phrases that a model must copy whole. Each is one private-use character, and one unknown piece."""

_FIRST, _COUNT = 0xF0000, 0xFFFE


def placeholder(number: int) -> str:
    return chr(_FIRST + number)


def is_placeholder(word: str) -> bool:
    return len(word) == 1 and 0 <= ord(word) - _FIRST < _COUNT
