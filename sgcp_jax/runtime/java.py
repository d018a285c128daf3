"""Finds Java, which CoreNLP and METEOR run on."""

import os
import shutil
from pathlib import Path

from sgcp_jax.errors import InputError


def find_java(needed_by: str) -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java") or (home and shutil.which("java", path=Path(home, "bin")))
    if not java:
        raise InputError(f"{needed_by} needs Java, and `java` is not on PATH. Install a JDK of version 11 or later.")
    return java
