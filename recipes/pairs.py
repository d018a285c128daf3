"""Writes RUNS/mixture.tsv, the shipped paraphraser's pairs with their parses. Run treebank.py first."""

import argparse
import itertools
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import corpora
from clauses import variants, wishes
from grammar import phrase, shape, text, word
from rewrites import SUBORDINATORS, forms, pair_among, rewritten, shuffled

from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

SHUFFLED, REQUESTS, JOINED = 55_000, 12_000, 22_000
REWRITES_OF_EACH = 2
MOST_WORDS = 26  # Of a sentence that is shuffled or rewritten. Longer ones cost more than they teach.

TreePair = tuple[Tree, Tree]


def real_statement_pairs(data: Path, statements: list[Tree]) -> Iterator[TreePair]:
    """In both directions. A pair with a barred sentence has no parse, and so is left out."""
    parses = {text(tree): tree for tree in statements}
    for row in corpora.statement_pairs(data):
        first, second = (parses.get(" ".join(tokenize(cell)).lower()) for cell in row)
        if first and second and first != second:
            yield from [(first, second), (second, first)]


def actions(questions: Iterable[Tree]) -> Iterator[Tree]:
    """The verb phrase of each short "how do i ...?", from which requests are made."""
    for question in questions:
        top, words = question.children[0], question.tokens()
        if shape(top) == "WHADVP SQ ." and words[0] == "how" and words[2] == "i" and "i" not in words[3:]:
            action = top.children[1].children[-1]
            if action.tokens() == words[3:-1] and len(words) < 14 and shape(action).startswith("VB "):
                yield action


def made_up(statements: list[Tree], doings: list[Tree], rng: random.Random) -> Iterator[TreePair | None]:
    """Requests, and two short clauses joined. The corpora have few of either; the joined ones need make no sense."""
    tops = (tree.children[0] for tree in statements if len(tree.tokens()) <= 9 and "?" not in tree.tokens())
    clauses = [
        phrase("S", *top.children[:2]) for top in tops if top.label == "S" and shape(top) in ("NP VP", "NP VP .")
    ]

    def said_with(action: Tree) -> list[Tree]:
        subject, modal = rng.choice(["you", "we", "i", "they"]), rng.choice(["should", "must", "can", "will"])
        advice = phrase("S", f"(NP (PRP {subject}))", phrase("VP", word("MD", modal), action))
        return rng.choice([wishes(action), variants(advice), *[variants(phrase("S", action))] * 2])

    for _ in range(REQUESTS):
        yield pair_among(said_with(rng.choice(doings)), rng, has_stop=rng.random() < 0.7)
    for _ in range(JOINED):
        link = rng.choice([*SUBORDINATORS, *["because"] * 6, *["if", "although", "when"] * 2])
        adjunct = phrase("SBAR", "(WHADVP (WRB when))" if link == "when" else word("IN", link), rng.choice(clauses))
        main = variants(rng.choice(clauses)) if rng.random() < 0.65 else said_with(rng.choice(doings))
        yield pair_among(forms(main, adjunct, rng), rng)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/results.md says")
    arguments.add_argument("runs", type=Path)
    args, rng = arguments.parse_args(), random.Random(0)
    statements = list(map(read_tree, TextFile(args.runs / "treebank/statements.trees")))
    short = [tree for tree in statements if 3 < len(tree.tokens()) <= MOST_WORDS]
    questions = TextFile(args.runs / "treebank/questions.trees")
    doings = list(actions(read_tree(line) for line in questions if "(WRB how)" in line))
    made = {
        "real": real_statement_pairs(args.data, statements),
        "shuffled": ((shuffled(tree, rng), tree) for tree in rng.sample(short, min(SHUFFLED, len(short)))),
        "rewritten": dict.fromkeys(rewritten(tree, rng) for tree in short * REWRITES_OF_EACH),
        "made up": made_up(statements, doings, rng),
    }
    groups = {
        name: [[(text(tree), write_tree(tree)) for tree in pair] for pair in pairs if pair]
        for name, pairs in made.items()
    }
    groups["questions"] = [
        [pair.source[:2], pair.target[:2]] for pair in PreparedData(args.runs / "qqp-pos").pairs("train")
    ]

    files = args.data.glob("paranmt-small/*/*.txt")
    barred = {gist(line) for path in files for line in TextFile(path)}
    with (args.runs / "mixture.tsv").open("w", encoding="utf-8") as out:
        out.write("source\tsource_parse\ttarget\ttarget_parse\n")
        for name, pairs in groups.items():
            kept = [pair for pair in pairs if not any(gist(sentence) in barred for sentence, _ in pair)]
            out.writelines("\t".join(itertools.chain(*pair)) + "\n" for pair in kept)
            print(f"{name}: {len(kept)} pairs")


if __name__ == "__main__":
    main()
