import json

import pytest

from sgcp_jax import InputError, Paraphraser, check, evaluate

SOURCES = ["The shop is not open.", "We left because it was late.", "It rains.", ""]
CANDIDATES = ["The shop is open.", "Because it was late, we left.", " ", "It rains."]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "sources.txt").write_text("\r\n".join(SOURCES) + "\r\n", encoding="utf-8-sig")
    (tmp_path / "outputs.txt").write_text("\n".join(CANDIDATES))
    return tmp_path / "outputs.txt", "--sources", tmp_path / "sources.txt", "--judge=rules"


def test_each_pair_gets_a_verdict_and_one_that_cannot_be_judged_says_why():
    verdicts = check([*SOURCES, "a" * 10_001], [*CANDIDATES, "It rains."], judge="rules")
    assert [verdict.warnings for verdict in verdicts] == [
        ("a negation was lost.",),
        (),
        ("the candidate has no words.",),
        ("the source has no words.",),
        ("the source is over the limit of 10000 characters.",),
    ]
    assert [verdict.score for verdict in verdicts[2:]] == [0, 0, 0]


def test_the_command_prints_a_line_for_each_line(sgcp, files):
    status, output, messages = sgcp("check", *files)
    assert (status, messages) == (0, "1 of 4 passed\n")
    assert output.splitlines()[1:3] == ["1.00\tok", "0.00\tthe candidate has no words."]

    records = [json.loads(line) for line in sgcp("check", *files, "--format=jsonl")[1].splitlines()]
    assert len(records) == 4
    assert records[1] == {"source": SOURCES[1], "candidate": CANDIDATES[1], "score": 1.0, "warnings": []}


def test_files_of_different_lengths_are_refused(sgcp, files):
    files[0].write_text("The shop is open.\n")
    status, output, messages = sgcp("check", *files)
    assert (status, output) == (2, "") and "the numbers of lines differ" in messages


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a b"], []), "1 sources but 0 candidates"),
        (("a b", ["b a"]), "`sources` is of type str"),
        ((["a b"], ["b a"], "lrage"), "no judge called 'lrage'"),
        ((["a b"], ["b a"], ""), "no judge called ''"),
        ((["a b"], ["b a"], "chart"), "no judge called 'chart'"),
        ((["a b"], ["b a"], None), "`judge` is of type NoneType"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        check(*arguments)


def test_evaluate_gives_the_pass_rate_only_with_a_judge():
    outputs = CANDIDATES[:2]
    assert evaluate(outputs, outputs, sources=SOURCES[:2], metrics="pass_rate", judge="rules") == {"pass_rate": 50}
    with pytest.raises(InputError, match="pass_rate needs sources and a judge"):
        evaluate(outputs, outputs, sources=SOURCES[:2], metrics="pass_rate")


def test_the_rules_notice_a_changed_name_or_number_and_a_copy():
    source = "Please send 500 dollars to Anna today."
    outputs = ["Today, please send 900 dollars to Maria.", "today , please send 500 dollars to anna .", source]
    verdicts = check([source] * 3, outputs, judge="rules")
    assert [verdict.warnings[:1] for verdict in verdicts] == [
        ("the output lacks '500', 'Anna'.",),
        (),
        ("the output is the source, unchanged.",),
    ]


def test_a_mistyped_judge_is_refused_before_any_model_is_read():
    with pytest.raises(InputError, match="no judge called 'lrage'"):
        Paraphraser.load("no/such/folder", judge="lrage")
