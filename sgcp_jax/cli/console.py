"""How every command speaks: results on standard output, messages on standard error, no traceback for a mistake."""

import argparse
import contextlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import NoReturn

from tqdm import tqdm

from sgcp_jax.cli import controls
from sgcp_jax.errors import InputError
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.text import nltk_import

_log = logging.getLogger("sgcp_jax")

# Exit statuses. The last two are those that a shell reports after SIGINT and SIGPIPE.
_SUCCESS = 0
_FAILURE = 1
_USER_MISTAKE = 2
_INTERRUPTED = 130
_BROKEN_PIPE = 141


class ArgumentParser(argparse.ArgumentParser):
    """A parser whose errors, which may repeat an argument, hold no control character."""

    def error(self, message: str) -> NoReturn:
        """Prints the usage and the message, and exits with status 2."""
        super().error(controls.escaped(message))


class _MessageHandler(logging.Handler):
    """Writes each message to standard error, after "warning: " or "error: " if it is one."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + controls.escaped(record.getMessage()), file=sys.stderr)  # Keeps clear of a progress bar.


def run_command(command: Callable[[], int | None], is_quiet: bool = False) -> int:
    """Runs `command` and returns the exit status, which is its own if it gives one."""
    tune_process()
    _set_up_streams()
    _log.setLevel(logging.ERROR if is_quiet else logging.INFO)
    silence = _silenced_libraries() if is_quiet else contextlib.nullcontext()
    with controls.guarded_streams(hides_bars=is_quiet), silence:
        return _exit_status(command)


def tune_process() -> None:
    """Makes the changes for speed that suit a process of our own, and that a library may not make to its user's."""
    reuse_freed_memory()
    nltk_import.leave_out_optional_parts()


def _exit_status(command: Callable[[], int | None]) -> int:
    try:
        status = command()
        sys.stdout.flush()
    except InputError as error:
        _log.error("%s", error)
        return _USER_MISTAKE
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        _discard_output()
        return _BROKEN_PIPE
    except (OSError, FloatingPointError) as error:  # A full disk, say, or a training run that diverged.
        _log.error("%s", error)
        return _FAILURE
    except (MemoryError, RuntimeError, ValueError) as error:
        if not _is_out_of_memory(error):
            raise
        _log.error("out of memory (%.200s). Raise config.train.accumulate, or lower --beam.", error)
        return _FAILURE
    except KeyboardInterrupt:
        _log.error("interrupted")
        return _INTERRUPTED
    return status or _SUCCESS


def _set_up_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if isinstance(sys.stderr, io.TextIOWrapper):  # On Windows, one that is redirected would use the code page.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    _log.handlers = [_MessageHandler()]
    _log.propagate = False


@contextlib.contextmanager
def _silenced_libraries() -> Iterator[None]:
    """Keeps back the notes and warnings of libraries too, but not their errors."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _discard_output() -> None:
    """Points standard output at nothing, since Python flushes it once more on exit and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _is_out_of_memory(error: Exception) -> bool:
    """Returns whether Python or JAX ran out of memory. JAX says so only in its message."""
    return isinstance(error, MemoryError) or str(error).startswith("RESOURCE_EXHAUSTED")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Prints the rows under the header, in columns that line up.

    >>> print_table(["Metric", "Score"], [["BLEU", "42.73"], ["ROUGE-L", "68.10"]])
    Metric   Score
    BLEU     42.73
    ROUGE-L  68.10
    """
    shown_rows = [[controls.on_one_line(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*shown_rows, strict=True)]
    for row in shown_rows:
        padded_cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        print("  ".join(padded_cells).rstrip())
