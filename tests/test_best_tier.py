"""`sgcp-bart` and the judge `large` on their real backbones, as a user runs them."""

import json
import os
import subprocess
import sys

import pytest
from huggingface_hub import try_to_load_from_cache

from sgcp_jax import Paraphraser, check
from sgcp_jax.runtime.model_folder import read_model
from tests.paraphraser.test_markup import check_marked_up
from tests.test_quality import count_acceptable, first_outputs

# The child reports its own peak: that of a process started from here would include this one's memory.
COMMAND = """
import sys
from pathlib import Path
from sgcp_jax import cli
status = cli.main(sys.argv[1:])
[peak] = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")]
print(peak.split()[1], file=sys.stderr)
sys.exit(status)
"""
WRONG = {
    "He was bitten by a snake.": "A snake bitten he.",
    "Plants absorb carbon dioxide from the air.": "Carbon dioxide is absoured by plants from the air.",
    "The committee will review your application.": "Your application was reviewed by the committee.",
    "Maria wrote the report yesterday.": "The report was written by Maria.",
    "I lost my card.": "My card can be lost by me.",
    "How do I change your address?": "Change your address how do I?",
    "Many flowers are pollinated by bees.": "Many flowers are pollinated by bees.",
    "Whom did the coach blame?": "Who blamed the coach?",
    "For whom was the statue made?": "Who made the statue?",
    "Don't sign unless a lawyer agrees.": "If a lawyer agrees, don't sign.",
    "My coach wants me to rest.": "I want to rest.",
    "How many guests can the hall seat?": "How many guests does the hall have?",
    "Sumo began in Japan.": "Japanumo began.",
    "The window was broken by a ball.": "A ball broken the window.",
    "The dogs chased the van.": "The van were chased by the dogs.",
    "The teacher graded the essays.": "The essays was graded by the teacher.",
    "When does the shop close?": "At what time do the shop close?",
    "We must fix the roof.": "The roof must be fix.",
    "i cant find my order": "i ca n't find my order .",
}
RIGHT = {
    "The teacher graded the essays.": "The essays were graded by the teacher.",
    "Maria wrote the report yesterday.": "The report was written by Maria yesterday.",
    "Don't sign unless a lawyer agrees.": "Unless a lawyer agrees, don't sign.",
    "Whom did the coach blame?": "Who was blamed by the coach?",
    "Sumo began in Japan.": "Japan is where sumo began.",
    "How much does a ticket to Rome cost?": "What is the cost of a ticket to Rome?",
}


@pytest.fixture(scope="module", autouse=True)
def _backbones():
    judge = read_model("large").description.settings
    for location in (
        read_model("sgcp-bart").description.settings["backbone"],
        judge["entailment"],
        judge["language_model"],
    ):
        name, revision = location.split("@")
        if not isinstance(try_to_load_from_cache(name, "model.safetensors", revision=revision), str):
            pytest.skip(f"{name} is not in the Hugging Face cache; .ci/run downloads it where the Hub can be reached")


def test_the_judge_rejects_these_kinds_of_fault_and_passes_right_outputs():
    pairs = [*WRONG.items(), *RIGHT.items()]
    verdicts = check(*zip(*pairs, strict=True))
    assert [pair for pair, verdict in zip(pairs, verdicts, strict=True) if not verdict.warnings] == list(RIGHT.items())


@pytest.mark.parametrize("tail", ["\N{MELTING FACE}" * 400, "\x01" * 1500], ids=["emoji", "controls"])
def test_a_run_of_characters_that_only_one_backbone_counts_is_too_long(tail):
    [verdict] = check(["The shop is open."], [f"The shop is closed. {tail}"])
    assert verdict.score == 0 and "limit" in verdict.warnings[0]


@pytest.fixture(scope="module")
def best(_backbones):
    return Paraphraser.load("sgcp-bart")


def test_markup_survives(best):
    check_marked_up(best, n=1)


def test_it_rewrites_in_a_given_template(best):
    floor = 22  # Of 32. The fixture lists few rewordings, so it counts some right outputs as wrong.
    assert count_acceptable(first_outputs(best)) >= floor


@pytest.mark.skipif(sys.platform != "linux", reason="it reads its memory from /proc")
def test_the_command_gives_right_answers_within_three_gigabytes():
    acceptable = {
        "Where did Anna leave the keys?": [
            "Where were the keys left by Anna?",
            "In what place did Anna leave the keys?",
            "In which place did Anna leave the keys?",
            "What was the place where Anna left the keys?",
            "What is the place where Anna left the keys?",
            "Tell me where Anna left the keys.",
            "Name the place where Anna left the keys.",
            "Anna left the keys where?",
        ],
        "Send it to bob@example.com by 5 pm.": [
            "By 5 pm, send it to bob@example.com.",
            "Have it sent to bob@example.com by 5 pm.",
            "It should be sent to bob@example.com by 5 pm.",
            "I want it sent to bob@example.com by 5 pm.",
            "I'd like it sent to bob@example.com by 5 pm.",
        ],
    }
    command = [sys.executable, "-c", COMMAND, "paraphrase", "--model=sgcp-bart", "--format=jsonl", *acceptable]
    done = subprocess.run(command, env=os.environ | {"XLA_FLAGS": ""}, capture_output=True, text=True, check=True)
    for line, answers in zip(done.stdout.splitlines(), acceptable.values(), strict=True):
        [best] = json.loads(line)["paraphrases"]
        assert best["text"] in answers and best["warnings"] == []
    assert int(done.stderr.split()[-1]) * 1024 < 3e9
