import os
import threading
import tracemalloc

import pytest

from sgcp_jax import InputError
from sgcp_jax.text import files
from sgcp_jax.text.files import TextFile, align_lines

LINES = ["crème fraîche", "", "it’s the end"]


@pytest.fixture(params=[1, 3, 1 << 16])
def any_block_size(request, monkeypatch):
    """Small blocks cut through lines, characters, byte order marks and CRLF."""
    monkeypatch.setattr(files, "_BLOCK", request.param)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(("separator", "last"), [("\n", "\n"), ("\r\n", ""), ("\r", "\r")])
def test_encodings_and_line_ends(tmp_path, any_block_size, encoding, separator, last):
    (tmp_path / "f").write_bytes((separator.join(LINES) + last).encode(encoding))
    assert list(TextFile(tmp_path / "f")) == LINES


def test_unicode_separators_do_not_end_a_line(tmp_path):
    (tmp_path / "f").write_text("a\u2028b\x0cc\x85d\n", encoding="utf-8")
    assert len(TextFile(tmp_path / "f")) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("é\n".encode() + b"a\xff\n", "line 2: not valid utf-8"),
        (b"a\xff\n" + "é\n".encode(), "line 1: not valid utf-8"),
        ("a\nb\nc".encode("utf-16")[:-1], "line 3: not valid utf-16"),
        ("a\n\ud800b\n".encode("utf-16", "surrogatepass"), "line 2: not valid utf-16"),
        (b"PK\x03\x04rest", "workbook"),
        (b"some text\nmore\x00text\n", "line 2: holds a NUL"),
    ],
)
def test_files_that_are_not_text(tmp_path, any_block_size, data, message):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        TextFile(tmp_path / "f")


def test_alignment():
    assert list(align_lines({"a": ["1", "2", ""], "b": ["x", "y"]})) == [("1", "x"), ("2", "y")]
    with pytest.raises(InputError, match="a has 3, b has 2"):
        align_lines({"a": ["1", "2", "3"], "b": ["x", "y"]})


@pytest.mark.parametrize(
    ("text", "lines"),
    [("", []), ("a\r\r\r\nb\r\r\rc\r\r", ["a", "b", "", "", "c", ""]), ("a\r\ufeff\n\x1ab\r\x1a", ["a", "\x1ab"])],
)
def test_runs_of_line_ends(tmp_path, any_block_size, text, lines):
    (tmp_path / "f").write_bytes(text.encode())
    file = TextFile(tmp_path / "f")
    assert len(file) == len(lines)
    assert list(zip(file, file, strict=True)) == list(zip(lines, lines, strict=True))


def test_a_pipe_can_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "f")
    threading.Thread(target=(tmp_path / "f").write_bytes, args=["\n".join(LINES).encode()]).start()
    file = TextFile(tmp_path / "f")
    assert list(file) == list(file) == LINES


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
