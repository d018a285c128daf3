"""Installs CoreNLP from Maven into the user's cache, and finds an installation."""

import logging
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import user_path

# This version and model gave the field's published trees; docs/parser.md has the comparison.
VERSION = "3.9.2"
SHIFT_REDUCE = "edu/stanford/nlp/models/srparser/englishSR.ser.gz"
PCFG = "edu/stanford/nlp/models/lexparser/englishPCFG.ser.gz"
_TAGGER = "edu/stanford/nlp/models/pos-tagger/english-left3words/english-left3words-distsim.tagger"
_ARTIFACT = f"edu.stanford.nlp:stanford-corenlp:{VERSION}"

_log = logging.getLogger(__name__)


def cache_home() -> Path:
    """Returns the folder in the user's cache into which CoreNLP is installed."""
    return platformdirs.user_cache_path("sgcp-jax") / f"corenlp-{VERSION}"


def find_jars() -> list[Path]:
    """Returns the jars of `CORENLP_HOME` if that is set, or else of the installation in the cache."""
    chosen_home = os.environ.get("CORENLP_HOME")
    home = user_path(chosen_home) if chosen_home else cache_home()
    jars = sorted(home.glob("*.jar"))
    if jars:
        return jars
    if chosen_home:
        raise InputError(f"CORENLP_HOME is {chosen_home}, which holds no jar. Set it to CoreNLP's folder, or unset it.")
    raise InputError("this needs Stanford CoreNLP. Run `sgcp install-corenlp`, or set CORENLP_HOME.")


def find_model(jars: list[Path], wanted: str | None = None) -> str:
    """Returns the parser model that is `wanted`, or without one the best in `jars`. Raises if they lack it."""
    contents = _contents(jars)
    candidates = [wanted] if wanted else [SHIFT_REDUCE, PCFG]
    for model in candidates:
        if model in contents:
            return model
    raise InputError(f"{jars[0].parent} has no {wanted or 'English parser model'}. Add CoreNLP's models jar to it.")


def _contents(jars: list[Path]) -> set[str]:
    """Returns the names of all the files in the jars."""
    names: set[str] = set()
    for jar in jars:
        try:
            with zipfile.ZipFile(jar) as archive:
                names.update(archive.namelist())
        except (OSError, zipfile.BadZipFile):
            raise InputError(f"{jar} is damaged. Delete {jar.parent} and install CoreNLP again.") from None
    return names


def install() -> Path:
    """Installs CoreNLP unless it is there already, and returns its folder."""
    home = cache_home()
    if any(home.glob("*.jar")):
        return home
    maven = shutil.which("mvn")
    if maven is None:
        raise InputError(
            "installing CoreNLP needs Maven and a JDK, and `mvn` is not on PATH. Install them (on Debian: "
            "apt install maven default-jdk-headless), or set CORENLP_HOME to a copy of CoreNLP."
        )
    _log.info("fetching CoreNLP %s and its English models (1 GB) with Maven", VERSION)
    home.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
        staged = Path(scratch, "staged")
        _fetch(maven, _ARTIFACT, staged)
        _fetch(maven, f"{_ARTIFACT}:jar:models-english", staged)
        _keep_parser_models(staged / f"stanford-corenlp-{VERSION}-models-english.jar")
        staged.replace(home)  # Only a whole installation ever appears under that name.
    return home


def _fetch(maven: str, artifact: str, folder: Path) -> None:
    command = [maven, "-B", "-q", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    # Run in the scratch folder, where no project's pom.xml can interfere.
    run = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True, errors="replace")
    if run.returncode != 0:
        messages = (run.stdout + run.stderr).strip().splitlines()
        excerpt = "\n".join(messages[:3])
        raise InputError(f"Maven could not fetch {artifact}. Check the network and try again. It said:\n{excerpt}")


def _keep_parser_models(jar: Path) -> None:
    """Strips the models jar of all that parsing does not need. Nine tenths of it serve other tasks."""
    slim = jar.with_suffix(".slim")
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(slim, "w") as target:
        for name in (SHIFT_REDUCE, PCFG, _TAGGER):
            target.writestr(name, source.read(name))
    slim.replace(jar)
