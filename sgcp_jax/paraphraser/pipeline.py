"""Takes a batch of single sentences through every stage: protect, parse, choose templates, search, judge."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.contracts import Parser
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import ranking, shapes
from sgcp_jax.paraphraser.generator import DEFAULT_BEAM, Generator
from sgcp_jax.paraphraser.options import MOST_BEAMS, Settings
from sgcp_jax.paraphraser.results import Paraphrase, Result
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.tokens import MAX_CHARACTERS, gist

_PROPOSAL_BEAM, _EXACT_BEAM = 2, 16
_LEFT = "It is left as it is."


class Request(NamedTuple):
    sentence: str
    shape: Tree | InputError | None  # None asks for proposals.
    keep: Sequence[str]


class Rewriter:
    def __init__(self, generator: Generator, parser: Parser) -> None:
        self.generator, self.parser = generator, parser

    def rewrite(self, requests: Sequence[Request], settings: Settings, loosens: bool) -> list[Result]:
        """Either every request has a shape or none has. `loosens` is whether looser cuts of a shape are tried too."""
        read, traits = self._sources(requests, settings.tokenized, loosens), self.generator.traits
        sources = {index: source for index, source in enumerate(read) if isinstance(source, Source)}
        parses = self._parse([(source, source.words) for source in sources.values()])
        plain = (source.for_parser(source.words) for source in sources.values())
        readings = self.generator.read(list(zip(parses, plain, strict=True)))
        options: list[list[shapes.Option]] = []
        for index, parse, reading in zip(sources, parses, readings, strict=True):
            if isinstance(reading, InputError):
                read[index] = f"{reading} {_LEFT}"
                options.append([])
            elif isinstance(shape := requests[index].shape, Tree):
                options.append(shapes.cuts(shape, traits, settings, loosens))
            else:
                options.append(shapes.proposals(parse, traits, settings))
        proposes = any(request.shape is None for request in requests)
        reorders = proposes or traits.reranks or settings.select == "rouge"
        found = self._candidates(readings, options, settings, proposes)
        drafts = zip(sources.values(), found, strict=True)
        outputs = iter(self._parse([(source, item.draft.words) for source, own in drafts for item in own]))

        results = {}
        for (index, source), parse, own in zip(sources.items(), parses, found, strict=True):
            paraphrases = ranking.ranked(source, parse, list(zip(own, outputs, strict=False)), settings, reorders)
            results[index] = self._result(requests[index], paraphrases, settings)
        return [
            Result(request.sentence, (), (source,)) if isinstance(source, str) else results[index]
            for index, (request, source) in enumerate(zip(requests, read, strict=True))
        ]

    def _sources(self, requests: Sequence[Request], tokenized: bool, loosens: bool) -> list[Source | str]:
        """Each request's source, or why it cannot be rewritten."""
        read = [_source(request, tokenized) for request in requests]
        Source.settle_first_words([source for source in read if isinstance(source, Source)], self.parser)
        for index, (request, source) in enumerate(zip(requests, read, strict=True)):
            if isinstance(source, Source):
                template = request.shape if isinstance(request.shape, Tree) and not loosens else None
                source.protect(request.keep, self.generator.takes_placeholders(template))
                try:
                    self.generator.check_source(source.words)
                except InputError as error:
                    read[index] = f"{error} {_LEFT}"
                if source.word_count < 2:
                    read[index] = "there is nothing to rewrite in one name or kept phrase."
        return read

    def _candidates(
        self, readings: Sequence[Any], options: list[list[shapes.Option]], settings: Settings, proposes: bool
    ) -> list[list[ranking.Candidate]]:
        # With a joint gate several beams may spell one sentence, so there are more of them than paraphrases wanted.
        usual = max(DEFAULT_BEAM, min(2 * settings.n, MOST_BEAMS))
        most = None if self.generator.traits.reranks else 2 * settings.n - 1
        if proposes:
            usual, most = _PROPOSAL_BEAM, None
        elif settings.select == "rouge":
            usual, most = DEFAULT_BEAM, 1
        elif settings.select == "exact":
            usual, most = max(usual, _EXACT_BEAM), None
        pairs = [(reading, option.template) for reading, own in zip(readings, options, strict=True) for option in own]
        drafts = iter(self.generator.generate(pairs, int(settings.beam or usual), settings))
        return [ranking.candidates(own, list(itertools.islice(drafts, len(own))), most) for own in options]

    def _parse(self, sentences: list[tuple[Source, Sequence[str]]]) -> list[Tree]:
        """Of a source's words or an output's, with their placeholders in place."""
        asked = [tuple(source.for_parser(words)) for source, words in sentences]
        distinct = list(dict.fromkeys(asked))
        parses = dict(zip(distinct, self.parser.parse(distinct), strict=True))
        return [
            (parses[key] or Tree(ROOT, (Tree("X", (Tree("XX"),) * len(words)),))).with_words(words)
            for key, (_, words) in zip(asked, sentences, strict=True)
        ]

    def _result(self, request: Request, paraphrases: list[Paraphrase], settings: Settings) -> Result:
        warnings, least = [], self.generator.traits.least_height
        if isinstance(request.shape, Tree) and request.shape.height < least:
            warnings += [
                f"the template's height is {request.shape.height}, and the model was trained on {least} and above."
            ]
        new = [item for item in paraphrases if request.shape or gist(item.text) != gist(request.sentence)]
        good = [item for item in new if item.score >= settings.min_score]
        if not paraphrases:
            warnings += ["the model wrote no words for this template."]
        elif not new:
            warnings += ["every template tried gave back the source."]
        elif not good:
            warnings += [
                f"every candidate was rejected: the best scored {new[0].score:.2f}, below {settings.min_score}."
            ]
        return Result(request.sentence, tuple(good[: settings.n]), tuple(warnings))


def _source(request: Request, tokenized: bool) -> Source | str:
    if len(request.sentence) > MAX_CHARACTERS:
        return f"the sentence is over the limit of {MAX_CHARACTERS} characters. {_LEFT}"
    source = Source(request.sentence, tokenized)
    if source.word_count < 2:
        return "there is nothing to rewrite in fewer than two words."
    return str(request.shape) if isinstance(request.shape, InputError) else source
