"""A file that is written in steps, goes on after a kill, and takes its name only when it is whole."""

import contextlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import Self

import filelock

from sgcp_jax.errors import InputError


class Output(contextlib.ExitStack):
    """`job` must differ between jobs that would write different files."""

    def __init__(self, path: Path, job: str) -> None:
        super().__init__()
        self._path, self._job = path, job
        self._partial, self._progress, self._lock = (
            path.with_name(f"{path.name}.{suffix}") for suffix in ("partial", "progress", "lock")
        )
        self.counts: Counter[str] = Counter()
        self.steps = 0

    @staticmethod
    def check_vacant(path: Path) -> None:
        if path.exists():
            raise InputError(f"{path} already exists. Name another file, or delete it.")

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as opened:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                opened.enter_context(filelock.FileLock(self._lock, timeout=0))
            except filelock.Timeout:
                raise InputError(
                    f"another process is writing {self._path}. Wait for it, or name another file."
                ) from None
            except OSError as error:
                raise InputError(f"cannot write {self._path}: {error.strerror}. Name another file.") from None
            opened.callback(self._lock.unlink, missing_ok=True)
            self.check_vacant(self._path)
            size = self._resume()
            self._note(size)
            self._file = opened.enter_context(self._partial.open("ab"))
            self._file.truncate(size)
            self._file.seek(size)
            self.push(opened.pop_all())
        return self

    def write(self, text: str, counts: Counter[str]) -> None:
        self._file.write(text.encode("utf-8", "replace"))
        self._file.flush()
        os.fsync(self._file.fileno())
        self.steps += 1
        self.counts.update(counts)
        self._note(self._file.tell())

    def finish(self) -> None:
        self._file.close()
        self.check_vacant(self._path)
        self._partial.replace(self._path)
        self._progress.unlink()

    def _resume(self) -> int:
        """The number of bytes that are done."""
        if not self._partial.exists():
            return 0
        try:
            noted = json.loads(self._progress.read_bytes())
            if not noted["size"]:
                return 0
            if noted["job"] == self._job and noted["size"] <= self._partial.stat().st_size:
                self.steps, self.counts = noted["steps"], Counter(noted["counts"])
                return noted["size"]
        except (OSError, ValueError, LookupError, TypeError):
            pass
        raise InputError(
            f"{self._partial} is unfinished work for another table, model or options. Give the same ones to go on "
            "with it, or delete it to start afresh."
        )

    def _note(self, size: int) -> None:
        staged = self._progress.with_name(f"{self._progress.name}.tmp")
        with staged.open("w", encoding="utf-8") as file:
            json.dump({"job": self._job, "steps": self.steps, "size": size, "counts": self.counts}, file)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(self._progress)
