import os
import subprocess
import sys

from sgcp_jax.runtime.cache import cache_folder

# Prints whether a program came from the cache.
COMPILE = """
import jax
from sgcp_jax.runtime.cache import keep_compilations
keep_compilations()
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
events = []
jax.monitoring.register_event_listener(lambda event, **_: events.append(event))
jax.jit(jax.lax.sin)(1.0)
print("/jax/compilation_cache/cache_hits" in events)
"""


def test_compiled_programs_are_kept_and_damaged_ones_replaced(tmp_path):
    def is_cached():
        environment = os.environ | {"SGCP_CACHE_DIR": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", COMPILE], env=environment, capture_output=True, text=True)
        assert "Warning" not in done.stderr
        return {"True\n": True, "False\n": False}[done.stdout]

    assert not is_cached()
    [entry] = tmp_path.glob("compiled/*-cache")
    entry.write_bytes(entry.read_bytes()[:50])
    (tmp_path / "compiled/unfinished-cache").touch()
    assert [is_cached(), is_cached()] == [False, True]


def test_a_cache_that_cannot_be_written_gives_way_to_a_temporary_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SGCP_CACHE_DIR", str(tmp_path / "file"))
    assert cache_folder("examples").is_dir()
