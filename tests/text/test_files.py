import pytest

from sgcp_jax import InputError
from sgcp_jax.text.files import align_lines, read_lines

LINES = ["crème fraîche", "", "it’s the end"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(("separator", "last"), [("\n", "\n"), ("\r\n", ""), ("\r", "\r")])
def test_encodings_and_line_ends(tmp_path, encoding, separator, last):
    (tmp_path / "f").write_bytes((separator.join(LINES) + last).encode(encoding))
    assert read_lines(tmp_path / "f") == LINES


def test_unicode_separators_do_not_end_a_line(tmp_path):
    (tmp_path / "f").write_text("a\u2028b\x0cc\x85d\n", encoding="utf-8")
    assert len(read_lines(tmp_path / "f")) == 1


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("é\n".encode() + b"a\xff\n", "line 2: not valid utf-8"),
        (b"PK\x03\x04rest", "workbook"),
        (b"some text\nmore\x00text\n", "line 2: holds a NUL"),
    ],
)
def test_files_that_are_not_text(tmp_path, data, message):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_lines(tmp_path / "f")


def test_alignment():
    assert align_lines({"a": ["1", "2", ""], "b": ["x", "y"]}) == [("1", "x"), ("2", "y")]
    with pytest.raises(InputError, match="a has 3, b has 2"):
        align_lines({"a": ["1", "2", "3"], "b": ["x", "y"]})
