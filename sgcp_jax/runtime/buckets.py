"""Lets a folder be a `gs://` path. All work is done on a copy in the cache, as buckets cannot lock or rename."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import filelock

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.cache import cache_folder
from sgcp_jax.runtime.folders import CLAIM, LOCK, FolderFormat, locked
from sgcp_jax.text.files import user_path

_SCHEME = "gs://"


class Output(NamedTuple):
    path: Path
    publish: Callable[[], None]  # Sends the changes so far to the bucket, if there is one.


def in_bucket(location: str | Path) -> bool:
    """Refuses any other URL, which would pass for a local folder with an odd name."""
    if not isinstance(location, str) or not re.match(r"[A-Za-z][A-Za-z0-9+]+:/", location):
        return False
    if not re.match(f"{_SCHEME}[^/]", location):
        raise InputError(f"{location} is neither a local folder nor {_SCHEME}BUCKET/PATH. Give one of those.")
    return True


@contextlib.contextmanager
def reading(location: str | Path, folder_format: FolderFormat) -> Iterator[Path]:
    """The folder, or an up-to-date copy of it."""
    if not in_bucket(location):
        yield user_path(location)
        return
    copy = _Copy(str(location), folder_format, "read")
    with copy.named_as_bucket():
        with filelock.FileLock(copy.home / LOCK):  # The processes of one host share it.
            copy.download(for_writing=False)
        yield copy.path


@contextlib.contextmanager
def writing(location: str | Path, folder_format: FolderFormat) -> Iterator[Output]:
    """As `reading`. The copy is published and deleted when the block ends without an error."""
    if not in_bucket(location):
        yield Output(user_path(location), lambda: None)
        return
    copy = _Copy(str(location), folder_format, "write")
    with copy.named_as_bucket(), locked(copy.home):
        copy.download(for_writing=True)
        yield Output(copy.path, copy.upload)
        copy.upload()
        shutil.rmtree(copy.path)


class _Copy:
    def __init__(self, url: str, folder_format: FolderFormat, purpose: str) -> None:
        try:
            import gcsfs
        except ImportError:
            raise InputError(f"{url} is in a bucket. Install sgcp-jax with its `gcs` extra.") from None
        self._url, self._format = url.rstrip("/"), folder_format
        self._root = self._url.removeprefix(_SCHEME)
        self.home = cache_folder("buckets") / f"{purpose}-{hashlib.sha256(self._url.encode()).hexdigest()[:16]}"
        self.path = self.home / "copy"
        self.path.mkdir(parents=True, exist_ok=True)
        with self._errors("open", InputError):
            self._bucket = gcsfs.GCSFileSystem(use_listings_cache=False)
        self._published: dict[str, tuple[int, int]] = {}

    @contextlib.contextmanager
    def named_as_bucket(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            message = str(error).replace(str(self.path), self._url).replace(str(self.home), self._url)
            raise InputError(message) from None

    def download(self, for_writing: bool) -> None:
        with self._errors("list", InputError):
            remote = self._list()
        if self._format.manifest not in remote and CLAIM not in remote:  # It is not ours, and may be vast.
            if remote and for_writing:
                raise InputError(f"{self._url} holds other files. Name a new or empty folder.")
            remote = {}
        stamps = {name: (int(info["size"]), int(info["mtime"].timestamp() * 1e9)) for name, info in remote.items()}
        for name, stamp in self._local().items():
            if stamps.get(name) != stamp:
                (self.path / name).unlink()
        for folder in sorted(self.path.rglob("*/"), reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        for name in stamps.keys() - self._local().keys():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with self._errors("download", OSError), contextlib.suppress(FileNotFoundError):  # A run has moved on.
                self._bucket.get_file(f"{self._root}/{name}", str(self.path / name))
                os.utime(self.path / name, ns=(stamps[name][1],) * 2)
        self._published = self._local()

    def upload(self) -> None:
        """What marks a folder as whole arrives last and goes first. Files that others added are left alone."""
        local, markers = self._local(), (self._format.manifest, *self._format.inner_manifests)
        changed = [name for name, stamp in local.items() if self._published.get(name) != stamp]
        with self._errors("upload", OSError):
            if changed and self._format.manifest not in self._published:
                self._bucket.pipe_file(f"{self._root}/{CLAIM}", self._format.manifest.encode())
                self._published[CLAIM] = (0, 0)
            for name in sorted(changed, key=lambda name: (PurePosixPath(name).name in markers, name)):
                self._bucket.put_file(str(self.path / name), f"{self._root}/{name}", consistency="size")
            gone = self._published.keys() - local.keys()
            for name in sorted(gone, key=lambda name: PurePosixPath(name).name not in markers):
                with contextlib.suppress(FileNotFoundError):
                    self._bucket.rm_file(f"{self._root}/{name}")
        self._published = local

    def _list(self) -> dict[str, Any]:
        found = {path[len(self._root) + 1 :]: info for path, info in self._bucket.find(self._root, detail=True).items()}
        # A name may be any text, such as the `name/` with which a console shows an empty folder.
        return {name: info for name, info in found.items() if {"", ".", ".."}.isdisjoint(name.split("/"))}

    def _local(self) -> dict[str, tuple[int, int]]:
        """The size and time of each file."""
        stats = {path: path.stat() for path in self.path.rglob("*") if path.is_file() and path.name != LOCK}
        return {path.relative_to(self.path).as_posix(): (s.st_size, s.st_mtime_ns) for path, s in stats.items()}

    @contextlib.contextmanager
    def _errors(self, action: str, kind: type[Exception]) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Those of gcsfs, aiohttp and google-auth share no base.
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            raise kind(f"cannot {action} {self._url} ({cause}). Check the bucket's name and your access.") from None
