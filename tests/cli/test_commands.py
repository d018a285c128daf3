import io
import json
import re
import subprocess
import sys

import jax
import pytest

from sgcp_jax.cli.console import run_command
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.named import read_template
from sgcp_jax.text.rouge import rouge_n

PASSIVE = "(S (NP) (VP (VBD) (VP)) (.))"
SOURCE, EXPECTED = "the dog saw the cat .", "the cat was seen by the dog ."


@pytest.fixture
def paraphrase(sgcp, demo_model):
    return lambda *arguments: sgcp("paraphrase", "--model", demo_model, "--tokenized", *arguments)


@pytest.mark.parametrize("module", ["cli", "train"])
def test_help_imports_neither_jax_nor_nltk(module):
    code = (
        f"import atexit, sys; from sgcp_jax.{module} import main;"
        "atexit.register(lambda: print({'jax', 'nltk'} & set(sys.modules))); main(['--help'])"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert output.startswith("usage:") and output.endswith("set()\n")


def test_one_output_line_for_each_input_line(paraphrase, tmp_path):
    (tmp_path / "in.txt").write_text(f"{SOURCE}\r\n\r\nthe\tdog ran\r\nthanks\r\n{SOURCE}", encoding="utf-16")
    (tmp_path / "trees.txt").write_text("\n".join([PASSIVE, "", "(S (NOUN))", PASSIVE, PASSIVE]))
    status, output, messages = paraphrase("--input", tmp_path / "in.txt", "--templates", tmp_path / "trees.txt")
    assert (status, output.splitlines()) == (0, [EXPECTED, "", "the dog ran", "thanks", EXPECTED])
    bad_label, one_word = messages.splitlines()
    assert "trees.txt, line 3: 'NOUN'" in bad_label and "line 4: there is nothing to rewrite" in one_word


def test_several_paraphrases_from_standard_input(paraphrase, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SOURCE.encode())))
    first, second = paraphrase("--input", "-", "--template", PASSIVE, "-n", 2)[1].rstrip("\n").split("\t")
    assert first == EXPECTED != second


def test_json_lines(paraphrase):
    output = paraphrase(SOURCE, "?", "--template", PASSIVE, "--format", "jsonl", "--beam", 1)[1]
    good, empty = map(json.loads, output.splitlines())
    [found] = good["paraphrases"]
    assert (good["source"], good["warnings"], found["text"], found["height"]) == (SOURCE, [], EXPECTED, 3)
    assert found.keys() == {"text", "template", "height", "score", "spans", "warnings"}
    assert found["spans"][0] == {"label": "NP", "text": "the cat"}
    assert (empty["paraphrases"], empty["warnings"]) == ([], ["there is nothing to rewrite in fewer than two words."])


def test_height_and_selection_reach_the_model(paraphrase):
    flags = ["--height", 2, "--select", "rouge", "--judge", "rules", "--format", "jsonl"]
    output = paraphrase(SOURCE, "--template", PASSIVE, *flags)[1]
    [found] = json.loads(output)["paraphrases"]
    assert (found["height"], found["template"]) == (2, "(ROOT (S (NP) (VP) (.)))")
    assert found["score"] == pytest.approx(rouge_n(found["text"], SOURCE, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--template", PASSIVE], "either sentences as arguments or --input"),
        ([SOURCE, "--template", "(S (NOUN))"], "--template: 'NOUN'"),
        (["--input", "absent.txt", "--template", PASSIVE], "absent.txt: No such file"),
        ([SOURCE, "--template", "comand"], "Did you mean 'command'"),
        (["a " * 50_001], "100,000 characters"),
        ([SOURCE, "--svg", __file__], "holds something else"),
        ([SOURCE, "--svg", "absent/a.svg"], "a folder that exists"),
        ([SOURCE, "--min-score", "nan"], "from 0 to 1"),
        ([SOURCE, "--templates", __file__], "the arguments has 1"),
        (["--input", __file__, "--exemplars", "absent.txt"], "absent.txt: No such file"),
        ([SOURCE, "--template", PASSIVE, "--model", "absent"], "absent does not exist"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(paraphrase, arguments, message):
    status, output, messages = paraphrase(*arguments)
    assert (status, output, messages.count("\n")) == (2, "", 1)
    assert message in messages


def test_a_picture_is_written_and_may_be_written_again(paraphrase, tmp_path):
    for _ in range(2):
        assert paraphrase(SOURCE, "--template", PASSIVE, "--svg", tmp_path / "a.svg")[:2] == (0, f"{EXPECTED}\n")
    assert ">seen by the dog</text>" in (tmp_path / "a.svg").read_text()


def test_every_listed_template_can_be_named(sgcp):
    _, *rows = (re.split("  +", line) for line in sgcp("templates")[1].splitlines())
    assert [name for name, *_ in rows[10:]] == ["passive", "active", "clause-last", "split"]
    assert all(read_template(name) == read_tree(tree) for name, tree, _ in rows[:10])


def test_running_out_of_memory_is_told_without_a_traceback(capsys):
    assert run_command(lambda: jax.numpy.zeros((2**30, 2**20)).block_until_ready()) == 1
    assert "config.train.accumulate" in capsys.readouterr().err
