"""Tells which of an attack's paraphrases are fair, since a changed prediction may answer a changed meaning."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from sgcp_jax.evaluation.checking import PAIRS_AT_ONCE, Checker
from sgcp_jax.models import registry
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.files import chunks

Attack = tuple[str, str]  # A row's text, and a paraphrase of it.


class Referee:
    """A judge whose verdicts are kept in a study's folder, since many classifiers fall to the same paraphrases."""

    def __init__(self, judge_name: str, folder: Path) -> None:
        judge = registry.open_judge(judge_name)
        self._checker = Checker(judge, open_parser())
        self._folder = folder / f"verdicts-{_digest(judge.identity)}"

    def passed(self, attacks: Iterable[Attack]) -> set[Attack]:
        """Returns those of the attacks for which the judge has no warning."""
        distinct = list(dict.fromkeys(attacks))
        passes = self._kept_verdicts()
        unjudged = [attack for attack in distinct if attack not in passes]
        for chunk in chunks(progress_bar(unjudged, "judging", unit=" attacks", leave=False), PAIRS_AT_ONCE):
            verdicts = self._checker.verdicts(chunk)
            new = {attack: not verdict.warnings for attack, verdict in zip(chunk, verdicts, strict=True)}
            self._keep(new)
            passes |= new
        return {attack for attack in distinct if passes[attack]}

    def _kept_verdicts(self) -> dict[Attack, bool]:
        rows = (row for path in self._folder.glob("*.json") for row in json.loads(path.read_bytes()))
        return {(text, paraphrase): is_passed for text, paraphrase, is_passed in rows}

    def _keep(self, passes: dict[Attack, bool]) -> None:
        content = json.dumps([[*attack, is_passed] for attack, is_passed in passes.items()])
        self._folder.mkdir(exist_ok=True)
        unfinished = self._folder / "unfinished"
        unfinished.write_text(content, encoding="utf-8")
        unfinished.replace(self._folder / f"{_digest(content)}.json")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
