import gzip
import io
import os
import random
import sys
import threading
import tracemalloc
import zipfile

import pytest

from sgcp_jax import InputError
from sgcp_jax.text import files
from sgcp_jax.text.files import TextFile, align_lines

LINES = ["crème fraîche", "", "it’s the end"]


UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.fixture(params=[4, 1 << 16])
def any_block_size(request, monkeypatch):
    """Small blocks cut through lines and characters."""
    monkeypatch.setattr(files, "_BLOCK", request.param)


@pytest.fixture
def lines_of(tmp_path):
    def read(data):
        (tmp_path / "f").write_bytes(data)
        return list(TextFile(tmp_path / "f"))

    return read


def workbook():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return archive.getvalue()


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize(("separator", "last"), [("\n", "\n"), ("\r\n", ""), ("\r", "\r"), ("\r\r\n", "\r\r\n")])
def test_encodings_and_line_ends(lines_of, any_block_size, caplog, encoding, separator, last):
    assert lines_of((separator.join(LINES) + last).encode(encoding)) == LINES
    assert ("reading it as Windows-1252" in caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_the_first_accent_may_come_late(lines_of, encoding):
    lines = ["plain words " * 10] * 1500 + LINES
    assert lines_of("\n".join(lines).encode(encoding)) == lines


@pytest.mark.parametrize("line", ["é", " café", "£5", "“Hi”", "½ ± ©", "naïve — really?!"])
def test_tiny_windows_1252_files(lines_of, line):
    assert lines_of(line.encode("cp1252")) == lines_of(f"{line}\n".encode("cp1252")) == [line]


def test_valid_utf8_is_never_too_messy(lines_of, any_block_size):
    rng = random.Random(0)
    for _ in range(100):
        line = "".join(rng.choices("ab !?*§é€日本😀\x07\x1b\ufffd", k=rng.randint(1, 12)))
        assert lines_of(line.encode()) == [line]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("start", ["PAR1", "PK", "%PDF-1.7", "BZh9", "GIF89a", "MZ", "+/v8", "# coding: cp1251"])
def test_no_text_is_refused_for_its_first_letters(lines_of, encoding, start):
    lines = [f"{start} is a gene.", "So is the café’s PAR1"]
    assert lines_of("\n".join(lines).encode(encoding)) == lines


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"PAR1\x15\x04\x19\x1c\x35\x00\x18\x06schema\x00\x0f\x00\x00\x00PAR1", id="parquet"),
        pytest.param(workbook(), id="xlsx"),
        pytest.param(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16), id="xls"),
        pytest.param(gzip.compress(b"It rains.\n", mtime=1_700_000_000), id="gzip"),
        pytest.param(random.Random(0).randbytes(5000), id="noise"),
    ],
)
def test_binary_files_are_refused(lines_of, caplog, data):
    with pytest.raises(InputError, match=r"other binary file.*Save it as CSV or plain text"):
        lines_of(data)
    assert caplog.text == ""


def test_unicode_separators_do_not_end_a_line(tmp_path):
    (tmp_path / "f").write_text("a\u2028b\x0cc\x85d\n", encoding="utf-8")
    assert list(TextFile(tmp_path / "f")) == ["a\u2028b\x0cc\x85d"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("é\n".encode() + b"a\xff\n", "line 2: not valid utf-8"),
        (b"a\xff\n" + "é\n".encode(), "line 1: not valid utf-8"),
        pytest.param("é\n".encode() * 50_000 + b"\xc3", "line 50001: not valid utf-8", id="cut utf-8"),
        pytest.param(("a\n" * 50_000).encode("utf-16") + b"c", "line 50001: not valid utf-16", id="cut utf-16"),
        (b"some text\nmore\x00text\n", "line 2 holds a NUL"),
    ],
)
def test_damaged_text_is_refused(lines_of, data, message):
    with pytest.raises(InputError, match=message):
        lines_of(data)


def test_alignment():
    assert list(align_lines({"a": ["1", "2", ""], "b": ["x", "y"]})) == [("1", "x"), ("2", "y")]
    with pytest.raises(InputError, match="a has 3, b has 2"):
        align_lines({"a": ["1", "2", "3"], "b": ["x", "y"]})


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", []),
        ("\ufeff", []),
        ("a\r\r\nb\r\r\rc\r\r", ["a", "b", "", "", "c", ""]),
        ("a\n\ufeffb\n\x1ac\r\x1a", ["a", "b", "\x1ac"]),
    ],
)
def test_runs_of_line_ends(tmp_path, text, lines):
    (tmp_path / "f").write_bytes(text.encode())
    file = TextFile(tmp_path / "f")
    assert len(file) == len(lines)
    assert list(zip(file, file, strict=True)) == list(zip(lines, lines, strict=True))


def test_a_pipe_can_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "f")
    threading.Thread(target=(tmp_path / "f").write_bytes, args=["\n".join(LINES).encode()]).start()
    file = TextFile(tmp_path / "f")
    assert list(file) == list(file) == LINES


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(LINES).encode("cp1252"))))
    assert list(TextFile("-")) == LINES


def test_verbatim_lines_are_the_lines_with_their_ends(tmp_path):
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices("ab\r\r\n", k=rng.randint(1, 12)))
        (tmp_path / "f").write_bytes(text.encode())
        lines = TextFile(tmp_path / "f")
        assert "".join(lines.verbatim()) == text
        assert [line.rstrip("\r\n") for line in lines.verbatim()] == list(lines)


def test_a_file_that_changes_while_it_is_read(tmp_path):
    (tmp_path / "f").write_text("a\n" * 50_000)
    file = TextFile(tmp_path / "f")
    (tmp_path / "f").write_text("a\n" * 60_000)
    assert len(list(file)) == 50_000
    (tmp_path / "f").write_text("a\n")
    with pytest.raises(InputError, match="shrank"):
        list(file)


def test_memory_does_not_grow_with_the_file(tmp_path):
    peaks = []
    for count in (3000, 30_000):
        (tmp_path / "f").write_text(("word " * 20 + "\n") * count)
        tracemalloc.start()
        assert sum(1 for _ in align_lines({name: TextFile(tmp_path / "f") for name in "ab"})) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_file_under_gzip(tmp_path, encoding):
    (tmp_path / "f.TXT.GZ").write_bytes(gzip.compress("\r\n".join(LINES).encode(encoding)))
    file = TextFile(tmp_path / "f.TXT.GZ")
    assert list(file) == list(file) == LINES


@pytest.mark.parametrize(
    "data",
    [b"It rains.\n", gzip.compress(b"It rains.\n")[:-9], gzip.compress(b"It rains.\n")[:10] + b"\xff" * 20],
    ids=["plain", "cut", "damaged"],
)
def test_what_gzip_cannot_unpack_is_refused(tmp_path, data):
    (tmp_path / "f.gz").write_bytes(data)
    with pytest.raises(InputError, match="not a whole gzip file"):
        TextFile(tmp_path / "f.gz")


def test_unpacking_stops_where_a_file_grows_as_no_text_does(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED_BYTES", 1000)
    (tmp_path / "f.gz").write_bytes(gzip.compress(b"a" * 1_000_000))
    with pytest.raises(InputError, match="over 200 times its size"):
        TextFile(tmp_path / "f.gz")
