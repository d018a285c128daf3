"""Tunes the C allocator for XLA's CPU backend."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_M_ARENA_MAX = -8


def reuse_freed_memory() -> None:
    """Keeps glibc from handing large blocks back to the system. Call it before JAX starts its threads.

    XLA allocates a step's working memory anew at every step, and faulting those pages in again can cost a
    third of the time. The setting is for the whole process, so only our own commands make it.
    """
    library, _ = platform.libc_ver()
    if library == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)  # Never. The greatest threshold is 2 GB, and a step of BART frees more.
        mallopt(_M_ARENA_MAX, 1)  # Only the main arena can hold large blocks.
