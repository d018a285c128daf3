"""Where the commands keep what they can make again, such as compiled programs and encoded examples."""

import atexit
import contextlib
import functools
import hashlib
import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from sgcp_jax.text.files import user_path

_MOST_COMPILED_BYTES = 2**30


def cache_folder(name: str) -> Path:
    """A folder in the user's cache or, if that cannot be written, one that lasts as long as this process."""
    folder = user_path(os.environ.get("SGCP_CACHE_DIR") or platformdirs.user_cache_path("sgcp-jax")).absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return _temporary(name)
    return folder


def remembered(name: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for that key before, if that is still there and whole. It spares a resumed run a pass."""
    path = cache_folder(name) / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    with contextlib.suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum.decode("latin-1") == hashlib.sha256(content).hexdigest():
            return content
    content, staged = make(), path.with_suffix(f".{os.getpid()}")
    staged.write_bytes(f"{hashlib.sha256(content).hexdigest()}\n".encode() + content)
    staged.replace(path)
    return content


@functools.cache
def _temporary(name: str) -> Path:
    folder = tempfile.mkdtemp(prefix=f"sgcp-{name}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def keep_compilations() -> None:
    """Turns on JAX's persistent cache, unless the user has. It is the whole process's, so only commands call this."""
    import jax

    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = cache_folder("compiled")
        _drop_damaged_programs(folder)
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_compilation_cache_max_size", _MOST_COMPILED_BYTES)  # With a limit, JAX also locks it.
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


def _drop_damaged_programs(folder: Path) -> None:
    """JAX would warn of an entry that a kill or a full disk cut short, at every run, and never replace it."""
    for entry in folder.glob("*-cache"):
        if not entry.with_name(entry.name.removesuffix("cache") + "atime").exists():  # That is written second.
            entry.unlink(missing_ok=True)
    show = warnings.showwarning

    def show_or_drop(message: Warning | str, *arguments: Any, **keywords: Any) -> None:
        if found := re.match(r"Error \w+ persistent compilation cache entry for '(\w+)", str(message)):
            for entry in folder.glob(f"{found[1]}-*-cache"):
                entry.unlink(missing_ok=True)
        else:
            show(message, *arguments, **keywords)

    warnings.showwarning = show_or_drop
