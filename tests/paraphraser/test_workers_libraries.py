"""The programs in docs/scaling.md, each run with two workers."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas
import pytest

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs/scaling.md").read_text(encoding="utf-8")

# A Ray that stays on loopback and looks nothing up.
RAY_ENVIRONMENT = {
    # Without this, Ray replaces 127.0.0.1 by the address that it finds by pointing a socket at a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_DATA_USAGE_CLUSTER_METRICS_DISABLED": "1",
}
IN_A_LOCAL_CLUSTER = """
import os, pathlib, runpy, sys
import ray
from ray._private.accelerators import get_all_accelerator_resource_names

# Unless it finds this file, Ray asks the clouds' metadata addresses where it runs, even with statistics off.
pathlib.Path.home().joinpath("ray_bootstrap_config.yaml").write_text("{}")
ray.init(
    address="local",
    num_cpus=3,  # Two for the workers, and one to read and write.
    num_gpus=0,
    resources=dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0),  # What is given is not detected.
    include_dashboard=False,
    object_store_memory=100 * 2**20,
    _node_ip_address="127.0.0.1",
    _temp_dir=os.environ["HOME"],
)
try:
    assert ray.util.get_node_ip_address() == "127.0.0.1"
    runpy.run_path(sys.argv[1], run_name="__main__")
finally:
    ray.shutdown()
"""


def block(language, containing=""):
    [text] = [text for text in re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL) if containing in text]
    return text


def run(arguments, folder, environment):
    (folder / "rows.csv").write_text(block("csv"))
    compiled = {"JAX_COMPILATION_CACHE_DIR": f"{os.environ['SGCP_CACHE_DIR']}/compiled"}  # What other tests have made.
    compiled["JAX_COMPILATION_CACHE_MAX_SIZE"] = str(2**30)  # With a limit, JAX locks the folder.
    environment = os.environ | compiled | environment
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-5000:]
    return done


def test_datasets_map(tmp_path):
    (tmp_path / "program.py").write_text(block("python", "from datasets"))
    done = run(["program.py"], tmp_path, {"HF_HOME": str(tmp_path / "hub"), "HF_DATASETS_OFFLINE": "1"})
    assert done.stdout == block("text")
    assert "num_proc=2" in done.stderr and "couldn't be hashed" not in done.stderr


def test_ray_map_batches(tmp_path):
    (tmp_path / "program.py").write_text(block("python", "import ray"))
    with tempfile.TemporaryDirectory(dir="/tmp") as home:  # The paths of its sockets must be short.
        run(["-c", IN_A_LOCAL_CLUSTER, "program.py"], tmp_path, RAY_ENVIRONMENT | {"HOME": home})

    rows = pandas.read_csv(tmp_path / "rows.csv")
    labels = dict(zip(rows.text, rows.label, strict=True))
    augmented = pandas.read_parquet(tmp_path / "augmented")
    is_added = augmented.text != augmented.original
    assert sorted(augmented.text[~is_added]) == sorted(rows.text)
    assert augmented.original[is_added].nunique() >= 3  # So each of the two batches has added some.
    assert list(augmented.label) == [labels[original] for original in augmented.original]
