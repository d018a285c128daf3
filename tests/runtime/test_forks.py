"""A process that was forked after JAX had started gets an error at once, and one forked before works."""

import json
import subprocess
import sys

import pytest

# It needs a process of its own, in which JAX has not started. The alarm ends a child that hangs.
PROGRAM = """
import json, os, signal
import jax.numpy as jnp

TEXT = "We left because it was late."

def in_a_fork(name, work):
    if os.fork() == 0:
        signal.alarm(120)
        try:
            outcome = str(work())
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
        print(json.dumps({name: outcome}), flush=True)
        os._exit(0)
    os.wait()

def parse_after_using_jax():
    jnp.ones(2).sum()
    from sgcp_jax.parsers import open_parser
    return open_parser("tests/fixtures/format-1/parser").parse([["We", "left"]])[0].tokens()

def load():
    from sgcp_jax import Paraphraser
    return Paraphraser.load()

in_a_fork("before JAX has started", parse_after_using_jax)
jnp.ones(2).sum()
in_a_fork("first import", load)

import pickle
from sgcp_jax import augment, check, evaluate
from sgcp_jax.parsers import open_parser
model = load()
pickled = pickle.dumps(model)
parser = open_parser()
parser.identity
in_a_fork("load", load)
in_a_fork("paraphrase", lambda: model.paraphrase(TEXT))
in_a_fork("exemplars", lambda: model.paraphrase_batch([TEXT, TEXT], like=[TEXT, "It was late."]))
in_a_fork("unpickled", lambda: pickle.loads(pickled).paraphrase(TEXT))
in_a_fork("parser", lambda: parser.parse([["We", "left"]]))
in_a_fork("check", lambda: check([TEXT], ["We left."], judge="small"))
in_a_fork("augment", lambda: augment([{"text": TEXT}], column="text", model=model))
in_a_fork("evaluate", lambda: evaluate([TEXT], [TEXT], sources=[TEXT], judge="small"))
in_a_fork("BLEU", lambda: round(evaluate([TEXT], [TEXT], metrics="bleu")["bleu"]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of a fork that came before the import")
def test_only_what_would_hang_is_refused(pytestconfig):
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = {name: outcome for line in done.stdout.splitlines() for name, outcome in json.loads(line).items()}
    assert len(outcomes) == PROGRAM.count('\nin_a_fork("')
    assert outcomes.pop("before JAX has started") == "('We', 'left')"
    assert outcomes.pop("BLEU") == "100"
    for name, outcome in outcomes.items():
        assert outcome.startswith("InputError: this process was forked") and "'spawn'" in outcome, name
