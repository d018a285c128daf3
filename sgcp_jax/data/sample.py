"""Draws from a stream of texts, in memory that depends only on how many are drawn."""

import hashlib
import heapq
from collections.abc import Iterable

_HASH_BYTES = 16


def sample(texts: Iterable[str], size: int, seed: int) -> dict[str, int]:
    """Returns the `size` distinct texts whose hashes are least, in order of arrival, each with its hash.

    Which they are depends on neither the order of the texts nor their repeats.

    >>> sample("abcdef", 2, seed=0).keys() == sample("ffeeddccbbaa", 2, seed=0).keys()
    True
    """
    chosen: dict[str, int] = {}
    heap: list[tuple[int, str]] = []  # Negated hashes, so that the next text to be dropped is on top.
    for text in texts:
        if text in chosen:
            continue
        rank = _hash(text, seed)
        heapq.heappush(heap, (-rank, text))
        chosen[text] = rank
        if len(heap) > size:
            _, dropped_text = heapq.heappop(heap)
            del chosen[dropped_text]
    return chosen


def _hash(text: str, seed: int) -> int:
    digest = hashlib.sha256(f"{seed}\t{text}".encode()).digest()
    return int.from_bytes(digest[:_HASH_BYTES])
