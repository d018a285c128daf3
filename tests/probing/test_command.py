"""`sgcp probe`: its predictors, its statuses, and going on after a failure."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tests.probing.conftest import TEXTS

BY_OPENING = 'awk \'{ print /^Because/ ? "excuse" : "news" }\''
# It notes what it is asked, fails on the rewrites while the file `broken` exists, and reads a label from `weights`.
FLAKY = """
from pathlib import Path
def predict(texts):
    if Path("broken").exists() and "If it rains, we will stay home." not in texts and "Thanks" not in texts:
        raise RuntimeError("out of quota")
    with open("asked", "a") as asked:
        asked.writelines(text + "\\n" for text in texts)
    return [Path("weights").read_text() if text.startswith("Because") else "news" for text in texts]
"""
HANGING = """
import os, subprocess, time
def predict(texts):
    child = subprocess.Popen(["sleep", "600"])
    open("pids.tmp", "w").write(f"{os.getpid()} {child.pid}")
    os.rename("pids.tmp", "pids")
    time.sleep(600)
"""


def report_of(outcome):
    status, output, messages = outcome
    assert status == 0, messages
    return json.loads(output)


def assert_all_end(pids):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(600):
        if not any(is_running(int(pid)) for pid in pids.split()):
            return
        time.sleep(0.05)
    pytest.fail(f"one of the processes {pids} is still running")


def test_the_table_that_it_prints(probing):
    status, output, _ = probing("--predict", "app:predict", "--label-column", "label")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert status == 0 and lines[0] == "4 rows: 3 tested, 1 without a sure rewrite, 0 already wrong"
    assert "all 3 1 33.3% [6.1, 79.2]" in lines and "clause-first 2 1 50.0% [9.5, 90.5]" in lines
    assert lines[-2:] == ["news We left because it was late.", "excuse Because it was late, we left."]


def test_the_printed_flips_spell_out_control_characters(probing):
    Path("rows.csv").write_text("text\nWe left because `a\x1b[31mb` was late.\n")
    status, output, messages = probing("--command", BY_OPENING.replace("excuse", "ex\x1b[2Jcuse"))
    assert status == 0 and "\x1b" not in output + messages
    assert r"ex\u001b[2Jcuse" in output and r"Because `a\u001b[31mb` was late, we left." in output


@pytest.mark.parametrize(
    "predictor",
    [
        ["--predict", "lib/my model.py:Model.predict"],
        ["--command", BY_OPENING],
        ["--command", BY_OPENING + r" | sed 's/$/\t0.93\r/'; echo"],
        ["--command", BY_OPENING + """ | sed 's/.*/{"label": "&"}/'"""],
    ],
)
def test_each_kind_of_predictor_gives_the_same_report(probing, predictor):
    Path("lib").mkdir()
    Path("lib/neighbour.py").write_text(Path("app.py").read_text())
    Path("lib/my model.py").write_text("import neighbour\nclass Model:\n    predict = neighbour.predict\n")
    Path("queue.py").write_text("raise SystemExit('a file of the user is no module of ours')")
    expected = report_of(probing("--predict", "app:predict", "--format", "json"))
    assert [expected[key] for key in ("rows", "tested", "flipped", "flip_rate")] == [4, 3, 1, 1 / 3]
    assert report_of(probing(*predictor, "--format", "json")) == expected


def test_what_a_function_prints_goes_to_standard_error(probing):
    Path("noisy.py").write_text(
        "import os, app\nprint('loading')\n"
        "def predict(texts):\n    os.system('echo raw')\n    return app.predict(texts)"
    )
    status, output, messages = probing("--predict", "noisy:predict", "--format", "json")
    assert (status, json.loads(output)["flipped"]) == (0, 1)
    assert messages == "predictor: loading\npredictor: raw\n"


def test_a_command_gets_each_text_as_one_line_of_plain_data(probing):
    texts = ["$(touch${IFS}made)", "`touch made`;\nx\u2028y", "café"]
    Path("odd.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    status, _, _ = probing("--command", "tee -a seen | sed 's/.*/a/'", table="odd.jsonl")
    assert status == 0 and not Path("made").exists()
    assert Path("seen").read_text(encoding="utf-8").splitlines()[:3] == [texts[0], "`touch made`; x y", "café"]


@pytest.mark.parametrize(
    ("flag", "predictor", "message"),
    [
        ("--predict", "raise KeyError('size')", "crashed: KeyError: 'size' (bad.py, line 3)"),
        ("--predict", "raise SystemExit(0)", "crashed: SystemExit"),
        ("--predict", "print('bye'); os.kill(os.getpid(), 9)", "was killed by signal 9. Its last message was: bye"),
        ("--predict", "return texts[1:]", "gave 3 labels for 4 texts"),
        ("--predict", "return (", "cannot import bad: SyntaxError"),
        ("--command", "echo no model >&2; exit 3", "exited with status 3"),
        ("--command", "echo ready; cat", "gave 5 labels for 4 texts"),
        ("--command", "yes", "does not stop printing"),
    ],
)
def test_a_faulty_predictor_is_one_error(probing, flag, predictor, message):
    Path("bad.py").write_text(f"import os\ndef predict(texts):\n    {predictor}\n")
    status, output, messages = probing(flag, "bad:predict" if flag == "--predict" else predictor, "--out", "flips.csv")
    assert (status, output, messages.count("\n")) == (2, "", 1) and message in messages
    assert not Path("flips.csv").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("nowhere:f", "No module named 'nowhere'"), ("app:f", "app has no 'f'"), ("app:__name__", "is of type str")],
)
def test_a_function_that_cannot_be_opened(probing, name, message):
    status, _, messages = probing("--predict", name)
    assert status == 2 and message in messages


@pytest.mark.parametrize(
    "predictor", [["--predict", "hanging:predict"], ["--command", "sleep 600 & echo $! >pids; wait"]]
)
def test_a_hang_is_stopped_with_all_that_it_started(probing, predictor):
    Path("hanging.py").write_text(HANGING)
    for seconds in (1, 20):  # On a busy machine, Python may take longer than the first to start.
        status, _, messages = probing(*predictor, "--timeout", seconds)
        assert status == 2 and f"no answer within {seconds} s" in messages
        if Path("pids").exists():
            break
    assert_all_end(Path("pids").read_text())


def test_a_killed_command_leaves_no_predictor_behind(tmp_path):
    (tmp_path / "hanging.py").write_text(HANGING)
    program = (
        "from sgcp_jax.probing.child import ChildPredictor\n"
        "with ChildPredictor('function', 'hanging:predict', 600) as predictor:\n    predictor(['text'])"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as process:
        while not (tmp_path / "pids").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    assert_all_end((tmp_path / "pids").read_text())


@pytest.fixture
def after_a_crash(probing):
    """Runs the command again, after a run that labelled all of the table's texts and then crashed."""
    Path("flaky.py").write_text(FLAKY)
    Path("weights").write_text("excuse")
    Path("broken").touch()
    status, _, messages = probing("--predict", "flaky:predict", "--batch-size", "3")
    assert status == 2 and "out of quota" in messages
    Path("broken").unlink()

    def rerun():
        Path("asked").unlink()
        return report_of(probing("--predict", "flaky:predict", "--batch-size", "3", "--format", "json"))

    return rerun


def test_the_same_command_goes_on_and_a_finished_one_starts_afresh(after_a_crash):
    assert after_a_crash()["flipped"] == 1
    assert [text for text in Path("asked").read_text().splitlines() if text in TEXTS] == TEXTS[:1] * 2  # As checks.
    Path("weights").write_text("news")
    assert after_a_crash()["flipped"] == 0
    assert set(TEXTS) < set(Path("asked").read_text().splitlines())


def test_an_edited_predictor_is_asked_for_everything_again(after_a_crash):
    Path("flaky.py").write_text(FLAKY + "# Mended.\n")
    assert after_a_crash()["flipped"] == 1
    assert set(TEXTS) < set(Path("asked").read_text().splitlines())


@pytest.mark.parametrize(("rate", "status"), [("0.3", 1), ("33%", 1), ("0", 1), (1 / 3, 0), ("50%", 0)])
def test_fail_above(probing, rate, status):
    outcome = probing("--predict", "app:predict", "--fail-above", rate, "--format", "json", "--out", "flips.csv")
    assert outcome[0] == status and json.loads(outcome[1])["flipped"] == 1 and Path("flips.csv").exists()


def test_a_run_that_tested_nothing_does_not_pass_a_ci(probing):
    Path("short.csv").write_text("text\nThanks\n")
    status, output, messages = probing("--command", "cat", "--fail-above", "1", "--format", "json", table="short.csv")
    assert (status, json.loads(output)["flip_rate"]) == (2, None) and "error: no row was tested" in messages
    status, _, messages = probing("--command", "cat", table="short.csv")
    assert status == 0 and "warning: no row was tested" in messages


@pytest.mark.parametrize(
    "arguments", [["--fail-above", "5"], ["--fail-above", "nan"], ["--timeout", "0"], ["--command", "cat"]]
)
def test_bad_flags_are_refused(probing, arguments):
    with pytest.raises(SystemExit, match="2"):
        probing("--predict", "app:predict", *arguments)


def test_labels_that_differ_only_in_case_are_warned_of(probing):
    Path("cased.csv").write_text("text,intent\nHello,Account\nThanks,account\n")
    outcome = probing(
        "--command", "sed s/.*/account/", "--label-column", "intent", "--format", "json", table="cased.csv"
    )
    assert "'Account' and 'account' differ only in case" in outcome[2]
    assert [mistake["row"] for mistake in report_of(outcome)["already_wrong"]] == [1]


def test_rasas_yaml_needs_no_column_and_a_table_does(probing, sgcp):
    Path("nlu.yml").write_text(f"nlu:\n- intent: news\n  examples: |\n    - {TEXTS[0]}\n")
    assert report_of(sgcp("probe", "nlu.yml", "--command", BY_OPENING, "--format", "json"))["flipped"] == 1
    status, _, messages = sgcp("probe", "rows.csv", "--command", BY_OPENING)
    assert status == 2 and "Give the one to rewrite with --column" in messages


@pytest.mark.parametrize("name", ["tokens.jsonl", "tokens.csv"])
def test_the_rewrites_of_token_lists_are_sent_as_tokens(probing, name):
    texts = ["Ana flew to Paris on Monday .", "we left because it was late"]
    frame = pd.DataFrame({"text": [text.split() for text in texts]})
    frame.to_json("tokens.jsonl", orient="records", lines=True)
    frame.to_csv("tokens.csv")
    assert probing("--command", "tee -a seen | sed 's/.*/a/'", table=name)[0] == 0
    seen = set(Path("seen").read_text().splitlines())
    assert {"Ana flew to Paris on Monday .", "On Monday , Ana flew to Paris .", "because it was late we left"} < seen
