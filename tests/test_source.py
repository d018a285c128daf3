"""The conventions of docs/architecture.md that the linters do not check, and the examples in docstrings."""

import ast
import doctest
import importlib
import inspect
from pathlib import Path

import pytest

import sgcp_jax
from sgcp_jax.models import registry
from sgcp_jax.training import defaults

PACKAGE = Path(sgcp_jax.__file__).parent
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}


def places(is_fault, skip=()):
    files = {name: source for name, source in SOURCES.items() if not name.startswith(skip)}
    assert len(files) > 100
    return [f"{name}:{node.lineno}" for name in files for node in ast.walk(ast.parse(files[name])) if is_fault(node)]


def test_no_code_outside_the_models_names_a_kind():
    def names_a_kind(node):
        if not isinstance(node, ast.Compare):
            return False
        constants = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
        return not registry.KINDS.keys().isdisjoint(constants)

    assert places(names_a_kind, skip="models/") == []


def test_every_trained_model_has_the_same_files():
    for kind in registry.KINDS.values():
        folder = kind.name.replace(".", "/")
        assert {f"models/{folder}/{file}.py" for file in ("config", "task", "inference")} <= SOURCES.keys()


def test_a_statement_makes_one_assignment():
    def makes_several(node):
        if not isinstance(node, ast.Assign):
            return False
        first, *others = node.targets
        return others or (isinstance(first, ast.Tuple) and isinstance(node.value, ast.Tuple | ast.GeneratorExp))

    assert places(makes_several) == []


def test_every_public_function_has_an_example():
    public = [getattr(sgcp_jax, name) for name in sgcp_jax.__all__]
    functions = [value for value in public if inspect.isfunction(value)]
    for owner in [defaults, *filter(inspect.isclass, public)]:
        members = [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
        functions += filter(inspect.isroutine, members)
    assert len(functions) > 10
    assert [function.__qualname__ for function in functions if ">>>" not in (function.__doc__ or "")] == []


@pytest.mark.parametrize("file", sorted(name for name, source in SOURCES.items() if ">>> " in source))
def test_the_examples_give_what_they_show(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    results = doctest.testmod(importlib.import_module(f"sgcp_jax.{name}"))
    assert results.failed == 0 and results.attempted > 0
