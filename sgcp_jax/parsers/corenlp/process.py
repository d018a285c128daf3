"""CoreNLP as a child process, reached through pipes."""

import contextlib
import logging
import os
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from sgcp_jax.errors import InputError
from sgcp_jax.parsers.corenlp import install
from sgcp_jax.parsers.corenlp.lines import parse_by_lines
from sgcp_jax.runtime.java import find_java
from sgcp_jax.syntax.tree import Tree

_log = logging.getLogger(__name__)
_DRIVER = Path(__file__).with_name("ParseLines.java")


class CoreNLPProcess:
    """Starts Java at the first sentence and keeps it until `close`. Without a `model`, it takes the best there is."""

    def __init__(self, model: str | None = None) -> None:
        self._model = model
        self._java: _Java | None = None
        self._lock = threading.Lock()

    @property
    def identity(self) -> str:
        return " ".join(jar.name for jar in install.find_jars() if "stanford" in jar.name)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree | None]:
        return parse_by_lines(sentences, self._exchange)

    def close(self) -> None:
        if self._java is not None:
            self._java.stop()
            self._java = None

    def _exchange(self, lines: list[str]) -> list[str]:
        with self._lock:
            self._java = self._java or _Java(java_command(self._model))
            try:
                return self._java.exchange(lines)
            except BaseException:
                self.close()  # Answers left in the pipe would be taken for those of the next batch.
                raise


class _Java:
    def __init__(self, command: list[str]) -> None:
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._messages)
        self.stop = weakref.finalize(self, _stop, self._process, self._messages)

    def exchange(self, lines: list[str]) -> list[str]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        with contextlib.suppress(BrokenPipeError):  # Reported below, with Java's own words.
            requests.write("\n".join([*lines, "", ""]).encode("utf-8", "replace"))
            requests.flush()
        trees = [answers.readline().decode() for _ in lines]
        if not trees[-1]:
            status = self._process.wait()
            self._messages.seek(0)
            said = self._messages.read().decode(errors="replace").strip()[-1000:]
            raise InputError(
                f"CoreNLP stopped with status {status}. It needs a JDK of version 11 or later and 3 GB of "
                f"memory. Java said:\n{said}"
            )
        return trees


def _stop(process: "subprocess.Popen[bytes]", messages: IO[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), messages, process:
        process.kill()


def java_command(wanted: str | None) -> list[str]:
    jars, java = install.find_jars(), find_java("CoreNLP")
    model = install.find_model(jars, wanted)
    if model not in (wanted, install.SHIFT_REDUCE):
        _log.warning(
            "%s has no shift-reduce model, so the PCFG model is used: it is slower and its trees differ from "
            "the published ones. Unset CORENLP_HOME and run `sgcp install-corenlp` to get the other.",
            jars[0].parent,
        )
    # The JVM's own warnings would otherwise go to standard output, among the trees.
    options = ["-Xmx3g", "-XX:+UseParallelGC", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr"]
    return [java, *options, "-cp", os.pathsep.join(map(str, jars)), str(_DRIVER), model]
