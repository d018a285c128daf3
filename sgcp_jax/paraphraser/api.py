"""The `Paraphraser`."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from sgcp_jax.data.sgcp.spec import Spec
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.rouge import rouge_n
from sgcp_jax.paraphraser.generator import DEFAULT_BEAM, Draft, Generator
from sgcp_jax.paraphraser.results import Paraphrase, Result, Span
from sgcp_jax.parsers import open_parser
from sgcp_jax.parsers.protocol import MAX_WORDS
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.syntax.brackets import read_tree, unescape, write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.arguments import check_count, strings
from sgcp_jax.text.restore import detokenize
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

_MOST_BEAMS = 256
_ROUGE_HEIGHTS = 5  # SGCP-R's candidates (section 4.1).

Selection = Literal["full", "rouge"]


class _Row(NamedTuple):
    """A source and the templates to try on it. With none, the warnings say why."""

    source: str
    words: Sequence[str] = ()
    templates: Sequence[Tree] = ()
    warnings: tuple[str, ...] = ()


class Paraphraser:
    """Rewrites sentences in a given syntactic shape. Get one from `Paraphraser.load`."""

    def __init__(self, spec: Spec, params: Any) -> None:
        self._spec, self._generator, self._parser = spec, Generator(spec, params), open_parser()

    @classmethod
    def load(cls, model: str | os.PathLike[str] | None = None) -> Self:
        """Opens a folder written by `sgcp export`, or the id of a Hugging Face repository that holds one."""
        if model is None:
            raise InputError("no model was named, and none is shipped. Name a folder from `sgcp export` (--model).")
        description, params = read_model(model if isinstance(model, str) else Path(model))
        return cls(Spec.described_by(description, model), params)

    def paraphrase(
        self,
        text: str,
        *,
        like: str | None = None,
        template: str | None = None,
        height: int | None = None,
        select: Selection = "full",
        n: int = 1,
        beam: int | None = None,
        tokenized: bool = False,
    ) -> Result:
        """Says `text` in the shape of the sentence `like`, or of the bracketed tree `template`.

        Args:
            height: how many levels below ROOT to follow; all of them by default.
            select: "full" (SGCP-F) searches at that height. "rouge" (SGCP-R) searches at it and at up to four
                lower ones, and ranks the best of each by ROUGE-1 against `text`.
            n: the most paraphrases to return.
            beam: the width of the search; 1 is greedy. By default 4, or with "full", `n` if that is more.
            tokenized: `text` and `like` are already split on spaces, and the output stays so, in lower case.
        """
        return self.paraphrase_batch(
            [text],
            like=like,
            template=template,
            height=height,
            select=select,
            n=n,
            beam=beam,
            tokenized=tokenized,
        )[0]

    def paraphrase_batch(
        self,
        texts: Iterable[str],
        *,
        like: str | Iterable[str] | None = None,
        template: str | Iterable[str] | None = None,
        height: int | None = None,
        select: Selection = "full",
        n: int = 1,
        beam: int | None = None,
        tokenized: bool = False,
    ) -> list[Result]:
        """One result for each text, as from `paraphrase`. `like` or `template` is one for all, or one for each.

        A bad exemplar or template among several gives an empty result for its own row, and no exception.
        """
        texts = strings("texts", texts)
        _check_settings(select, height=height, n=n, beam=beam)
        shapes = self._shapes(like, template, len(texts), height, tokenized)
        rows = [self._plan(text, shape, select, tokenized) for text, shape in zip(texts, shapes, strict=True)]
        requests = [(row.words, tree) for row in rows for tree in row.templates]
        beams = beam or max(DEFAULT_BEAM, n if select == "full" else 1)
        # Choosing by ROUGE-1 already favours the longer outputs, and with a bonus as well they run too long.
        drafts = iter(self._generator.generate(requests, int(beams), bonus=select == "full"))
        return [_result(row, list(itertools.islice(drafts, len(row.templates))), select, n, tokenized) for row in rows]

    def close(self) -> None:
        """Stops the parser, if `like` started one. A later call starts it again."""
        self._parser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _shapes(
        self, like: Any, template: Any, count: int, height: int | None, tokenized: bool
    ) -> list[Tree | InputError]:
        """Each row's template, cut at `height`, or what is wrong with it."""
        if (like is None) == (template is None):
            raise InputError("give either `like`, an exemplar sentence, or `template`, a tree, and not both.")
        name, given = ("template", template) if like is None else ("like", like)
        spellings = [given] if isinstance(given, str) else strings(name, given)
        if not isinstance(given, str) and len(spellings) != count:
            raise InputError(f"{count} texts but {len(spellings)} values of `{name}`. Give one, or one for each.")

        distinct = list(dict.fromkeys(spellings))
        parses = {} if like is None else self._parse(distinct, tokenized)
        shapes: dict[str, Tree | InputError] = {}
        for spelling in distinct:
            try:
                tree = read_tree(spelling) if like is None else parses[spelling]
                if tree is None:
                    raise InputError(f"the exemplar has no parse. Give a sentence of 1 to {MAX_WORDS} words.")
                tree = tree.pruned(height or tree.height).without_words()
                self._generator.check_template(tree)
                shapes[spelling] = tree
            except InputError as error:
                if isinstance(given, str):
                    raise
                shapes[spelling] = error
        return [shapes[given]] * count if isinstance(given, str) else [shapes[spelling] for spelling in spellings]

    def _parse(self, exemplars: list[str], tokenized: bool) -> dict[str, Tree | None]:
        sentences = [tokenize(text, tokenized) if len(text) <= MAX_CHARACTERS else () for text in exemplars]
        if not self._spec.cased:  # Case changes the trees, and the model knows only those of lower-cased text.
            sentences = [tuple(word.lower() for word in words) for words in sentences]
        return dict(zip(exemplars, self._parser.parse(sentences), strict=True))

    def _plan(self, text: str, shape: Tree | InputError, select: Selection, tokenized: bool) -> _Row:
        if len(text) > MAX_CHARACTERS:
            return _Row(text, warnings=(f"the sentence is over the limit of {MAX_CHARACTERS} characters.",))
        words = tokenize(unescape(text) if tokenized else text, tokenized)  # As in training.
        if sum(any(map(str.isalnum, word)) for word in words) < 2:
            return _Row(text, warnings=("there is nothing to rewrite in fewer than two words.",))
        if isinstance(shape, InputError):
            return _Row(text, warnings=(str(shape),))
        try:
            self._generator.check_source(words)
        except InputError as error:
            return _Row(text, warnings=(str(error),))

        least, greatest = self._spec.least_height, self._spec.greatest_height
        if shape.height < least:
            warning = f"the template's height is {shape.height}, and the model was trained on {least} and above."
            return _Row(text, words, [shape], (warning,))
        if select == "full":
            return _Row(text, words, [shape])
        heights = range(min(shape.height, greatest), least - 1, -1)[:_ROUGE_HEIGHTS]
        return _Row(text, words, [shape.pruned(height) for height in heights])


def _result(row: _Row, drafts: list[list[Draft]], select: Selection, n: int, tokenized: bool) -> Result:
    found: list[Paraphrase] = []
    for template, beam in zip(row.templates, drafts, strict=True):
        written = [draft for draft in beam if draft.words]
        # A sentence that was cut short serves only when there is no whole one.
        written = [draft for draft in written if draft.finished] or written
        paraphrases = [_paraphrase(row.source, template, draft, tokenized) for draft in written]
        if select == "rouge" and paraphrases:
            score = rouge_n(" ".join(written[0].words), " ".join(row.words), 1)
            paraphrases = [dataclasses.replace(paraphrases[0], score=score)]
        found += paraphrases

    distinct: dict[str, Paraphrase] = {}
    for paraphrase in sorted(found, key=lambda paraphrase: -paraphrase.score):  # Ties go to the greater height.
        distinct.setdefault(paraphrase.text, paraphrase)
    failed = ("the model wrote no words for this template.",) if row.templates and not found else ()
    return Result(row.source, tuple(distinct.values())[:n], row.warnings + failed)


def _paraphrase(source: str, template: Tree, draft: Draft, tokenized: bool) -> Paraphrase:
    written = [f" {word}" for word in draft.words] if tokenized else detokenize(draft.words, source)
    under_leaf = [""] * len(template.leaves())
    for word, leaf in zip(written, draft.leaves, strict=True):
        under_leaf[leaf] += word
    return Paraphrase(
        text="".join(written).strip(),
        template=write_tree(template),
        height=template.height,
        score=draft.log_probability,
        spans=tuple(Span(leaf.label, text.strip()) for leaf, text in zip(template.leaves(), under_leaf, strict=True)),
        warnings=() if draft.finished else ("the output reached the model's length limit and is cut short.",),
    )


def _check_settings(select: str, **counts: int | None) -> None:
    if select not in ("full", "rouge"):
        raise InputError(f"select is {select!r}. It must be 'full' or 'rouge'.")
    for name, value in counts.items():
        if value is not None or name == "n":
            check_count(name, value, None if name == "height" else _MOST_BEAMS)
