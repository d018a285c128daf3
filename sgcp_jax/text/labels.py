"""Notices class labels that were probably meant to be one."""

import logging
import re
import unicodedata
from collections.abc import Iterable

_log = logging.getLogger(__name__)
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])")  # Only after a letter: "-1" and "1-2" keep their signs.
_MOST_NAMED = 3


def warn_of_like_labels(labels: Iterable[object], origin: str) -> None:
    """Warns once if some labels differ only in case or spacing, since each then counts as a class of its own.

    `origin` names the place that the labels came from, such as a file. These two give no warning:

    >>> warn_of_like_labels(["account", "chat"], "intents.csv")
    """
    spellings_by_form: dict[str, list[str]] = {}
    for label in sorted({str(label) for label in labels}):
        spellings_by_form.setdefault(_SEPARATOR.sub("", _without_case(label).strip()), []).append(label)
    groups = [spellings for spellings in spellings_by_form.values() if len(spellings) > 1]
    if not groups:
        return

    differs_only_in_case = all(len(set(map(_without_case, spellings))) == 1 for spellings in groups)
    named_groups = [" and ".join(f"{label!r:.40}" for label in spellings[:4]) for spellings in groups[:_MOST_NAMED]]
    if len(groups) > _MOST_NAMED:
        named_groups.append(f"and {len(groups) - _MOST_NAMED} more such sets")
    _log.warning(
        "%s: the labels %s differ only in %s, and count as different classes. Spell them alike if they are one.",
        origin,
        "; ".join(named_groups),
        "case" if differs_only_in_case else "case, spaces, hyphens or underscores",
    )


def _without_case(label: str) -> str:
    return unicodedata.normalize("NFC", label.casefold())
