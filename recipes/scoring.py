"""Has the judge `large` score pairs, and keeps the scores, so that a run that was stopped goes on where it was."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from sgcp_jax import check
from sgcp_jax.models import registry
from sgcp_jax.text.files import TextFile, chunks

TextPair = tuple[str, str]

_PAIRS_AT_ONCE = 1000


def scores(pairs: Sequence[TextPair], runs: Path, name: str) -> dict[TextPair, float]:
    """Returns the score of each pair. The file is RUNS/judged/NAME.DIGEST.jsonl, with the digest of the judge."""
    digest = hashlib.sha256(registry.open_judge(registry.BEST_JUDGE).identity.encode()).hexdigest()[:8]
    progress_file = runs / f"judged/{name}.{digest}.jsonl"
    progress_file.parent.mkdir(parents=True, exist_ok=True)
    progress_file.touch()
    known = {(first, second): score for first, second, score in map(json.loads, TextFile(progress_file))}
    missing = [pair for pair in dict.fromkeys(pairs) if pair not in known]
    for chunk in chunks(tqdm(missing, name, disable=None), _PAIRS_AT_ONCE):
        verdicts = check([first for first, _ in chunk], [second for _, second in chunk], judge=registry.BEST_JUDGE)
        new_scores = {pair: verdict.score for pair, verdict in zip(chunk, verdicts, strict=True)}
        with progress_file.open("a", encoding="utf-8") as file:
            file.write("".join(json.dumps([*pair, score]) + "\n" for pair, score in new_scores.items()))
        known |= new_scores
    return {pair: known[pair] for pair in pairs}
