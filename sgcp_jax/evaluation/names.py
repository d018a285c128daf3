"""The metrics' names, and what each needs. The command reads these without importing the metrics."""

from collections.abc import Iterable

from sgcp_jax.errors import InputError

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
    "self_bleu": "Self-BLEU",
    "ibleu": "iBLEU",
}
# Beside outputs and references.
NEEDS = {
    "ted_e": ["exemplars or templates"],
    "tma": ["exemplars or templates"],
    "pds": ["sources", "a classifier"],
    "self_bleu": ["sources"],
    "ibleu": ["sources"],
}
TED_VARIANTS = ("published", "plain")


def chosen_metrics(names: Iterable[str] | None, given: set[str]) -> list[str]:
    """The keys that `names` stand for, in the report's order. None stands for all that `given` allows."""
    possible = [key for key in TITLES if given.issuperset(NEEDS.get(key, []))]
    if names is None:
        return possible
    meanings = {_letters(key): [key] for key in TITLES}
    meanings |= {group: [key for key in possible if key.startswith(group)] for group in ("rouge", "ted")}
    chosen: set[str] = set()
    for name in [name.strip() for name in names if name.strip()] or [""]:
        if (keys := meanings.get(_letters(name))) is None:
            raise InputError(f"there is no metric called {name!r:.40}. Choose from {', '.join(TITLES)}, rouge and ted.")
        if keys[0] not in possible:
            raise InputError(f"{name} needs {' and '.join(NEEDS[keys[0]])}. Give them, or leave the metric out.")
        chosen.update(keys)
    return [key for key in TITLES if key in chosen]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
