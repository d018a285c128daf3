"""`sgcp evaluate` with several systems."""

import csv
import io
import json

import pytest
import sacrebleu

from sgcp_jax import evaluate

REFERENCES = [f"the shop number {row} closes at six today ." for row in range(20)]
SOURCES = [f"today at six , shop number {row} closes ." for row in range(20)]
SYSTEMS = {
    "ours": [line.replace("today", "now") for line in REFERENCES],
    "alike": [line.replace("today", "now") for line in REFERENCES[:-1]] + REFERENCES[-1:],
    "better": REFERENCES,
}
HOSTILE = "=SUM(A1) | <b>a_b</b> & 5% \\input{x}"


@pytest.fixture
def table(sgcp, tmp_path):
    for name, lines in {**SYSTEMS, "ref": REFERENCES, "src": SOURCES}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))

    def run(*flags, systems=SYSTEMS, sources=True):
        files = [tmp_path / f"{name}.txt" for name in systems]
        files += ["--references", tmp_path / "ref.txt", *["--sources", tmp_path / "src.txt"] * sources]
        return sgcp("evaluate", *files, "--samples=500", "--metrics=bleu,rouge1", *flags)

    return run


def test_each_row_has_the_systems_own_scores_and_is_tested_against_the_first(table):
    found = json.loads(table("--format=json")[1])
    assert (found["rows"], found["baseline"], list(found["systems"])) == (20, "ours", ["Source copied", *SYSTEMS])
    for name, outputs in {"Source copied": SOURCES, **SYSTEMS}.items():
        scores = {key: cell["score"] for key, cell in found["systems"][name].items()}
        assert scores == pytest.approx(evaluate(outputs, REFERENCES, metrics="bleu,rouge1"))
    p_values = [cells["bleu"]["p_value"] for cells in found["systems"].values()]
    assert p_values == [1 / 501, None, 1.0, 1 / 501]

    bleu = sacrebleu.BLEU(lowercase=True, tokenize="none", force=True)
    assert bleu.corpus_score(SYSTEMS["ours"], [REFERENCES]).score == pytest.approx(
        found["systems"]["ours"]["bleu"]["score"]
    )
    assert found["signatures"]["bleu"].endswith(str(bleu.get_signature()))


@pytest.mark.parametrize(
    ("format", "rows"),
    [
        ("table", ["ours           75.06    87.50\n", "100.00*  100.00*\n"]),
        ("markdown", ["| --- | ---: | ---: |", "| ours | 75.06 | 87.50 |", r"| better | 100.00\* | 100.00\* |"]),
        ("latex", [r"\begin{tabular}{lrr}", r"ours & $75.06$ & $87.50$ \\", r"better & $100.00^{*}$"]),
    ],
)
def test_the_formats_for_reading_have_marks_and_signatures(table, format, rows):
    status, output, _ = table(f"--format={format}")
    assert status == 0 and [row for row in rows if row not in output] == []
    assert "*" not in next(line for line in output.splitlines() if "alike" in line)
    assert "differs from ours at p" in output and "ROUGE-1: mean F1" in output and "tok:none" in output


def test_a_name_stays_text_in_every_format(table):
    def named(format):
        return table(f"--format={format}", f"--name={HOSTILE}\r\x1b[2J", systems=["ours"])[1]

    assert r"| =SUM(A1) \| \<b\>a\_b\</b\> \& 5% \\input{x} \\u001b\[2J |" in named("markdown")
    assert r"a\_b\textless{}/b\textgreater{} \& 5\% \textbackslash{}input\{x\}" in named("latex")
    assert f"{HOSTILE} \\u001b[2J  75.06" in named("text")
    copied, ours = csv.DictReader(io.StringIO(named("csv"), newline=""))
    assert ours["System"].startswith(f"'{HOSTILE}") and ours["BLEU p"] == "" and "sacrebleu" in ours["BLEU signature"]
    assert float(ours["ROUGE-1"]) == 87.5 and float(copied["BLEU p"]) < 0.01


def test_latex_makes_no_dash_or_quotation_mark_of_a_name(table):
    output = table("--format=latex", '--name=a---b !`"', systems=["ours"])[1]
    assert r"a-{}-{}-b !\textasciigrave{}\texttt{\char34} &" in output


def test_one_system_without_sources_has_no_copied_row_and_no_test(table):
    output = table("--format=markdown", systems=["ours"], sources=False)[1]
    assert "| ours |" in output and "Source copied" not in output and "differs" not in output
    assert table(systems=["ours"])[1].startswith("Metric ")


@pytest.mark.parametrize(
    ("flags", "systems", "message"),
    [
        (["--name=a"], SYSTEMS, "3 files of outputs but 1 of --name"),
        (["--name=a", "--name=a"], ["ours", "better"], "the same name"),
        (["--name=a", "--name=a "], ["ours", "better"], "the same name"),
        (["--name= "], ["ours"], "is blank"),
        (["--samples=19"], SYSTEMS, "fewer than 20"),
        (["--name=Source copied"], ["ours"], "the same name"),
        ([], ["ours", "ours"], "the same name"),
        ([], ["ours", "absent"], "absent.txt"),
        (["--samples=2000000"], SYSTEMS, "at most 1000000"),
    ],
)
def test_mistakes(table, flags, systems, message):
    status, output, messages = table(*flags, systems=systems)
    assert (status, output) == (2, "") and message in messages
