"""Encoded examples on disk, read in any order. Files are read, not mapped, so memory does not grow with them."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.runtime.cache import cache_folder
from sgcp_jax.runtime.folders import checksum

_KEPT = 12  # The most stores in the cache. A run has two.
_ROWS_AT_ONCE = 1 << 14
_RECORDS, _INDEX, _SUMMARY = "records", "index", "summary.json"

Places = Int[np.ndarray, "example 2"]  # Each record's first byte and number of bytes.


class Record(NamedTuple):
    parts: Sequence[np.ndarray]  # Of integers. They are read back flattened.
    sizes: Sequence[int]  # What the example needs of each padded axis.


class Store:
    """The records that `encode` yields; it yields None for an example that it leaves out.

    They are cached under `key`, which must hold all that they depend on, so a resumed run need not encode again.
    """

    def __init__(self, key: str, encode: Callable[[], Iterable[Record | None]]) -> None:
        folder = cache_folder("examples") / hashlib.sha256(key.encode()).hexdigest()[:32]
        try:
            self._open(folder)
        except (OSError, ValueError, LookupError):
            shutil.rmtree(folder, ignore_errors=True)
            _write(folder, encode())
            self._open(folder)

    def _open(self, folder: Path) -> None:
        summary = json.loads((folder / _SUMMARY).read_bytes())
        if summary["sha256"] != _checksums(folder):
            raise ValueError(f"{folder} is damaged")
        self._count: int = summary["count"]
        self.left_out: int = summary["left_out"]
        self.greatest_sizes: list[int] = summary["greatest_sizes"]
        self._records, self._index = (os.open(folder / name, os.O_RDONLY) for name in (_RECORDS, _INDEX))
        for descriptor in (self._records, self._index):
            weakref.finalize(self, os.close, descriptor)
        os.utime(folder)

    def __len__(self) -> int:
        return self._count

    def index(self) -> Iterator[tuple[Places, Int[np.ndarray, "example axis"]]]:
        """The place and sizes of every record, some thousands at a time."""
        columns = 2 + len(self.greatest_sizes)
        for row in range(0, self._count, _ROWS_AT_ONCE):
            block = os.pread(self._index, 8 * columns * _ROWS_AT_ONCE, 8 * columns * row)
            rows = np.frombuffer(block, np.int64).reshape(-1, columns)
            yield rows[:, :2], rows[:, 2:]

    def read(self, places: Places) -> list[list[np.ndarray]]:
        """The parts of each record."""
        return [_unpack(os.pread(self._records, size, start)) for start, size in places.tolist()]


def _pack(parts: Sequence[np.ndarray]) -> bytes:
    """The bounds of the parts, and then the parts. The first bound is thus also the number of bounds."""
    bounds = list(itertools.accumulate((part.size for part in parts), initial=len(parts) + 1))
    return np.concatenate([bounds, *parts], axis=None, dtype=np.int32).tobytes()


def _unpack(packed: bytes) -> list[np.ndarray]:
    numbers = np.frombuffer(packed, np.int32)
    return [numbers[start:end] for start, end in itertools.pairwise(numbers[: numbers[0]].tolist())]


def _write(folder: Path, records: Iterable[Record | None]) -> None:
    _evict(folder.parent)
    staged = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        count, left_out, greatest = 0, 0, list[int]()
        with (staged / _RECORDS).open("wb") as data, (staged / _INDEX).open("wb") as index:
            for record in records:
                if record is None:
                    left_out += 1
                    continue
                place = (data.tell(), data.write(_pack(record.parts)))
                index.write(np.array([*place, *record.sizes], np.int64).tobytes())
                count, greatest = count + 1, list(map(max, greatest or record.sizes, record.sizes))
        summary = {"count": count, "left_out": left_out, "greatest_sizes": greatest, "sha256": _checksums(staged)}
        (staged / _SUMMARY).write_text(json.dumps(summary))
        with contextlib.suppress(OSError):  # Another process wrote the same store first.
            staged.rename(folder)
    except OSError as error:
        raise OSError(f"cannot keep encoded examples in {folder.parent} ({error}). Set SGCP_CACHE_DIR.") from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _checksums(folder: Path) -> list[str]:
    return [checksum(folder / name) for name in (_RECORDS, _INDEX)]


def _evict(cache: Path) -> None:
    """Deletes the stores that were used longest ago. A process that has one open can go on reading it."""
    with contextlib.suppress(FileNotFoundError):  # Another process is doing the same.
        for folder in sorted(cache.iterdir(), key=lambda path: -path.stat().st_mtime)[_KEPT - 1 :]:
            shutil.rmtree(folder, ignore_errors=True)
