"""The `Paraphraser`."""

import functools
import itertools
import os
from collections.abc import Iterable
from typing import Any, Self

from sgcp_jax.contracts import Generator
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import shapes
from sgcp_jax.paraphraser.options import Options, listing_options
from sgcp_jax.paraphraser.origin import Loaded, Origin, Places
from sgcp_jax.paraphraser.pipeline import Pipeline
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.paraphraser.texts import cut
from sgcp_jax.parsers import open_amr_parser, open_expander, open_parser
from sgcp_jax.runtime import forks
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

_SENTENCES_AT_ONCE = 4096
_PARTS = ("_generator", "_parser", "_rewriter", "_judge", "_loaded")  # The attributes that a pickle leaves out.
_MOST_KEPT_BY_A_WORKER = 4


class Paraphraser:
    """Says a sentence in another syntactic shape. Get one from `Paraphraser.load`.

    It can be pickled for a worker, which loads it again from the same names and folders. See docs/scaling.md.
    """

    def __init__(
        self, generator: Generator, parser: str = registry.DEFAULT_PARSER, judge: str | os.PathLike[str] | None = None
    ) -> None:
        self._generator = generator
        self._parser = open_parser(parser)
        self._rewriter = registry.open_rewriter(self._parser)
        self._judge = registry.open_judge(judge or generator.abilities.judge or registry.DEFAULT_JUDGE)
        self._loaded: Loaded | None = None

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
        export = registry.read(registry.DEFAULT_GENERATOR if model is None else model)
        graph_parser = open_amr_parser(amr_parser)
        expander = open_expander(parse_generator)
        generator = registry.load(export, "generator", graph_parser=graph_parser, expander=expander)
        paraphraser = cls(generator, parser, judge)
        places = Places.of(export.location, parser, amr_parser, parse_generator, judge)
        paraphraser._loaded = Loaded(places, export, paraphraser._parser, graph_parser, expander, paraphraser._judge)
        return paraphraser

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
        forks.check_not_forked()  # Further in, the error could pass for the fault of one row.
        checked = Options(**options)
        if checked.loose and not self._generator.abilities.has_loose_mode:
            raise InputError("this model has no loose mode. Leave the option out, or use the model sgcp or sgcp-bart.")
        texts = strings("texts", texts)
        given_shapes = shapes.given_shapes(checked, len(texts), self._generator, self._parser)
        cut_texts = cut(texts, given_shapes, checked)
        pipeline = Pipeline(self._generator, self._rewriter, self._parser, self._judge, checked)
        jobs = itertools.chain.from_iterable(text.jobs() for text in cut_texts)
        sentence_results = itertools.chain.from_iterable(map(pipeline.run, chunks(jobs, _SENTENCES_AT_ONCE)))
        return [text.result(sentence_results, checked, self._judge.is_calibrated) for text in cut_texts]

    def close(self) -> None:
        """Stops CoreNLP, if that is the parser. A later call starts it again, and a `with` block calls this for you.

        >>> with Paraphraser.load() as model:
        ...     results = model.paraphrase_batch([])
        """
        if "_parser" in vars(self):  # One that was unpickled may never have been loaded.
            self._parser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name not in _PARTS}
        return kept | {"_origin": self._origin}

    def __getattr__(self, name: str) -> Any:
        """Loads the parts of an unpickled one at their first use. An error while unpickling would hang a pool."""
        if name not in _PARTS or "_origin" not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        reloaded = _load_again(self._origin)
        for part in _PARTS:
            setattr(self, part, getattr(reloaded, part))
        return getattr(self, name)

    def __copy__(self) -> Self:
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    def __deepcopy__(self, _memo: object) -> Self:
        return self.__copy__()  # Nothing changes the parts, so they can be shared.

    @functools.cached_property
    def _origin(self) -> Origin:
        if self._loaded is None:
            raise InputError("this Paraphraser was made in memory, and cannot be pickled. Use Paraphraser.load.")
        return self._loaded.origin()


@functools.lru_cache(maxsize=_MOST_KEPT_BY_A_WORKER)  # A worker may be sent the same pickle with every batch.
def _load_again(origin: Origin) -> Paraphraser:
    forks.check_not_forked()
    try:
        reloaded = Paraphraser.load(**origin.places._asdict())
        origin.check_same(reloaded._origin)
    except InputError as error:
        raise InputError(
            f"cannot load a pickled Paraphraser: {error} Each worker needs the same release of sgcp-jax, and each "
            "folder under the same path."
        ) from None
    return reloaded


def fingerprint(model: Paraphraser) -> str:
    """Returns a text that differs between paraphrasers that may write different things."""
    identity = f"{model._generator.identity} {model._parser.identity}"
    # Work that was begun when there was only one judge must still be recognised.
    return f"{identity} {model._judge.identity}" if model._judge.is_calibrated else identity


def has_calibrated_judge(model: Paraphraser) -> bool:
    """Tells whether a paraphraser's scores are probabilities."""
    return model._judge.is_calibrated
