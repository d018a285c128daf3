"""Writes CoreNLP's parses for the shipped models: RUNS/treebank/{questions,statements,cased,more-questions}.trees.

RUNS/qqp-pos must be QQP-Pos, prepared with `--parser corenlp`. Parsing resumes where it stopped.
"""

import argparse
import contextlib
from collections.abc import Iterable
from pathlib import Path

import corpora

from sgcp_jax.data.parses import parsed
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.sample import sample
from sgcp_jax.parsers import open_parser
from sgcp_jax.text.tokens import gist

CASED_OF_EACH = 30_000  # Case changes CoreNLP's trees, so the parser is shown both kinds.


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/results.md says")
    arguments.add_argument("runs", type=Path)
    args = arguments.parse_args()
    out, barred = args.runs / "treebank", corpora.held_out(args.data)
    out.mkdir(exist_ok=True)

    questions = dict(
        sentence[:2] for pair in PreparedData(args.runs / "qqp-pos").pairs("train") for sentence in pair[:2]
    )
    _write(out / "questions.trees", (tree for text, tree in questions.items() if gist(text) not in barred))

    statements = corpora.usable(corpora.statements(args.data), barred)
    cased_questions = corpora.usable(sample(corpora.cased_questions(args.data), CASED_OF_EACH, seed=0), barred)
    others = corpora.usable(corpora.cased_questions(args.data, ("positive-cased", "negative")), barred)
    wanted = {
        "statements": list(dict.fromkeys(text.lower() for text in statements)),
        "cased": [*sample((text for text in statements if not text.islower()), CASED_OF_EACH, 0), *cased_questions],
        "more-questions": [text for text in dict.fromkeys(map(str.lower, others)) if text not in questions],
    }
    with contextlib.closing(open_parser("corenlp")) as parser:
        for name, sentences in wanted.items():
            with parsed(sentences, parser, out / "parses.sqlite") as parse_of:
                _write(out / f"{name}.trees", map(parse_of, sentences))


def _write(path: Path, trees: Iterable[str]) -> None:
    path.write_text("".join(f"{tree}\n" for tree in trees if tree), encoding="utf-8")


if __name__ == "__main__":
    main()
