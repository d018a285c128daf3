"""SGCP's training examples: a source, and a target whose own parse, cut at a random height, is the template."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Int

from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.sgcp.arrays import Encoder, Example, Nodes, Pieces
from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.syntax.brackets import read_tree


class Examples:
    def __init__(
        self,
        pairs: Iterable[Pair],
        encoder: Encoder,
        *,
        both_directions: bool,
        max_length: int,
        least_height: int,
        fixed_steps: bool,  # Pad every target to the limit, for a loss that counts the padding.
        seed: int,
    ) -> None:
        self._encoder, self._least_height, self._seed = encoder, least_height, seed

        @functools.cache
        def encode(parse: str) -> tuple[Pieces, Nodes]:
            tree = read_tree(parse)
            return encoder.pieces(tree.tokens()), encoder.nodes(tree)

        self._examples: list[tuple[Pieces, Pieces, Nodes]] = []
        self.too_long = 0
        for pair in pairs:
            (source, source_tree), (target, target_tree) = (
                encode(pair.source.parse),
                encode(pair.target.parse),
            )
            if max(len(source.ids), len(target.ids)) > max_length:
                self.too_long += 1
                continue
            self._examples.append((source, target, target_tree))
            if both_directions:
                self._examples.append((target, source, source_tree))

        sizes = [
            (
                len(source.ids),
                1 + (max_length if fixed_steps else len(target.ids)),
                1 + tree.height,
                tree.width,
            )
            for source, target, tree in self._examples
        ]
        self.sizes = np.array(sizes, np.int32).reshape(-1, 4)  # Source, steps, depth and width.
        self._tree_heights = self.sizes[:, 2] - 1
        self.heights = functools.lru_cache(maxsize=2)(self._draw_heights)

    def __len__(self) -> int:
        return len(self._examples)

    @property
    def greatest_height(self) -> int:
        return int(self._tree_heights.max())

    def build(self, numbers: Int[np.ndarray, " batch"], shape: tuple[int, ...], epoch: int) -> tuple[Inputs, Targets]:
        source_size, steps, depth, width = shape
        chosen = [self._examples[number] for number in numbers]
        heights = self.heights(epoch)[numbers].tolist()
        examples = [Example(source, tree, h) for (source, _, tree), h in zip(chosen, heights, strict=True)]
        inputs = self._encoder.inputs(examples, source=source_size, depth=depth, width=width, leaves=steps)
        return inputs, self._encoder.targets(examples, [target for _, target, _ in chosen], steps)

    def _draw_heights(self, epoch: int) -> Int[np.ndarray, " example"]:
        """Uniform from the least height to the tree's own (section 4.4)."""
        least = np.minimum(self._least_height, self._tree_heights)
        return np.random.default_rng([self._seed, epoch, 1]).integers(least, self._tree_heights, endpoint=True)


def bucket_sizes(steps: Sequence[int]) -> list[tuple[int, int, int, int]]:
    """For each number of decoder steps, sizes of the other axes that hold most English examples of that length."""
    return [(n + 2 + n // 8, n, 5 + n // 2, 2 + n // 3) for n in sorted(steps)]
