"""The metrics' names, and what each needs. The command reads these without importing the metrics."""

from collections.abc import Iterable

from sgcp_jax.errors import InputError

# In the order of the report.
TITLES = {
    "bleu": "BLEU",
    "sentence_bleu": "Sentence BLEU",
    "meteor": "METEOR",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "rougeL_published": "ROUGE-L (published)",
    "ted_r": "TED-R",
    "ted_e": "TED-E",
    "tma": "TMA",
    "pds": "PDS",
    "pass_rate": "Pass rate",
    "self_bleu": "Self-BLEU",
    "ibleu": "iBLEU",
}
TED_VARIANTS = ("published", "plain")

# The inputs that a metric may need beside outputs and references, as messages name them.
SOURCES = "sources"
SHAPES = "exemplars or templates"
CLASSIFIER = "a classifier"
JUDGE = "a judge"

_NEEDS = {
    "ted_e": [SHAPES],
    "tma": [SHAPES],
    "pds": [SOURCES, CLASSIFIER],
    "pass_rate": [SOURCES, JUDGE],
    "self_bleu": [SOURCES],
    "ibleu": [SOURCES],
}
_GROUPS = ("rouge", "ted")  # Each stands for the metrics whose keys begin with it.


def chosen_metrics(names: Iterable[str] | None, given: set[str]) -> list[str]:
    """Returns the keys that `names` stand for, in the report's order. None stands for all that `given` allows.

    >>> chosen_metrics(["ted", "ROUGE-1"], given={SOURCES})
    ['rouge1', 'ted_r']
    """
    possible = [key for key in TITLES if given.issuperset(_NEEDS.get(key, []))]
    if names is None:
        return possible

    stripped_names = [name.strip() for name in names if name.strip()]
    chosen: set[str] = set()
    for name in stripped_names or [""]:  # A choice of nothing is refused like an unknown name.
        chosen.update(_keys_for(name, possible))
    return [key for key in TITLES if key in chosen]


def _keys_for(name: str, possible: list[str]) -> list[str]:
    """Returns the key of the metric of that name, or the possible keys in the group of that name."""
    spelling = _letters_and_digits(name)
    if spelling in _GROUPS:
        return [key for key in possible if key.startswith(spelling)]

    key = {_letters_and_digits(key): key for key in TITLES}.get(spelling)
    if key is None:
        raise InputError(f"there is no metric called {name!r:.40}. Choose from {', '.join(TITLES)}, rouge and ted.")
    if key not in possible:
        raise InputError(f"{name} needs {' and '.join(_NEEDS[key])}. Give them, or leave the metric out.")
    return [key]


def _letters_and_digits(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
