"""The three sets of intents: small draws to train on, the test sets, and the test sets' paraphrases."""

import random
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1]))
from labels import unmasked

from sgcp_jax.text.files import TextFile

# SNIPS's makers call its held-out part "validate", and it is the one that papers test on.
TEST_FILES = {"clinc150": "test.tsv", "banking77": "test.tsv", "snips": "dev.tsv"}
SEEDS = range(5)
SIZES = (5, 10)  # Rows of each class.

_OUT_OF_SCOPE = "oos"  # CLINC150's class for all other requests, which is left out.
_PARAPHRASES = Path(__file__).with_name("test-paraphrases.tsv")


class Example(NamedTuple):
    """A request with its intent, and its line in its file."""

    text: str
    label: str
    line: int


def read(path: Path) -> list[Example]:
    """Returns the rows of one of a set's files."""
    _header, *lines = TextFile(path)
    examples = [Example(*line.split("\t"), number) for number, line in enumerate(lines, 2)]
    return [example for example in examples if example.label != _OUT_OF_SCOPE]


def drawn(data: Path, name: str, per_class: int, seed: int) -> list[Example]:
    """Returns some training rows of each class. With one seed, a smaller draw is part of a larger."""
    by_label = defaultdict(list)
    for example in read(data / "utterances" / name / "train.tsv"):
        by_label[example.label].append(example)
    rng = random.Random(f"{name} {seed}")
    draw = []
    for label in sorted(by_label):
        rng.shuffle(by_label[label])
        draw += by_label[label][:per_class]
    return draw


def test_sets(data: Path, name: str) -> dict[str, list[Example]]:
    """Returns the official test set, and the same rows in the words of a large language model."""
    official = read(data / "utterances" / name / TEST_FILES[name])
    _header, *lines = TextFile(_PARAPHRASES)
    rows = [line.split("\t") for line in lines]
    masked = {int(line): paraphrase for its_name, line, paraphrase in rows if its_name == name}
    reworded = [example._replace(text=unmasked(masked[example.line], example.text)) for example in official]
    return {"official": official, "paraphrased": reworded}
