"""The options of a call that hold for all its rows."""

import dataclasses
import numbers
from typing import Literal, get_args

from sgcp_jax.errors import InputError
from sgcp_jax.text.arguments import check_count

Selection = Literal["full", "rouge", "exact"]

MOST_BEAMS = 256


@dataclasses.dataclass(frozen=True)
class Settings:
    height: int | None = None
    select: Selection | None = None
    n: int = 1
    beam: int | None = None
    tokenized: bool = False
    min_score: float = 0.0
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.select not in (None, *get_args(Selection)):
            raise InputError(f"select is {self.select!r}. It must be 'full', 'rouge' or 'exact'.")
        check_count("n", self.n, MOST_BEAMS)
        for name, value, most in [("height", self.height, None), ("beam", self.beam, MOST_BEAMS)]:
            if value is not None:
                check_count(name, value, most)
        if not isinstance(self.min_score, numbers.Real) or not 0 <= self.min_score <= 1:
            raise InputError(f"the least score is {self.min_score!r}. It must be from 0 to 1.")
        if self.seed is not None:
            if not isinstance(self.seed, numbers.Integral):
                raise InputError(f"seed is {self.seed!r}. It must be a whole number.")
            object.__setattr__(self, "seed", int(self.seed))
