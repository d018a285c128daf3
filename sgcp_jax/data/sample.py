"""Draws from a stream of texts, in memory that depends only on how many are drawn."""

import hashlib
import heapq
from collections.abc import Iterable


def sample(texts: Iterable[str], size: int, seed: int) -> dict[str, int]:
    """The `size` distinct texts whose hashes are least, in order of arrival, each with its hash.

    Which they are depends on neither the order of the texts nor their repeats.
    """
    chosen: dict[str, int] = {}
    heap: list[tuple[int, str]] = []  # Negated hashes, so that the next text to be dropped is on top.
    for text in texts:
        if text in chosen:
            continue
        rank = int.from_bytes(hashlib.sha256(f"{seed}\t{text}".encode()).digest()[:16])
        if len(heap) < size:
            heapq.heappush(heap, (-rank, text))
            chosen[text] = rank
        elif heap and -rank > heap[0][0]:
            del chosen[heapq.heapreplace(heap, (-rank, text))[1]]
            chosen[text] = rank
    return chosen
