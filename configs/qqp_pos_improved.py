import runpy
from pathlib import Path

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    config = runpy.run_path(str(Path(__file__).with_name("qqp_pos_compact.py")))["get_config"]()
    config.model.look_ahead = True
    config.model.context_layer = True
    config.model.joint_gate = True
    return config
