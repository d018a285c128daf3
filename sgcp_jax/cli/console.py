"""How every command speaks: results on standard output, messages on standard error, no traceback for a mistake."""

import io
import logging
import os
import sys
from collections.abc import Callable

from tqdm import tqdm

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.memory import reuse_freed_memory

_log = logging.getLogger("sgcp_jax")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)  # Keeps clear of a progress bar.


def run_command(command: Callable[[], int | None]) -> int:
    """Runs `command` and returns the exit status, which is its own if it gives one."""
    reuse_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    _log.handlers, _log.propagate = [_Messages()], False
    _log.setLevel(logging.INFO)
    try:
        status = command()
        sys.stdout.flush()
    except InputError as error:
        _log.error("%s", error)
        return 2
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, FloatingPointError) as error:  # A full disk, say, or a training run that diverged.
        _log.error("%s", error)
        return 1
    except (MemoryError, RuntimeError, ValueError) as error:
        if not isinstance(error, MemoryError) and not str(error).startswith("RESOURCE_EXHAUSTED"):
            raise
        _log.error("out of memory (%.200s). Raise config.train.accumulate, or lower --beam.", error)
        return 1
    except KeyboardInterrupt:
        _log.error("interrupted")
        return 130
    return status or 0


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in [header, *rows]:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
