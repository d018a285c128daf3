import pytest

from sgcp_jax import train
from tests.training.runs import TINY


@pytest.fixture
def run(capsys):
    def call(workdir, *flags):
        capsys.readouterr()
        return train.main([f"--workdir={workdir}", *flags]), capsys.readouterr().err

    return call


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    assert train.main([f"--workdir={workdir}", *TINY]) == 0
    return workdir
