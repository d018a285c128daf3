"""Writes CoreNLP's parses for the shipped models: RUNS/treebank/{questions,statements,cased,more-questions}.trees.

RUNS/qqp-pos must be QQP-Pos, prepared with `--parser corenlp`. Parsing resumes where it stopped.
"""

from pathlib import Path

import command
import corpora
from parsing import write_parses, write_trees

from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.sample import sample

CASED_OF_EACH = 30_000  # Case changes CoreNLP's trees, so the parser is shown both kinds.


def write(data: Path, runs: Path, strict: bool = False) -> None:
    """Writes the four files of trees."""
    barred = corpora.held_out(data) if strict else corpora.held_out_as_shipped(data)
    out = runs / "treebank"
    out.mkdir(exist_ok=True)

    question_parses = _training_parses(runs / "qqp-pos")
    allowed_parses = (parse for question, parse in question_parses.items() if question not in barred)
    write_trees(out / "questions.trees", allowed_parses)

    statements = corpora.usable(corpora.statements(data), barred)
    cased_statements = sample((text for text in statements if not text.islower()), CASED_OF_EACH, seed=0)
    cased_questions = corpora.usable(sample(corpora.cased_questions(data), CASED_OF_EACH, seed=0), barred)
    all_questions = corpora.usable(corpora.cased_questions(data, ("positive-cased", "negative")), barred)
    sentences_by_name = {
        "statements": _in_lower_case(statements),
        "cased": [*cased_statements, *cased_questions],
        "more-questions": [text for text in _in_lower_case(all_questions) if text not in question_parses],
    }
    write_parses(out, sentences_by_name)


def _training_parses(folder: Path) -> dict[str, str]:
    """Returns the parse of each sentence among a prepared corpus's training pairs."""
    parses = {}
    for pair in PreparedData(folder).pairs("train"):
        parses[pair.source.text] = pair.source.parse
        parses[pair.target.text] = pair.target.parse
    return parses


def _in_lower_case(sentences: list[str]) -> list[str]:
    """Returns the sentences in lower case, without the repeats that this makes."""
    return list(dict.fromkeys(sentence.lower() for sentence in sentences))


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=True)
