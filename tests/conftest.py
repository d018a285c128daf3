"""Keeps the tests off the network, makes JAX strict, and trains the one model that many tests share."""

import gc
import importlib.metadata
import logging.handlers
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import filelock
import jaxtyping
import pytest

# Compiling takes far longer than running these small programs. XLA aborts on a flag that it does not know.
_QUICK_COMPILING = "--xla_backend_optimization_level=0"
if importlib.metadata.version("jaxlib").startswith("0.10."):
    _QUICK_COMPILING += " --xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
gc.set_threshold(100_000)  # Tracing makes many objects that live on, which the collector would keep looking through.

# `make check-accelerator` runs the parity tests on JAX's default device, and all in float32, as a TPU has no float64.
_ON_ACCELERATOR = os.environ.get("SGCP_TEST_ACCELERATOR") == "1"
_FLOAT32_TOLERANCE = 1e-4
if _ON_ACCELERATOR:
    os.environ.update(JAX_DEFAULT_MATMUL_PRECISION="highest")
else:
    os.environ.update(JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="1", XLA_FLAGS=_QUICK_COMPILING)

os.environ.update(
    JAX_NUMPY_RANK_PROMOTION="raise",
    JAX_NUMPY_DTYPE_PROMOTION="strict",
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    NO_GCE_CHECK="true",
    DO_NOT_TRACK="1",
    GRADIO_ANALYTICS_ENABLED="False",
    FSSPEC_GCS_TOKEN="anon",
    no_proxy="127.0.0.1",
)
os.environ.pop("CORENLP_URL", None)
os.environ.pop("SGCP_BACKBONES", None)

# The shapes in the annotations of the networks and losses are checked at run time.
_SHAPE_CHECKED = {
    "nn": "attention bart bert cky dense dropout gpt2 gru search stored t5 top_k transformer tree_encoder",
    "nn.seq2seq": "hints loss network",
    "nn.recurrent": "likelihood lstm",
    "models.scpn": "loss network",
    "models.cgen": "loss network sphere",
    "models.sivae": "loss network",
    "models.sgcp": "context encoders forcing loss network readout shortcuts steering",
    "models.sgcp_bart": "loss network",
    "models.judge": "loss network",
    "models.judge.small": "loss network",
    "models.chart_parser": "loss network",
    "models.classifier": "loss network",
}
jaxtyping.install_import_hook(
    [f"sgcp_jax.{package}.{module}" for package, modules in _SHAPE_CHECKED.items() for module in modules.split()],
    "beartype.beartype",
)

FIXTURES = Path(__file__).parent / "fixtures"
AWKWARD = (FIXTURES / "awkward-sentences.txt").read_text(encoding="utf-8").splitlines()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A temporary folder that all the processes of one test run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(autouse=True, scope="session")
def _offline_with_a_cache_of_its_own(shared_folder):
    from tensorflow_datasets.core.utils import gcs_utils

    from sgcp_jax.runtime.cache import keep_compilations

    gcs_utils._is_gcs_disabled = True
    os.environ["SGCP_CACHE_DIR"] = str(shared_folder / "cache")
    keep_compilations()


@pytest.fixture(autouse=True)
def _log_as_a_library():
    """A command takes over the package's logger, which would hide later tests' messages from `caplog`."""
    logger = logging.getLogger("sgcp_jax")
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.INFO)


@pytest.fixture(scope="session")
def _feedback_warnings():
    handler = logging.handlers.BufferingHandler(capacity=1000)
    handler.setLevel(logging.WARNING)
    logging.getLogger("sgcp_jax.training.feedback").addHandler(handler)
    return handler.buffer


@pytest.fixture(autouse=True)
def training_warnings(_feedback_warnings):
    """A run only warns if its examples fail. This fails the test that trained it, unless that takes the warning."""
    yield _feedback_warnings
    messages = [record.getMessage() for record in _feedback_warnings]
    _feedback_warnings.clear()
    assert messages == []


@pytest.fixture
def float64():
    import jax

    with jax.enable_x64(not _ON_ACCELERATOR):
        yield


def tolerance(in_float64):
    """The absolute error that a parity test with the fixture `float64` allows."""
    return _FLOAT32_TOLERANCE if _ON_ACCELERATOR else in_float64


# `make test-quick` leaves out the tests that train, start Java or a browser, or compile many programs.
_SLOW_FIXTURES = {"demo_run", "unbroken"}
_SLOW_MARKS = {"corenlp", "browser"}
_SLOW_PATHS = """
    cli/test_hosts.py models/amrpg models/chart_parser models/classifier models/sgcp/test_additions.py
    models/sgcp/test_improved.py models/sgcp/test_independence.py nn/test_bert.py nn/test_t5.py nn/test_transformer.py
    pins/test_behaviour.py robustness runtime/test_buckets.py runtime/test_formats.py test_quality.py training
    nn/test_adapters.py nn/test_bart.py nn/test_gpt2.py models/sgcp_bart/test_training.py models/judge/test_trained.py
    test_best_tier.py models/sgcp/test_modes.py models/judge/test_small.py runtime/test_forks.py
    paraphraser/test_workers.py paraphraser/test_workers_libraries.py models/test_baselines.py
""".split()  # noqa: SIM905


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        is_listed = any(item.path.is_relative_to(FIXTURES.parent / path) for path in _SLOW_PATHS)
        if is_listed or marks & _SLOW_MARKS or _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("corenlp") is None:
        return
    from sgcp_jax import InputError
    from sgcp_jax.parsers.corenlp.install import find_jars

    stop = pytest.fail if os.environ.get("SGCP_REQUIRE_CORENLP") else pytest.skip
    if shutil.which("java") is None:
        stop("CoreNLP needs Java, and `java` is not on PATH")
    try:
        find_jars()
    except InputError:
        stop("CoreNLP is not installed; run `sgcp install-corenlp`")


@pytest.fixture(scope="session")
def corenlp():
    from sgcp_jax.parsers import open_parser

    parser = open_parser("corenlp")
    yield parser
    parser.close()


def train_demo(workdir):
    """Runs the embedded default with XLA's usual optimisations, which repay their time over its 800 steps."""
    command = [sys.executable, "-m", "sgcp_jax.train", f"--workdir={workdir}"]
    done = subprocess.run(command, env=os.environ | {"XLA_FLAGS": ""}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture(scope="session")
def demo_run(shared_folder):
    """The work folder of the embedded default. The first process that needs it trains it."""
    workdir = shared_folder / "demo"
    with filelock.FileLock(shared_folder / "demo.lock"):
        if not (workdir / "checkpoints/latest/800").exists():
            train_demo(workdir)
    return workdir


@pytest.fixture(scope="session")
def demo_model(demo_run, tmp_path_factory):
    from sgcp_jax import cli

    folder = tmp_path_factory.mktemp("demo") / "model"
    assert cli.main(["export", str(demo_run), "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def shipped():
    from sgcp_jax import Paraphraser

    return Paraphraser.load()


@pytest.fixture
def sgcp(capsys):
    """Runs the command in this process, and gives its status, output and messages."""
    from sgcp_jax import cli

    def run(*arguments):
        capsys.readouterr()
        return cli.main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
