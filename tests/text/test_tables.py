import csv
import tracemalloc

import pytest

from sgcp_jax.text import dialects, files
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


@pytest.fixture
def short_cells(monkeypatch):
    monkeypatch.setattr(dialects, "_LONGEST_CELL", 20)
    usual_limit = csv.field_size_limit(20)
    yield
    csv.field_size_limit(usual_limit)


def test_the_search_for_a_closing_quote_is_bounded(tmp_path, short_cells):
    (tmp_path / "f").write_text('a,b\n"open\n' + "c d,e f\n" * 5 + 'g",h\n')
    rows = read_table(tmp_path / "f", lambda cells: cells == ["a", "b"]).rows
    assert [(row.line, bool(row.problem)) for row in rows] == [(line, line == 2) for line in range(2, 9)]


def test_stray_quotes_cost_each_line_at_most_one_more_reading(monkeypatch):
    parsed = []
    reader = csv.reader

    def noted(lines):
        for line in lines:
            parsed.append(line)
            yield line

    monkeypatch.setattr(csv, "reader", lambda lines, **options: reader(noted(lines), **options))
    rows = list(dialects.Dialect(",").rows(['a b","c d'] * 300))
    assert [row.line for row in rows if row.problem] == list(range(1, 301))
    assert len(parsed) == 300 + 299


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("delimiter", "\t,;|")
@pytest.mark.parametrize("cell", ['"Go" is a verb', "one; two, three|four\tfive", "two\nlines"])
def test_what_csv_writes_is_read_back(tmp_path, quoting, delimiter, cell):
    with (tmp_path / "f").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["text", "n"], [cell, 1], ["a b", 2]])
    table = read_table(tmp_path / "f", lambda cells: "text" in cells)
    assert [row.cells for row in table.rows] == [[cell, "1"], ["a b", "2"]]


def test_an_unquoted_tsv_keeps_the_quotes_round_a_sentence(tmp_path):
    (tmp_path / "f").write_text('"Go away."\t1\nIt rains.\t2\nIt snows.\t3\n')
    table = read_table(tmp_path / "f", lambda cells: False)
    assert [row.cells for row in table.rows] == [['"Go away."', "1"], ["It rains.", "2"], ["It snows.", "3"]]
