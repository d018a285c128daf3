"""The shipped small judge on each kind of fault, and a new one from a table to its verdicts."""

import random

import pytest
from judge_head import write

from sgcp_jax import InputError, check, cli, train
from sgcp_jax.models.judge.examples import read_examples
from tests.conftest import FIXTURES

WRONG = """
The teacher graded the essays. | The essays was graded by the teacher.
The window was broken by a ball. | A ball broken the window.
He was bitten by a snake. | A snake bitten he.
Plants absorb carbon dioxide from the air. | Carbon dioxide is absoured by plants from the air.
The committee will review your application. | Your application was reviewed by the committee.
Maria wrote the report yesterday. | The report was written by Maria.
Shakespeare wrote Hamlet around 1600. | Hamlet around 1600 was written by Shakespeare.
I lost my card. | My card can be lost by me.
How do I change your address? | Change your address how do I?
Many flowers are pollinated by bees. | Many flowers are pollinated by bees.
Why Did Bob Smith Leave Paris In May? | Why Do Bob Smith Leave Paris?
He is 5'11" because he grew. | Because he grew, he is 5'11.
Whom did the coach blame? | Who blamed the coach?
For whom was the statue made? | Who made the statue?
Don't sign unless a lawyer agrees. | If a lawyer agrees, don't sign.
My coach wants me to rest. | I want to rest.
How many guests can the hall seat? | How many guests does the hall have?
Sumo began in Japan. | Japanumo began.
i cant find my order | i ca n't find my order .
Where did Anna leave the keys? | What did Anna leave keys?
How much does a ticket to Rome cost? | How much do Rome cost?
We left because it was late. | It was late, we left because.
Where did the driver park the van? | Tell me when the driver parked the van.
If it rains, I will stay at home. | You will stay at home if it rains.
The shop closes at six. | At six, the shop closed.
You may leave when the bell rings. | When the bell rings, you must leave.
Turn off the heating. | Turn the heating on.
The nurse checked my pulse. | Your pulse was checked by the nurse.
We met the guide at the station on Monday. | On Monday, we met the guide.
We ran out of milk, so I went to the shop. | I went to the shop so we ran out of milk.
When Mark got home, he fed the cat. | He fed the cat when Mark got home.
If he doesn't pay, I won't go. | I'll go if he doesn't pay.
How do I reset my password? | Do how I reset my password?
The dog chased the cat. | The cat was flurbed by the dog.
"""
RIGHT = """
The teacher graded the essays. | The essays were graded by the teacher.
He was bitten by a snake. | A snake bit him.
Maria wrote the report yesterday. | The report was written by Maria yesterday.
Shakespeare wrote Hamlet around 1600. | Hamlet was written by Shakespeare around 1600.
We will go unless it rains. | Unless it rains, we will go.
Where did the driver park the van? | Tell me where the driver parked the van.
If it rains, I will stay at home. | I will stay at home if it rains.
Turn off the heating. | Turn the heating off.
The nurse checked my pulse. | My pulse was checked by the nurse.
How do I fix a leaking tap? | Tell me how to fix a leaking tap.
"""


def passed(table):
    pairs = [tuple(line.split(" | ")) for line in table.strip().splitlines()]
    verdicts = check(*zip(*pairs, strict=True), judge="small")
    return {pair: not verdict.warnings for pair, verdict in zip(pairs, verdicts, strict=True)}


def test_it_warns_of_every_kind_of_fault():
    assert [pair for pair, passes in passed(WRONG).items() if passes] == []


def test_it_passes_right_outputs():
    assert [pair for pair, passes in passed(RIGHT).items() if not passes] == []


def test_a_verdict_does_not_depend_on_the_other_rows():
    source = "The dog chased the cat."
    [alone] = check([source], ["The cat was chased by the dog."], judge="small")
    among, long, too_long = check([source] * 3, ["The cat was chased by the dog.", "a " * 150, "a " * 200], "small")
    assert among.score == pytest.approx(alone.score, abs=1e-5) and long.warnings
    assert too_long == (0, ("the source or the output is over the judge's limit of 200 words.",))


def test_a_new_one_learns_from_labels_and_from_scores(tmp_path):
    """In its table, an output that ends in "badly" means something else, and one with "oddly" has a low score."""
    rng = random.Random(0)
    rows = ["source\toutput\tsame_meaning\tgrammatical\tscore\n"]
    for _ in range(150):
        source, output = (" ".join(rng.choices("cat dog sun map box red".split(), k=3)) for _ in range(2))  # noqa: SIM905
        source += " well badly oddly"  # Only a source's words enter the vocabulary.
        for ending, labels in (("well", "1\t1\t"), ("badly", "0\t1\t"), ("oddly", "\t\t0.3")):
            rows.append(f"{source}\t{output} {ending}\t{labels}\n")
    (tmp_path / "rows.tsv").write_text("".join(rows))
    flags = [
        "model.embedding_size=8",
        "model.hidden_size=8",
        "data.buckets=()",
        "train.steps=300",
        "train.batch_size=32",
    ]
    flags = [f"--config.{flag}" for flag in (*flags, "train.learning_rate=1e-2", "train.dropout=0.0")]
    config = FIXTURES.parents[1] / "configs/small_judge.py"
    assert train.main([f"--config={config}", *flags, f"--data={tmp_path}/rows.tsv", f"--workdir={tmp_path}/run"]) == 0
    assert cli.main(["export", f"{tmp_path}/run", "--out", f"{tmp_path}/model"]) == 0

    outputs = [f"dog cat sun {ending}" for ending in ("well", "badly", "oddly")]
    scores = [
        verdict.score for verdict in check(["cat dog map well badly oddly"] * 3, outputs, judge=tmp_path / "model")
    ]
    assert scores == pytest.approx([1, 0, 0.3], abs=0.1)
    write(str(tmp_path / "rows.tsv"), tmp_path / "model", tmp_path / "fitted", threshold=0.5)
    assert [
        not verdict.warnings for verdict in check(["cat dog map well badly oddly"] * 3, outputs, tmp_path / "fitted")
    ] == [1, 0, 0]


@pytest.mark.parametrize("score", ["high", "1.5", "nan"])
def test_a_score_that_is_no_probability_is_refused(tmp_path, score):
    (tmp_path / "rows.csv").write_text(f"source,output,same_meaning,grammatical,score\na b,b a,,,{score}\n")
    with pytest.raises(InputError, match="line 2: the score is"):
        list(read_examples(str(tmp_path / "rows.csv")))
