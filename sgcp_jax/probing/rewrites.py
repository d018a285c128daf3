"""Rewrites the texts, a few at a time, and keeps the work in the cache, since it is the same for every predictor."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.api import fingerprint, has_calibrated_judge
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.probing.trust import is_trusted
from sgcp_jax.runtime.cache import key_digest, remembered
from sgcp_jax.runtime.folders import checksum
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import is_copy

_TEXTS_AT_ONCE = 128  # The most work that a kill can lose.
_PACKAGE = Path(__file__).parents[1]
_REWRITING_CODE = ("paraphraser", "parsers", "models", "nn", "text", "syntax")


class Rewrite(NamedTuple):
    """A paraphrase that has no warning."""

    text: str
    score: float
    template: str


def passed_rewrites(model: Paraphraser, texts: Sequence[str], options: Options) -> dict[str, list[Rewrite]]:
    """Returns the rewrites of each text that pass the judge."""
    rewrites = {}
    with progress_bar(total=len(texts), desc="rewriting", unit=" texts") as bar:
        for chunk in chunks(texts, _TEXTS_AT_ONCE):
            key = (Rewrite._fields, _code_digest(), fingerprint(model), options, chunk)
            stored = remembered("probe-rewrites", key, functools.partial(_rewritten, model, chunk, options))
            for text, its_rewrites in zip(chunk, json.loads(stored), strict=True):
                rewrites[text] = [Rewrite(*fields) for fields in its_rewrites]
            bar.update(len(chunk))
    return rewrites


def trusted_rewrites(model: Paraphraser, texts: Sequence[str], options: Options) -> dict[str, list[Rewrite]]:
    """Returns the rewrites of each text that are sure enough to blame a flip on the predictor.

    With a least score of the user's, or a judge whose scores are no probabilities, those are all that pass.
    """
    rewrites = passed_rewrites(model, texts, options)
    if options.min_score is not None or not has_calibrated_judge(model):
        return rewrites
    return {text: [item for item in rewrites[text] if is_trusted(text, item.text, item.score)] for text in texts}


def _rewritten(model: Paraphraser, texts: list[str], options: Options) -> bytes:
    """Returns the JSON of each text's rewrites."""
    rewrites = []
    for result in model.paraphrase_batch(texts, **dataclasses.asdict(options)):
        passed = [item for item in result if not item.warnings and not is_copy(result.source, item.text)]
        rewrites.append([Rewrite(item.text, item.score, item.template) for item in passed])
    return json.dumps(rewrites).encode()


@functools.cache
def _code_digest() -> str:
    """Returns a text that changes with the code that rewrites, as the version does not between two releases."""
    files = [file for folder in _REWRITING_CODE for file in sorted((_PACKAGE / folder).rglob("*.py"))]
    return key_digest([checksum(file) for file in files])
