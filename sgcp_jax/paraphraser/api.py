"""The `Paraphraser`."""

import functools
import itertools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from sgcp_jax.errors import InputError
from sgcp_jax.models.amrpg.inference import AmrpgGenerator
from sgcp_jax.models.parse_generator.inference import ParseGenerator
from sgcp_jax.models.sgcp.inference import SgcpGenerator
from sgcp_jax.models.sgcp.spec import Spec
from sgcp_jax.nn.seq2seq.spec import AMRPG, Seq2SeqSpec
from sgcp_jax.paraphraser import paragraphs, shapes
from sgcp_jax.paraphraser.generator import Generator
from sgcp_jax.paraphraser.options import Selection, Settings
from sgcp_jax.paraphraser.pipeline import Request, Rewriter
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.parsers import DEFAULT_PARSE_GENERATOR, DEFAULT_PARSER, open_parser
from sgcp_jax.parsers.amr import DEFAULT_AMR_PARSER, open_amr_parser
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.files import chunks
from sgcp_jax.text.sentences import split_sentences
from sgcp_jax.text.tokens import LINE_TOO_LONG, MAX_LINE

DEFAULT_MODEL = "sgcp"

_SENTENCES_AT_ONCE = 4096


class Paraphraser:
    """Says a sentence in another syntactic shape. Get one from `Paraphraser.load`."""

    def __init__(self, generator: Generator, parser: str = DEFAULT_PARSER) -> None:
        self._rewriter = Rewriter(generator, open_parser(parser))

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        parser: str = DEFAULT_PARSER,
        amr_parser: str | os.PathLike[str] = DEFAULT_AMR_PARSER,
        parse_generator: str | os.PathLike[str] = DEFAULT_PARSE_GENERATOR,
    ) -> Self:
        """Opens "sgcp" (the default) or "amrpg", a folder from `sgcp export`, or a Hugging Face repository of one.

        Args:
            parser: for exemplars, sources and outputs: "chart", "corenlp" or the folder of an exported parser.
            amr_parser: for an AMRPG model: "amr", the folder of an exported AMR parser, or one of amrlib's.
            parse_generator: for an AMRPG model: the shipped one, or the folder of an exported one.
        """
        location = DEFAULT_MODEL if model is None else model if isinstance(model, str) else Path(model)
        description, params = read_model(location)
        if description.kind != AMRPG:
            return cls(SgcpGenerator(Spec.described_by(description, location), params), parser)
        spec = Seq2SeqSpec.described_by(description, AMRPG, location)
        with description.of_kind(AMRPG, "", location):
            generator = AmrpgGenerator(spec, params, open_amr_parser(amr_parser), ParseGenerator(parse_generator))
        return cls(generator, parser)

    def paraphrase(
        self,
        text: str,
        *,
        like: str | None = None,
        template: str | None = None,
        height: int | None = None,
        select: Selection | None = None,
        n: int = 1,
        beam: int | None = None,
        keep: str | Iterable[str] = (),
        min_score: float = 0.0,
        seed: int | None = None,
        tokenized: bool = False,
    ) -> Result:
        """Says `text` in the shape of the sentence `like` or of `template`, a tree or its name.

        With neither, it chooses templates itself, and takes a paragraph sentence by sentence.

        Args:
            height: how many levels below ROOT to follow; all of them by default.
            select: "full" (SGCP-F) searches at that height. "rouge" (SGCP-R) searches at it and at up to four
                lower ones, and ranks the best of each by ROUGE-1 against `text`. "exact" keeps closest to a whole
                parse. The default is "full", except that the shipped models also try looser cuts of an exemplar
                if no height is given.
            n: the most paraphrases to return.
            beam: the width of the search; 1 is greedy.
            keep: phrases to copy whole, beside names, numbers and addresses.
            min_score: from 0 to 1. Paraphrases that score less are left out.
            seed: draws the templates to try by their chances. Without one, the likeliest are tried. An AMRPG
                model also samples its words then, unless `beam` is given.
            tokenized: `text` and `like` are already split on spaces, and the output stays so, in lower case.
        """
        if not isinstance(text, str):
            raise InputError(f"`text` is of type {type(text).__name__}. Give a string, or call paraphrase_batch.")
        if len(text) > MAX_LINE:
            raise InputError(LINE_TOO_LONG)
        settings = Settings(height, select, n, beam, tokenized, min_score, seed)
        return self._results([text], like, template, keep, settings)[0]

    def paraphrase_batch(
        self,
        texts: Iterable[str],
        *,
        like: str | Iterable[str] | None = None,
        template: str | Iterable[str] | None = None,
        height: int | None = None,
        select: Selection | None = None,
        n: int = 1,
        beam: int | None = None,
        keep: str | Iterable[str] | Iterable[Iterable[str]] = (),
        min_score: float = 0.0,
        seed: int | None = None,
        tokenized: bool = False,
    ) -> list[Result]:
        """One result for each text, as from `paraphrase`.

        `like` or `template` is one for all, or one for each; `keep` is phrases for all, or a list of them for each.
        A bad text, exemplar or template among several gives an empty result for its own row, and no exception.
        """
        settings = Settings(height, select, n, beam, tokenized, min_score, seed)
        return self._results(strings("texts", texts), like, template, keep, settings)

    def close(self) -> None:
        """Stops CoreNLP, if that is the parser. A later call starts it again."""
        self._rewriter.parser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _results(self, texts: list[str], like: Any, template: Any, keep: Any, settings: Settings) -> list[Result]:
        rewriter, traits = self._rewriter, self._rewriter.generator.traits
        proposes = like is None and template is None
        if proposes and settings.select not in (None, "full"):
            raise InputError(f"select={settings.select!r} works on one given shape. Give an exemplar or a template.")
        is_free = not (settings.select or settings.height or settings.tokenized)
        loosens = like is not None and is_free and traits.reranks

        def cut(tree: Tree) -> Tree:
            tree = tree.pruned(settings.height or tree.height).without_words()
            rewriter.generator.check_template(tree)
            return tree

        parse = functools.partial(shapes.parse_exemplars, rewriter.parser, traits.cased, settings.tokenized)
        given = shapes.given_shapes(like, template, len(texts), parse, cut)
        split = split_sentences if proposes and not settings.tokenized else lambda text: [text]
        parts = [split(text) if len(text) <= MAX_LINE else [] for text in texts]
        requests = (
            Request(sentence, shape, phrases)
            for own, shape, phrases in zip(parts, given, _phrases(keep, len(texts)), strict=True)
            for sentence in own[::2]
        )
        batches = [rewriter.rewrite(chunk, settings, loosens) for chunk in chunks(requests, _SENTENCES_AT_ONCE)]
        results = itertools.chain(*batches)
        return [
            paragraphs.joined(text, [next(results) for _ in own[::2]], own[1::2])
            if own
            else Result(text, (), (LINE_TOO_LONG,))
            for text, own in zip(texts, parts, strict=True)
        ]


def fingerprint(model: Paraphraser) -> str:
    """Differs between paraphrasers that may write different things."""
    return f"{model._rewriter.generator.identity} {model._rewriter.parser.identity}"


def _phrases(keep: Any, count: int) -> list[list[str]]:
    """Those to keep in each text."""
    given = [keep] if isinstance(keep, str) else list(keep) if isinstance(keep, Iterable) else keep or []
    if not (isinstance(given, list) and given) or any(
        isinstance(item, str) or not isinstance(item, Iterable) for item in given
    ):
        return [strings("keep", given)] * count
    if len(given) != count:
        raise InputError(f"{count} texts but {len(given)} lists in `keep`. Give one list of phrases, or one for each.")
    return [strings(f"keep[{index}]", phrases) for index, phrases in enumerate(given)]
