"""Turns a user's text file into lines, whatever encoding and line ends it was saved with."""

import codecs
import itertools
import logging
import os
import re
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, TypeVar

from sgcp_jax.errors import InputError

STDIN = "-"

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
_BLOCK = 1 << 16
_CRLF = re.compile(r"(?<!\r)\r+\n")  # Looking behind keeps a long run of CRs from taking quadratic time.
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


class TextFile:
    """The lines of a file, or of standard input for `-`. Only CR and LF end a line.

    The file is checked and counted here, so a loop over it meets no bad text. Each loop reads it afresh.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = path
        self._file = _open_seekable(path)
        weakref.finalize(self, self._file.close)
        self._size = self._file.seek(0, os.SEEK_END)  # What is appended later, perhaps our own output, is not read.
        self._encoding = self._checked_encoding()
        self._refuse_nul()
        self._count = sum(1 for _ in self)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        # Joined files carry further byte order marks.
        texts = (text.replace("\ufeff", "") for text in self._texts(self._encoding, "replace"))
        unfinished: list[str] = []
        for text in _with_line_feeds(texts):
            *lines, rest = text.split("\n")
            if lines:
                lines[0], unfinished = "".join([*unfinished, lines[0]]), []
                yield from lines
            unfinished.append(rest)
        if last := "".join(unfinished).removesuffix("\x1a"):  # DOS tools leave an end-of-file character.
            yield last

    def verbatim(self) -> Iterator[str]:
        """The same lines, each with its own line end and with any byte order mark but the file's."""
        unfinished: list[str] = []
        for text in self._texts(self._encoding, "replace"):
            # The last CRs may yet meet an LF.
            end = max(text.rfind("\n"), text.rstrip("\r").rfind("\r")) + 1
            if end:
                yield from _lines_with_ends("".join([*unfinished, text[:end]]))
                unfinished = []
            unfinished.append(text[end:])
        yield from _lines_with_ends("".join(unfinished).removesuffix("\x1a"))

    @property
    def is_plain_utf8(self) -> bool:
        return self._encoding == "utf-8"

    def check_lossless(self) -> None:
        """Refuses a file with bytes that its encoding lacks, and that are read as U+FFFD."""
        if self._encoding == "cp1252" and (line := _first_invalid_line(self._blocks(), self._encoding)):
            raise InputError(f"{self.path}, line {line}: neither UTF-8 nor Windows-1252. Save the file as UTF-8.")

    def _blocks(self) -> Iterator[bytes]:
        for start in range(0, self._size, _BLOCK):
            self._file.seek(start)  # Several loops may be under way.
            size = min(_BLOCK, self._size - start)
            if len(block := self._file.read(size)) < size:
                raise InputError(f"{self.path} shrank while it was being read. Give a file that nothing is writing.")
            yield block

    def _texts(self, encoding: str, errors: str) -> Iterator[str]:
        return codecs.iterdecode(self._blocks(), encoding, errors)

    def _checked_encoding(self) -> str:
        self._file.seek(0)
        head = self._file.read(4096)
        if head.startswith(_BINARY_MARKS):
            raise InputError(f"{self.path} is a workbook, archive or other binary file. Save it as CSV or plain text.")
        encoding = _encoding(head)
        line = _first_invalid_line(self._blocks(), encoding)
        if line is None:
            return encoding
        # A file that has any valid multi-byte character is damaged UTF-8, not another encoding.
        if encoding != "utf-8" or not all(text.isascii() for text in self._texts("utf-8", "ignore")):
            raise InputError(f"{self.path}, line {line}: not valid {encoding}. Save the file as UTF-8.")
        _log.warning("%s is not UTF-8; reading it as Windows-1252.", self.path)
        return "cp1252"

    def _refuse_nul(self) -> None:
        line = 1
        for text in self._texts(self._encoding, "replace"):
            before, nul, _ = text.partition("\0")
            line += before.count("\n")
            if nul:
                raise InputError(
                    f"{self.path}, line {line}: holds a NUL byte, so it is not text. Save the file as UTF-8."
                )


Lines = TextFile | list[str]


def align_lines(files: Mapping[str, Lines], exact: bool = False) -> Iterator[tuple[str, ...]]:
    """Zips files that have one line for each example. Unless `exact`, surplus blank lines at an end do not count.

    Files that differ are refused by this call, before any row is read.
    """
    count = min(map(len, files.values()))
    longer = (lines for lines in files.values() if len(lines) > count)
    if any(exact or line.strip() for lines in longer for line in itertools.islice(lines, count, None)):
        counts = ", ".join(f"{name} has {len(lines)}" for name, lines in files.items())
        raise InputError(f"the numbers of lines differ: {counts}. Give each file one line for each example.")
    return zip(*files.values(), strict=False)


def chunks(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    while chunk := list(itertools.islice(remaining, size)):
        yield chunk


def _open_seekable(path: str | Path) -> IO[bytes]:
    if path == STDIN:
        return _spooled(sys.stdin.buffer)
    try:
        file = user_path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from None
    status = os.fstat(file.fileno())
    if stat.S_ISREG(status.st_mode) and status.st_size:  # Some virtual files have content but no size.
        return file
    with file:
        return _spooled(file)


def _spooled(pipe: IO[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (its TextFile closes it)
    shutil.copyfileobj(pipe, copy)
    return copy


def _with_line_feeds(texts: Iterable[str]) -> Iterator[str]:
    """The same text with LF for each line end. CRs before an LF are part of it; any other CR ends a line."""
    returns = 0  # The CRs at the end of what has been read, whose meaning depends on what follows.
    for text in texts:
        if body := text.rstrip("\r"):
            if not body.lstrip("\r").startswith("\n"):
                yield from itertools.repeat("\n", returns)
            yield _CRLF.sub("\n", body).replace("\r", "\n") if "\r" in body else body
            returns = 0
        returns += len(text) - len(body)
    yield from itertools.repeat("\n", returns)


def _lines_with_ends(text: str) -> Iterator[str]:
    for body, returns, feed in re.findall(r"([^\r\n]*)(\r*)(\n?)", text):
        if feed or (body and not returns):
            yield body + returns + feed
        elif returns:
            yield body + "\r"
            yield from returns[1:]


def _first_invalid_line(blocks: Iterable[bytes], encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for block in blocks:
            state = decoder.getstate()
            try:
                line += decoder.decode(block).count("\n")
            except UnicodeDecodeError:
                decoder.setstate(state)
                for byte in block:  # Counts the lines up to the same error.
                    line += decoder.decode(bytes([byte])).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return line
    return None


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for high_bytes, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    return "utf-8"
