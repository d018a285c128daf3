"""Programs written against a release keep working."""

import re

from sgcp_jax import Paraphraser
from tests.pins.surface import RECORD, surface

RELEASED = set(RECORD.read_text().splitlines())
# The default of min_score is now None, which means what 0.0 did with every model and judge of the release.
RELEASED = {re.sub(r"(\(min_score|--min-score nargs=None default)=0\.0", r"\1=None", line) for line in RELEASED}
# These were required, and Rasa's YAML and rows in memory do without them.
RELEASED = {re.sub(r"^augment\((column|out)\)", r"augment(\1=None)", line) for line in RELEASED}
RELEASED = {re.sub(r"^(sgcp augment --column .*required=)True", r"\1False", line) for line in RELEASED}
# It takes one file, as before, or several.
RELEASED = {line.replace("sgcp evaluate outputs nargs=None", "sgcp evaluate outputs nargs=+") for line in RELEASED}


def test_no_released_name_argument_flag_or_key_is_gone():
    assert sorted(RELEASED - surface()) == []


def test_the_listing_notices_a_name_that_goes(monkeypatch):
    monkeypatch.delattr(Paraphraser, "close")
    assert "Paraphraser.close" in RELEASED - surface()
