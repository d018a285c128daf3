"""The rewriting options, stated once. The Python methods, `augment` and the commands' flags all take them from here."""

import dataclasses
import inspect
import numbers
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from sgcp_jax.contracts import Selection
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import MAX_DEPTH
from sgcp_jax.text.arguments import check_count

MOST_BEAMS = 256

_Method = TypeVar("_Method", bound=Callable[..., Any])


class About(NamedTuple):
    """How an option is explained, and what its flag takes."""

    help: str
    takes: Literal["shape", "count", "selection", "phrase", "number", "integer", "nothing"]
    metavar: str | None = None


def _option(default: Any, about: About) -> Any:
    return dataclasses.field(default=default, metadata={"about": about})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """The options of one call. Making one checks all but the shapes and phrases, which depend on the texts.

    >>> Options(n=0)
    Traceback (most recent call last):
    sgcp_jax.errors.InputError: n is 0. It must be a whole number of at least 1.
    """

    like: str | Iterable[str] | None = _option(None, About("a sentence of the shape wanted", "shape", "SENTENCE"))
    template: str | Iterable[str] | None = _option(
        None,
        About("a tree such as '(S (NP) (VP) (.))', or a name from `sgcp templates`, such as passive", "shape", "TREE"),
    )
    height: int | None = _option(None, About("how many levels below ROOT to follow (default: all)", "count", "H"))
    select: Selection | None = _option(  # noqa: RUF009 (it returns a field)
        None,
        About(
            "full (SGCP-F) searches at that height; rouge (SGCP-R) also at up to four lower ones, and takes the output "
            "closest to the source; exact keeps closest to a whole parse. The default is full, except that the shipped "
            "models also try looser cuts of an exemplar if no height is given",
            "selection",
        ),
    )
    n: int = _option(1, About("the most paraphrases for each text (default: 1)", "count"))
    beam: int | None = _option(None, About("the width of the search; 1 is greedy", "count", "K"))
    keep: str | Iterable[str] | Iterable[Iterable[str]] = _option(
        (), About("phrases to copy whole, beside names, numbers and addresses", "phrase", "PHRASE")
    )
    min_score: float | None = _option(
        None,
        About(
            "leave out paraphrases that score less; from 0 to 1. Without it, and without a tree or an exemplar, those "
            "that the judge rejects are left out, and for a built-in model those that it only just passes; "
            "0 shows them",
            "number",
            "X",
        ),
    )
    varied: bool = _option(
        False,
        About("give only paraphrases that differ from the text, and from each other, by more than a prefix", "nothing"),
    )
    loose: bool = _option(
        False,
        About("write as the benchmarks' references do, which often keep only the gist; sgcp and sgcp-bart", "nothing"),
    )
    seed: int | None = _option(
        None,
        About(
            "draw the templates to try by their chances (default: the likeliest). A model that can sample its words "
            "then does, unless a beam is given",
            "integer",
            "S",
        ),
    )
    tokenized: bool = _option(
        False, About("the text is already split on spaces, and the output stays so, in lower case", "nothing")
    )

    def __post_init__(self) -> None:
        if self.select not in (None, *get_args(Selection)):
            raise InputError(f"select is {self.select!r}. It must be 'full', 'rouge' or 'exact'.")
        check_count("n", self.n, MOST_BEAMS)
        if self.height is not None:
            check_count("height", self.height, MAX_DEPTH)
        if self.beam is not None:
            check_count("beam", self.beam, MOST_BEAMS)
        if self.min_score is not None and not (isinstance(self.min_score, numbers.Real) and 0 <= self.min_score <= 1):
            raise InputError(f"the least score is {self.min_score!r}. It must be from 0 to 1.")
        if self.seed is not None:
            if not isinstance(self.seed, numbers.Integral):
                raise InputError(f"seed is {self.seed!r}. It must be a whole number.")
            object.__setattr__(self, "seed", int(self.seed))  # NumPy's integers have another repr, which seeds draws.
        if not self.gives_shape and self.select not in (None, "full"):
            raise InputError(f"select={self.select!r} works on one given shape. Give an exemplar or a template.")

    @property
    def gives_shape(self) -> bool:
        """Whether the user says which shape to write in. If not, the paraphraser chooses."""
        return self.like is not None or self.template is not None


ABOUT: dict[str, About] = {field.name: field.metadata["about"] for field in dataclasses.fields(Options)}
DEFAULTS: dict[str, Any] = dataclasses.asdict(Options())


def options_for_rows(caller: str, options: dict[str, Any]) -> Options:
    """Refuses a wrong rewriting option or value, and a list of shapes, which could not follow a table's rows."""
    for name, value in options.items():
        if name not in ABOUT or (ABOUT[name].takes == "shape" and not isinstance(value, str | None)):
            raise InputError(f"{caller} does not take {name}={value!r:.40}. It takes one each of {', '.join(ABOUT)}.")
    return Options(**options)


def listing_options(method: _Method) -> _Method:
    """Spells out a method's `**options` in its signature and its docstring, for `help` and notebooks."""
    signature = inspect.signature(method)
    named = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
    keywords = inspect.signature(Options).parameters.values()
    method.__signature__ = signature.replace(parameters=[*named, *keywords])  # type: ignore[attr-defined]

    entries = [textwrap.fill(f"    {name}: {about.help}.", subsequent_indent=" " * 8) for name, about in ABOUT.items()]
    method.__doc__ = "\n".join([inspect.getdoc(method) or "", "", "Options:", *entries])
    return method
