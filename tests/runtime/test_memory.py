"""The allocator's settings are for a whole process, so they are tried in a child."""

import platform
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it tunes glibc")

PROGRAM = """
import os
from pathlib import Path
from sgcp_jax.runtime import memory

def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

size = 200_000_000
memory.reuse_freed_memory()
{before}
start = resident()
block = b"x" * size
lasting = b"x" * (size // 20)  # It keeps the block from the top of the heap.
del block
{after}
print((resident() - start) / size)
"""


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [("", "", 1), ("", "memory.release_freed_memory()", 0), ("memory.stop_reusing_large_blocks()", "", 0)],
)
def test_the_share_of_a_freed_block_that_stays_in_memory(before, after, expected):
    program = PROGRAM.format(before=before, after=after)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx(expected, abs=0.2)


def test_a_program_that_only_imports_the_package_keeps_its_allocator():
    program = "import ctypes; from sgcp_jax.runtime import memory; ctypes.CDLL = None; "
    program += "memory.stop_reusing_large_blocks(); memory.release_freed_memory()"
    subprocess.run([sys.executable, "-c", program], check=True)
