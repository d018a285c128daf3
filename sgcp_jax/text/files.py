"""Turns a user's text file into lines, whatever encoding and line ends it was saved with."""

import codecs
import logging
import os
import re
import sys
from pathlib import Path

from sgcp_jax.errors import InputError

STDIN = "-"

_log = logging.getLogger(__name__)
_LINE_END = re.compile(r"\r*\n|\r")
# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY_MARKS = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1")


def user_path(path: str | Path) -> Path:
    """A shell leaves the `~` of `--out=~/data` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def read_lines(path: str | Path) -> list[str]:
    """The lines of a file, or of standard input for `-`. Only CR and LF end a line."""
    try:
        data = sys.stdin.buffer.read() if path == STDIN else user_path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None
    # Joined files carry further byte order marks; DOS tools leave an end-of-file character.
    lines = _LINE_END.split(_decode(data, path).replace("\ufeff", "").removesuffix("\x1a"))
    return lines[:-1] if lines[-1] == "" else lines


def align_lines(files: dict[str, list[str]]) -> list[tuple[str, ...]]:
    """Zips files that should have one line for each example. Surplus blank lines at an end do not count."""
    count = min(map(len, files.values()))
    if any(line.strip() for lines in files.values() for line in lines[count:]):
        counts = ", ".join(f"{name} has {len(lines)}" for name, lines in files.items())
        raise InputError(f"the numbers of lines differ: {counts}. Give each file one line for each example.")
    return list(zip(*files.values(), strict=False))


def _decode(data: bytes, path: str | Path) -> str:
    if data.startswith(_BINARY_MARKS):
        raise InputError(f"{path} is a workbook, archive or other binary file. Save it as CSV or plain text.")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # A file that has any valid multi-byte character is damaged UTF-8, not another encoding.
        if encoding != "utf-8" or not data.decode("utf-8", "ignore").isascii():
            line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
            raise InputError(f"{path}, line {line}: not valid {encoding}. Save the file as UTF-8.") from None
        _log.warning("%s is not UTF-8; reading it as Windows-1252.", path)
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: holds a NUL byte, so it is not text. Save the file as UTF-8.")
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    for high_bytes, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    return "utf-8"
