"""A few rows that the default model rewrites by rule, in a folder of their own."""

import pytest

from sgcp_jax.cli import rewriting

TEXTS = ["We left because it was late.", "If it rains, we will stay home.", "She smiled when the bus came.", "Thanks"]


def by_opening(texts):
    """A classifier with a plain fault: it goes by whether a text opens with "Because"."""
    return ["excuse" if text.startswith("Because") else "news" for text in texts]


@pytest.fixture
def probing(sgcp, shipped, tmp_path, monkeypatch):
    """Runs `sgcp probe` on `rows.csv`, beside a module `app` that has `by_opening` as `predict`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rewriting, "load", lambda *_: shipped)
    (tmp_path / "rows.csv").write_text("text,label\n" + "".join(f'"{text}",news\n' for text in TEXTS))
    (tmp_path / "app.py").write_text(
        'def predict(texts):\n    return ["excuse" if text.startswith("Because") else "news" for text in texts]\n'
    )
    return lambda *arguments, table="rows.csv": sgcp("probe", table, "--column", "text", *arguments)
