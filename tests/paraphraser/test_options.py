import argparse
import inspect

import pytest

from sgcp_jax import Paraphraser
from sgcp_jax.cli import rewriting
from sgcp_jax.paraphraser.options import ABOUT, Options


def test_every_option_is_a_flag_that_reaches_the_paraphraser():
    parser = argparse.ArgumentParser()
    rewriting.add_arguments(parser)
    flags = "--like=Go --height=3 --select=rouge -n2 --beam=5 --keep=a --keep=b --min-score=0.5 --seed=-1 --tokenized"
    assert Options(**rewriting.settings(parser.parse_args(flags.split()))) == Options(
        like="Go", height=3, select="rouge", n=2, beam=5, keep=["a", "b"], min_score=0.5, seed=-1, tokenized=True
    )


@pytest.mark.parametrize("method", [Paraphraser.paraphrase, Paraphraser.paraphrase_batch])
def test_help_lists_every_option(method):
    assert list(inspect.signature(method).parameters)[2:] == list(ABOUT)
    assert "min_score: leave out" in method.__doc__


def test_a_misspelt_option_is_refused(shipped):
    with pytest.raises(TypeError, match="hieght"):
        shipped.paraphrase("It rains today.", hieght=2)
