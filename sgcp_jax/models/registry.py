"""Finds a model's code from the kind that its config or its export names. Importing it does not import JAX."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from sgcp_jax.contracts import Judge, ModelKind, Parser, Rewriter, Role, Task
from sgcp_jax.errors import InputError
from sgcp_jax.runtime import forks, memory

if TYPE_CHECKING:
    from ml_collections import ConfigDict

    from sgcp_jax.runtime.model_folder import Export
    from sgcp_jax.runtime.run_config import Rule


@dataclasses.dataclass
class _Folder(ModelKind):
    """A kind whose code is a folder beside this file.

    Each file is imported when it is first needed, so that paraphrasing never waits for what only training uses.
    """

    name: str
    role: Role
    trains_on_parses: bool = False  # Whether its task is given the built-in parser.

    def default_config(self) -> ConfigDict:
        return self._module("config").get_config()

    def make_task(self, config: ConfigDict, data: Any, start: Export | None) -> Task:
        if start:
            self.check_fit(start)
        collaborators = {"parser": _built_in_parser()} if self.trains_on_parses else {}
        return self._module("task").make_task(config, data, start, **collaborators)

    def load(self, export: Export, **collaborators: Any) -> Any:
        self.check_fit(export)
        return self._module("inference").load(export, **collaborators)

    def check_fit(self, export: Export) -> None:
        """Refuses an export whose weights, files and settings do not go together, unless checksums vouch for it."""
        from sgcp_jax.runtime.model_folder import UnverifiedExport

        if not isinstance(export, UnverifiedExport):
            return
        check_fit = self._module("fit").check_fit
        try:
            check_fit(export)
        except InputError:
            raise
        except Exception as error:  # Settings that were altered can fail anywhere in a network or a library.
            raise export.damaged(error) from None

    def rules(self) -> Mapping[str, Rule]:
        return getattr(self._module("config"), "RULES", {})

    def check_config(self, config: ConfigDict) -> None:
        getattr(self._module("config"), "check_config", super().check_config)(config)

    def inherited_settings(self, export: Export) -> Mapping[str, Any]:
        return getattr(self._module("config"), "inherited_settings", super().inherited_settings)(export)

    def serving_files(self, export: Export) -> Mapping[str, bytes]:
        if importlib.util.find_spec(f"{__package__}.{self.name}.serving") is None:
            return super().serving_files(export)
        return self._module("serving").serving_files(export)

    def _module(self, file: str) -> ModuleType:
        return importlib.import_module(f"{__package__}.{self.name}.{file}")


# From the stored kind to its code. A new model is one more line here.
KINDS: dict[str, ModelKind] = {
    "sgcp": _Folder("sgcp", "generator"),
    "sgcp-bart": _Folder("sgcp_bart", "generator"),
    "classifier": _Folder("classifier", "classifier"),
    "parser": _Folder("chart_parser", "parser"),
    "amrpg": _Folder("amrpg", "generator"),
    "scpn": _Folder("scpn", "generator"),
    "cgen": _Folder("cgen", "generator"),
    "sivae": _Folder("sivae", "generator"),
    "amr-parser": _Folder("amr_parser", "graph parser"),
    "parse-generator": _Folder("parse_generator", "expander"),
    "judge": _Folder("judge", "judge"),
    "small-judge": _Folder("judge.small", "judge", trains_on_parses=True),
}
# The judges that have no weights, by their modules.
_JUDGES = {"rules": "judge.rules"}

# What is used where the user names nothing. All are exports in `pretrained/`.
DEFAULT_GENERATOR = "sgcp"
DEFAULT_AUGMENTER = "amrpg"  # Of a robustness study, whose attacker must be another model.
DEFAULT_PARSER = "chart"
DEFAULT_GRAPH_PARSER = "amr"
DEFAULT_EXPANDER = "parse-generator"
DEFAULT_JUDGE = "small"
BEST_JUDGE = "large"  # Of a command whose whole work is to judge.
_SHIPPED_JUDGES = (DEFAULT_JUDGE, BEST_JUDGE)

_ROLE_WORDINGS: dict[Role, str] = {
    "generator": "a model that paraphrases",
    "parser": "a parser",
    "graph parser": "an AMR parser",
    "expander": "a parse generator",
    "classifier": "a classifier",
    "judge": "a judge",
}


def register(name: str, kind: ModelKind) -> None:
    """Makes a kind of model known, so that it can be trained, exported and loaded under `name`.

    >>> register("sgcp", KINDS["amrpg"])
    Traceback (most recent call last):
    ValueError: the kind 'sgcp' is already registered
    """
    if name in KINDS:
        raise ValueError(f"the kind {name!r} is already registered")
    KINDS[name] = kind


def kind_of(export: Export) -> ModelKind:
    """Returns the code of an exported model."""
    if export.kind not in list(KINDS):  # A damaged manifest may hold anything there, even what cannot be hashed.
        raise InputError(f"{export.location} holds a model of the unknown kind {export.kind!r:.40}. Upgrade sgcp-jax.")
    return KINDS[export.kind]


def check_fit(export: Export) -> None:
    """Refuses a model of one of our own kinds whose parts do not go together, as far as their sizes can tell."""
    kind = kind_of(export)
    if isinstance(kind, _Folder):
        kind.check_fit(export)


def read(model: Export | str | os.PathLike[str]) -> Export:
    """Returns the export that `load` would use."""
    from sgcp_jax.runtime.model_folder import read_model

    memory.start_jax_sparingly()
    if isinstance(model, os.PathLike):
        return read_model(Path(model))
    return read_model(model) if isinstance(model, str) else model


def load(model: Export | str | os.PathLike[str], role: Role, **collaborators: Any) -> Any:
    """Returns a model in its role, given its export, its shipped name, its folder or its Hugging Face id.

    >>> [tree] = load("chart", "parser").parse([["We", "left", "."]])
    >>> [phrase.label for phrase in tree.children[0].children]
    ['NP', 'VP', '.']
    """
    model = read(model)
    kind = kind_of(model)
    if kind.role != role:
        raise InputError(f"{model.location} holds a model of the kind {model.kind!r}. Give {_ROLE_WORDINGS[role]}.")
    with model.reporting_damage():
        return kind.load(model, **collaborators)


def load_shared(location: str, role: Role) -> Any:
    """Returns what `load` does, but the shipped parser is always the same one, which remembers its latest trees."""
    return _built_in_parser() if (location, role) == (DEFAULT_PARSER, "parser") else load(location, role)


@functools.cache
def _built_in_parser() -> Parser:
    return load(DEFAULT_PARSER, "parser")


def open_judge(judge: str | os.PathLike[str] = DEFAULT_JUDGE) -> Judge:
    """Returns a judge, given its name, its folder or its Hugging Face id.

    >>> open_judge("rules").verdicts([])
    []
    """
    check_judge_name(judge)
    if judge in _JUDGES:
        return importlib.import_module(f"{__package__}.{_JUDGES[str(judge)]}").load()
    return _shipped_judge(judge) if judge in _SHIPPED_JUDGES else _trained_judge(judge)


def lasting_judge_name(judge: str | os.PathLike[str]) -> str:
    """Returns a name for a judge that will find it from any working directory."""
    from sgcp_jax.runtime.hub import lasting_model_name

    return str(judge) if judge in _JUDGES else lasting_model_name(judge)


def open_rewriter(parser: Parser) -> Rewriter:
    """Returns the rules that rewrite by a parser's trees."""
    return importlib.import_module(f"{__package__}.rewrites.inference").load(parser)


def check_judge_name(judge: object) -> None:
    """Refuses what can name no judge, or a process that can run none. It loads nothing, so it can precede slow work.

    >>> check_judge_name("lrage")
    Traceback (most recent call last):
    sgcp_jax.errors.InputError: there is no judge called 'lrage'. Give small, large, rules or an exported one's folder.
    """
    forks.check_not_forked()
    if not isinstance(judge, str | os.PathLike):
        raise InputError(f"`judge` is of type {type(judge).__name__}. Give a judge's name or folder.")
    is_unknown_name = isinstance(judge, str) and judge.isidentifier() and judge not in (*_JUDGES, *_SHIPPED_JUDGES)
    if judge == "" or (is_unknown_name and not Path(judge).exists()):
        raise InputError(
            f"there is no judge called {judge!r:.40}. Give small, large, rules or an exported one's folder."
        )


@functools.cache  # One is slow to load, and too large to hold once for each paraphraser.
def _shipped_judge(name: str) -> Judge:
    return _trained_judge(name)


def _trained_judge(judge: str | os.PathLike[str]) -> Judge:
    # Always the built-in parser, since a judge's probabilities were fitted to its trees.
    return load(judge, "judge", parser=_built_in_parser())
