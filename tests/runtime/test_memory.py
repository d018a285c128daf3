"""The allocator's settings are for a whole process, so they are tried in a child."""

import platform
import subprocess
import sys

import pytest

BLOCK = 200_000_000
PROGRAM = f"""
import os
from pathlib import Path
from sgcp_jax.runtime import memory

def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

memory.reuse_freed_memory()
start = resident()
block = b"x" * {BLOCK}
lasting = b"x" * {BLOCK // 20}  # It keeps the block from the top of the heap.
del block
kept = resident() - start
memory.release_freed_memory()
print(kept, resident() - start)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it tunes glibc")
def test_a_freed_block_is_kept_until_it_is_released():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    kept, left = map(int, done.stdout.split())
    assert kept > 0.9 * BLOCK
    assert left < 0.2 * BLOCK
