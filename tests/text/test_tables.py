import tracemalloc

import pytest

from sgcp_jax.text import files, tables
from sgcp_jax.text.tables import read_table


@pytest.mark.parametrize("row", ["{0}\t{0}", '"{0}"\t"{0}"', '"{0}\n{0}",{0}', '{{"a": "{0}", "b": "{0}"}}'])
def test_memory_does_not_grow_with_the_table(tmp_path, monkeypatch, row):
    monkeypatch.setattr(files, "_BLOCK", 4096)
    peaks = []
    for count in (200, 2000):
        (tmp_path / "f").write_text((row.format("some words " * 10) + "\n") * count)
        tracemalloc.start()
        assert sum(not row.problem for row in read_table(tmp_path / "f", lambda cells: False).rows) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 100_000


def test_the_search_for_a_closing_quote_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_LONGEST_ROW", 20)
    (tmp_path / "f").write_text('a,b\n"open\n' + "c d,e f\n" * 5 + 'g",h\n')
    rows = read_table(tmp_path / "f", lambda cells: cells == ["a", "b"]).rows
    assert [(row.line, bool(row.problem)) for row in rows] == [(line, line == 2) for line in range(2, 9)]
