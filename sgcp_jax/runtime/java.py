"""Finds Java, which CoreNLP and METEOR run on."""

import os
import shutil
from pathlib import Path

from sgcp_jax.errors import InputError


def find_java(needed_by: str) -> str:
    """Returns the `java` program on PATH or in JAVA_HOME. `needed_by` is named in the error if there is none."""
    java = shutil.which("java")
    home = os.environ.get("JAVA_HOME")
    if not java and home:
        java = shutil.which("java", path=Path(home, "bin"))
    if not java:
        raise InputError(f"{needed_by} needs Java, and `java` is not on PATH. Install a JDK of version 11 or later.")
    return java
