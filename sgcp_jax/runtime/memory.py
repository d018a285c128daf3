"""Tunes the C allocator for XLA's CPU backend."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_MMAP_MAX = -4
_M_ARENA_MAX = -8
_DEFAULT_MMAP_MAX = 65536
_DEFAULT_MMAP_THRESHOLD_MAX = 32 * 2**20

_tuned_library: ctypes.CDLL | None = None  # A program that only imports this package keeps its allocator as it is.


def reuse_freed_memory() -> None:
    """Keeps glibc from handing large blocks back to the system. Call it before JAX starts its threads.

    XLA allocates a step's working memory anew at every step, and faulting those pages in again can cost a
    third of the time. The setting is for the whole process, so only our own commands make it.
    """
    global _tuned_library
    library, _ = platform.libc_ver()
    if library == "glibc":
        _tuned_library = ctypes.CDLL(None)
        mallopt = _tuned_library.mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_MMAP_THRESHOLD, _DEFAULT_MMAP_THRESHOLD_MAX)  # It counts only after `stop_reusing_large_blocks`.
        mallopt(_M_TRIM_THRESHOLD, -1)  # Never. The greatest threshold is 2 GB, and a step of BART frees more.
        mallopt(_M_ARENA_MAX, 1)  # Only the main arena can hold large blocks.


def stop_reusing_large_blocks() -> None:
    """Lets glibc hand the largest blocks back as soon as they are freed, as it does by default.

    XLA may take a batch's working memory before it has freed the last one's, and the heap would then keep both.
    """
    if _tuned_library:
        _tuned_library.mallopt(_M_MMAP_MAX, _DEFAULT_MMAP_MAX)


def release_freed_memory() -> None:
    """Hands the heap's free pages back to the system, which a long run must do now and then.

    Whenever something small and lasting settles in the block that a step has freed, the next step needs a new one.
    """
    if _tuned_library:
        _tuned_library.malloc_trim(ctypes.c_size_t(0))
