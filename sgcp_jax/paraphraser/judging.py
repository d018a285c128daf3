"""The stage in which candidates get their scores and warnings."""

import dataclasses
from collections.abc import Sequence

from sgcp_jax.contracts import NO_TEMPLATE, Abilities, Attempt, Judge, Parser, Verdict
from sgcp_jax.paraphraser.job import Candidate, Job
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.source import parses_of
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.change import are_distinct

# Chosen on validation sentences, where about two in five passed outputs with lower scores were not good.
SURE_SCORE = 0.8
_SURE_SCORE_BY_RULE = 0.7
_SURE_SCORE_OF_VARIED = 0.9  # For the best tier, which can afford it. docs/augmenting-results.md has the reason.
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

    def run(self, jobs: Sequence[Job]) -> None:
        """Leaves each job with candidates that all have a parse and a verdict."""
        options = self.options
        if options.varied and self.judge.is_calibrated and not (options.gives_shape or options.loose):
            self._judge_until_enough_pass(jobs)
        else:
            self._judge([(job, candidate) for job in jobs for candidate in job.candidates])

    def _judge_until_enough_pass(self, jobs: Sequence[Job]) -> None:
        """Judges the likeliest first, and drops unjudged those that are not needed or are like one that passed."""
        queues = list(map(_most_promising_first, jobs))
        for job in jobs:
            job.candidates = []
        while turn := [(job, item) for job, queue in zip(jobs, queues, strict=True) for item in self._next(job, queue)]:
            self._judge(turn)
            for job, candidate in turn:
                job.candidates.append(candidate)

    def _next(self, job: Job, queue: list[Candidate]) -> list[Candidate]:
        """Takes from the queue as many distinct candidates as the job still lacks."""
        least_score = self.options.min_score or 0
        passed = [item for item in job.candidates if not item.verdict.warnings and item.verdict.score >= least_score]
        taken: list[Candidate] = []
        for candidate in list(queue):
            if len(passed) + len(taken) == self.options.n:
                break
            if all(are_distinct(other.draft.words, candidate.draft.words) for other in passed + taken):
                taken.append(candidate)
        queue[:] = [candidate for candidate in queue if not any(candidate is item for item in taken)]
        return taken

    def _judge(self, outputs: list[tuple[Job, Candidate]]) -> None:
        parses = parses_of([(job.source, candidate.draft.words) for job, candidate in outputs], self.parser)
        attempts = [self._attempt(*output, parse) for output, parse in zip(outputs, parses, strict=True)]
        for (job, candidate), verdict in zip(outputs, self.judge.verdicts(attempts), strict=True):
            warnings = [*verdict.warnings, *self._further_warnings(job, candidate)]
            if not warnings and job.is_open and verdict.score < self._least_score(candidate):
                warnings.append(_NOT_SURE)
            candidate.verdict = Verdict(verdict.score, tuple(map(job.plain.explained, warnings)))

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
        if self.abilities.is_built_in:
            return _SURE_SCORE_BY_RULE if candidate.is_by_rule else SURE_SCORE
        return _SURE_SCORE_OF_VARIED if self.options.varied else 0


def _most_promising_first(job: Job) -> list[Candidate]:
    return sorted(job.candidates, key=lambda item: (job.change_in(item), item.draft.likelihood), reverse=True)
