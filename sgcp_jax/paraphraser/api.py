"""The `Paraphraser`."""

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from sgcp_jax.contracts import Generator
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import paragraphs, shapes
from sgcp_jax.paraphraser.job import Job, Shape
from sgcp_jax.paraphraser.options import Options, listing_options
from sgcp_jax.paraphraser.pipeline import Pipeline
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.parsers import open_amr_parser, open_expander, open_parser
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.files import chunks
from sgcp_jax.text.sentences import split_sentences
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

_SENTENCES_AT_ONCE = 4096


class _Text(NamedTuple):
    """One of a call's texts, cut into the sentences that are rewritten one by one."""

    whole: str
    sentences: list[str]  # Empty if the text is over the limit.
    gaps: list[str]  # The white space between them.
    shape: Shape | InputError
    keep: list[str]

    def jobs(self) -> Iterator[Job]:
        for sentence in self.sentences:
            if isinstance(self.shape, InputError):
                yield Job(sentence, Shape(), self.keep, shape_error=str(self.shape))
            else:
                yield Job(sentence, self.shape, self.keep)


class Paraphraser:
    """Says a sentence in another syntactic shape. Get one from `Paraphraser.load`."""

    def __init__(
        self, generator: Generator, parser: str = registry.DEFAULT_PARSER, judge: str | os.PathLike[str] | None = None
    ) -> None:
        self._generator = generator
        self._parser = open_parser(parser)
        self._rewriter = registry.open_rewriter(self._parser)
        self._judge = registry.open_judge(judge or generator.abilities.judge or registry.DEFAULT_JUDGE)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        parser: str = registry.DEFAULT_PARSER,
        amr_parser: str | os.PathLike[str] = registry.DEFAULT_GRAPH_PARSER,
        parse_generator: str | os.PathLike[str] = registry.DEFAULT_EXPANDER,
        judge: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Opens a shipped model by its name, a folder from `sgcp export`, or a Hugging Face repository of one.

        Args:
            model: "sgcp" (the default), "amrpg" and "sgcp-bart" are shipped. The last downloads its backbones.
            parser: for exemplars, sources and outputs: "chart", "corenlp" or the folder of an exported parser.
            amr_parser: for a model that reads graphs: "amr", the folder of an exported AMR parser, or one of amrlib's.
            parse_generator: for a model that needs whole parses: the shipped one, or the folder of an exported one.
            judge: "large" (the default for sgcp-bart), "small" (for the others), "rules", or an exported one's folder.

        >>> model = Paraphraser.load("sgcp")
        """
        if judge is not None:
            registry.check_judge_name(judge)
        generator = registry.load(
            registry.DEFAULT_GENERATOR if model is None else model,
            "generator",
            graph_parser=open_amr_parser(amr_parser),
            expander=open_expander(parse_generator),
        )
        return cls(generator, parser, judge)

    @listing_options
    def paraphrase(self, text: str, **options: Any) -> Result:
        """Says `text` in the shape of the sentence `like` or of `template`, a tree or a name such as "passive".

        With neither, it chooses shapes itself. It takes a paragraph sentence by sentence.

        >>> model = Paraphraser.load()
        >>> [best] = model.paraphrase("We left because it was late.", template="clause-first")
        >>> best.text, best.warnings
        ('Because it was late, we left.', ())
        """
        if not isinstance(text, str):
            raise InputError(f"`text` is of type {type(text).__name__}. Give a string, or call paraphrase_batch.")
        if len(text) > MAX_LINE:
            raise InputError(LINE_TOO_LONG)
        [result] = self.paraphrase_batch([text], **options)
        return result

    @listing_options
    def paraphrase_batch(self, texts: Iterable[str], **options: Any) -> list[Result]:
        """Returns one result for each text, as `paraphrase` would, and much sooner.

        `like` or `template` is one for all, or one for each; `keep` is phrases for all, or a list of them for each.
        A bad text, exemplar or template among several gives an empty result for its own row, and no exception.

        >>> model = Paraphraser.load()
        >>> results = model.paraphrase_batch(["We left because it was late.", "Thanks"], template="clause-first")
        >>> [[paraphrase.text for paraphrase in result] for result in results]
        [['Because it was late, we left.'], []]
        """
        checked = Options(**options)
        if checked.loose and not self._generator.abilities.has_loose_mode:
            raise InputError("this model has no loose mode. Leave the option out, or use the model sgcp or sgcp-bart.")
        split_texts = self._split(strings("texts", texts), checked)
        pipeline = Pipeline(self._generator, self._rewriter, self._parser, self._judge, checked)
        jobs = itertools.chain.from_iterable(text.jobs() for text in split_texts)
        sentence_results = itertools.chain.from_iterable(map(pipeline.run, chunks(jobs, _SENTENCES_AT_ONCE)))

        results = []
        for text in split_texts:
            if text.sentences:
                parts = list(itertools.islice(sentence_results, len(text.sentences)))
                results.append(paragraphs.joined(text.whole, parts, text.gaps, checked, self._judge.is_calibrated))
            else:
                results.append(Result(text.whole, warnings=(LINE_TOO_LONG,)))
        return results

    def close(self) -> None:
        """Stops CoreNLP, if that is the parser. A later call starts it again, and a `with` block calls this for you.

        >>> with Paraphraser.load() as model:
        ...     results = model.paraphrase_batch([])
        """
        self._parser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _split(self, texts: list[str], options: Options) -> list[_Text]:
        given_shapes = shapes.given_shapes(options, len(texts), self._generator, self._parser)
        kept_phrases = _kept_phrases(options.keep, len(texts))
        split_texts = []
        for text, shape, keep in zip(texts, given_shapes, kept_phrases, strict=True):
            if len(text) > MAX_LINE:
                parts = []
            elif options.tokenized or _has_several_sentences(shape):
                parts = [text]
            else:
                parts = split_sentences(text)
            split_texts.append(_Text(text, sentences=parts[::2], gaps=parts[1::2], shape=shape, keep=keep))
        return split_texts


def fingerprint(model: Paraphraser) -> str:
    """Returns a text that differs between paraphrasers that may write different things."""
    identity = f"{model._generator.identity} {model._parser.identity}"
    # Work that was begun when there was only one judge must still be recognised.
    return f"{identity} {model._judge.identity}" if model._judge.is_calibrated else identity


def has_calibrated_judge(model: Paraphraser) -> bool:
    """Tells whether a paraphraser's scores are probabilities."""
    return model._judge.is_calibrated


def _has_several_sentences(shape: Shape | InputError) -> bool:
    """Tells whether a shape is that of a whole paragraph. A faulty one counts, so that it is reported once."""
    if isinstance(shape, InputError):
        return True
    return shape.template is not None and any(leaf.label == "." for leaf in shape.template.leaves()[:-2])


def _kept_phrases(keep: Any, count: int) -> list[list[str]]:
    """Returns the phrases to keep in each of `count` texts, given one phrase, a list of them, or a list for each."""
    if isinstance(keep, str):
        return [[keep]] * count
    if not isinstance(keep, Iterable):
        return [strings("keep", keep or [])] * count
    items = list(keep)
    is_list_for_each = items and all(isinstance(item, Iterable) and not isinstance(item, str) for item in items)
    if not is_list_for_each:
        return [strings("keep", items)] * count
    if len(items) != count:
        raise InputError(f"{count} texts but {len(items)} lists in `keep`. Give one list of phrases, or one for each.")
    return [strings(f"keep[{index}]", phrases) for index, phrases in enumerate(items)]
