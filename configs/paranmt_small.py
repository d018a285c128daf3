"""SGCP on ParaNMT-small with the paper's settings: those of QQP-Pos, with a larger vocabulary.

    python -m sgcp_jax.train --config=paranmt_small --data=runs/paranmt-small --workdir=runs/paranmt

It has never been run on that corpus.
"""

import runpy
from pathlib import Path

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    config = runpy.run_path(str(Path(__file__).with_name("qqp_pos.py")))["get_config"]()
    config.model.vocab_size = 50_000
    config.train.steps = 470_000  # About 15 epochs; the paper gives no number.
    return config
