"""The stage in which candidates get their scores and warnings."""

import dataclasses
from collections.abc import Sequence

from sgcp_jax.contracts import NO_TEMPLATE, Abilities, Attempt, Judge, Parser, Verdict
from sgcp_jax.paraphraser.job import Candidate, Job
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.source import parses_of
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.variety import are_distinct

# Chosen on validation sentences, where about two in five passed outputs with lower scores were not good.
_SURE_SCORE = 0.8
_SURE_SCORE_BY_RULE = 0.7
# Nobody reads the rows that are added to a table, so they need more. docs/augmenting-results.md has the figures.
_SURE_SCORE_OF_VARIED = 0.91
_SURE_SCORE_OF_VARIED_IF_BUILT_IN = 0.85
_NOT_SURE = "the judge is not sure enough that the output is right."
_SHOWN_HEIGHT = 3  # Of the template that is reported for an output which was written without one.
_NAMED_HEIGHT = 2  # Likewise, where the user gave a name.


@dataclasses.dataclass(frozen=True)
class Judging:
    """Judges the candidates of a generator with these abilities, under one call's options."""

    parser: Parser
    judge: Judge
    abilities: Abilities
    options: Options

    @property
    def is_choosy(self) -> bool:
        """Whether, for an open shape, even an output that the judge would pass may be left out."""
        return self.judge.is_calibrated and not self.options.loose and self.options.min_score is None

    @property
    def stops_early(self) -> bool:
        """Whether it takes the first candidates that pass, where it would otherwise find the best of all."""
        options = self.options
        return options.varied and self.judge.is_calibrated and not (options.gives_shape or options.loose)

    def run(self, jobs: Sequence[Job]) -> None:
        """Moves each job's candidates to those that are judged, or drops them unjudged if they are not needed."""
        if self.stops_early:
            for job in jobs:
                job.candidates = _most_promising_first(job)
            while turn := [(job, candidate) for job in jobs for candidate in self._take_next(job)]:
                self._judge(turn)
        else:
            self._judge([(job, candidate) for job in jobs for candidate in job.candidates])
        for job in jobs:
            job.candidates = []

    def wants_more(self, job: Job) -> bool:
        """Tells whether it is worth trying further templates."""
        if self.stops_early:
            return len(self._passed(job)) < self.options.n
        return not any(item.verdict.score >= _SURE_SCORE and not item.verdict.warnings for item in job.judged)

    def _passed(self, job: Job) -> list[Candidate]:
        least_score = self.options.min_score or 0
        return [item for item in job.judged if not item.verdict.warnings and item.verdict.score >= least_score]

    def _take_next(self, job: Job) -> list[Candidate]:
        """Takes as many candidates as the job lacks, each distinct from the others and from those that passed."""
        passed = self._passed(job)
        taken: list[Candidate] = []
        waiting = []
        for candidate in job.candidates:
            words = candidate.draft.words
            chosen = passed + taken
            if len(chosen) < self.options.n and all(are_distinct(other.draft.words, words) for other in chosen):
                taken.append(candidate)
            else:
                waiting.append(candidate)
        job.candidates = waiting
        return taken

    def _judge(self, outputs: list[tuple[Job, Candidate]]) -> None:
        parses = parses_of([(job.source, candidate.draft.words) for job, candidate in outputs], self.parser)
        attempts = [self._attempt(*output, parse) for output, parse in zip(outputs, parses, strict=True)]
        for (job, candidate), verdict in zip(outputs, self.judge.verdicts(attempts), strict=True):
            warnings = [*verdict.warnings, *self._further_warnings(job, candidate)]
            if not warnings and job.is_open and verdict.score < self._least_score(candidate):
                warnings.append(_NOT_SURE)
            candidate.verdict = Verdict(verdict.score, tuple(map(job.plain.explained, warnings)))
            job.judged.append(candidate)

    def _attempt(self, job: Job, candidate: Candidate, parse: Tree) -> Attempt:
        candidate.parse = parse
        if candidate.choice.template == NO_TEMPLATE:
            candidate.take_shape_of_parse(self.options.height or (_SHOWN_HEIGHT if job.is_open else _NAMED_HEIGHT))
        return Attempt(
            source=job.plain.text,
            output=candidate.text,
            source_parse=job.parse,
            output_parse=parse,
            template=candidate.choice.template,
            draft=candidate.draft,
            lost_phrases=job.source.lost_from(candidate.text),
            template_chance=candidate.choice.chance,
            is_shape_given=job.shape.template is not None,
            is_tokenized=self.options.tokenized,
            is_by_rule=candidate.is_by_rule,
            is_by_name=candidate.is_by_rule and not job.is_open,
        )

    def _further_warnings(self, job: Job, candidate: Candidate) -> list[str]:
        """Returns what is wrong with a candidate that no judge can know of."""
        warnings = []
        if miscased := job.miscased_phrases(candidate):
            warnings.append(f"the kept phrase {miscased[0][:40]!r} has the wrong case for its new place.")
        # A built-in model does not know better than the rules where a clause or a phrase can move.
        if job.objection and self.abilities.is_built_in:
            warnings.append(job.objection)
        return warnings

    def _least_score(self, candidate: Candidate) -> float:
        """Returns what an output that is offered unasked needs beyond a bare pass."""
        if not self.is_choosy:
            return 0
        if not self.abilities.is_built_in:
            return _SURE_SCORE_OF_VARIED if self.options.varied else 0
        if candidate.is_by_rule:
            return _SURE_SCORE_BY_RULE
        return _SURE_SCORE_OF_VARIED_IF_BUILT_IN if self.options.varied else _SURE_SCORE


def _most_promising_first(job: Job) -> list[Candidate]:
    """Returns the job's new candidates without repeats. Of equal ones a rule's is kept, as a judge trusts it more."""
    by_text: dict[str, Candidate] = {}
    for candidate in sorted(job.candidates, key=lambda item: (item.is_by_rule, item.draft.likelihood)):
        by_text[candidate.text] = candidate
    for candidate in job.judged:
        by_text.pop(candidate.text, None)
    return sorted(by_text.values(), key=lambda item: (job.change_in(item), item.draft.likelihood), reverse=True)
