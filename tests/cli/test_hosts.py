"""Bulk generation on several devices and hosts."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.text.tokens import gist
from tests.conftest import free_port
from tests.training.runs import finish


def test_two_hosts_of_two_devices_write_what_one_process_does(demo_model, tmp_path, sgcp):
    pairs = list(itertools.islice(DemoCorpus().pairs("val"), 61))
    sources, templates = [pair.source.text for pair in pairs], [pair.target.parse for pair in pairs]
    sources[3], templates[50] = "", "(S (NP"
    for name, lines in (("sources", sources), ("templates", templates)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    flags = ["paraphrase", f"--model={demo_model}", f"--input={tmp_path}/sources", f"--templates={tmp_path}/templates"]

    command = [Path(sys.executable).with_name("sgcp"), *flags, f"--coordinator=127.0.0.1:{free_port()}"]
    processes = []
    for index in range(2):
        with (tmp_path / f"{index}.txt").open("w") as output:
            streams = {"stdout": output, "stderr": subprocess.PIPE, "text": True}
            job = [*command, "--num-processes=2", f"--process-id={index}"]
            processes.append(subprocess.Popen(job, env=os.environ | {"JAX_NUM_CPU_DEVICES": "2"}, **streams))
    (status, messages), (other_status, _) = map(finish, processes)
    assert (status, other_status) == (0, 0) and "line 51: " in messages

    expected = sgcp(*flags)[1]
    outputs = zip(pairs, expected.splitlines(), strict=True)
    right = [line for pair, line in outputs if gist(line) == gist(pair.target.text)]
    assert len(right) > 50  # All but the two spoilt rows can be right. Copies of the sources would agree too.
    assert [(tmp_path / f"{index}.txt").read_text() for index in range(2)] == [expected, ""]
