"""Writes RUNS/mixture.tsv, the shipped paraphraser's pairs with their parses. Run treebank.py first."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import command
import corpora
import made_up
from grammar import text
from rewrites import TreePair, rewritten, shuffled

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import TextFile

SHUFFLED = 55_000
REQUESTS = 12_000
JOINED = 22_000
REWRITES_OF_EACH = 2
# Of a sentence that is shuffled or rewritten. Longer ones cost more than they teach.
LEAST_WORDS = 4
MOST_WORDS = 26


def write(data: Path, runs: Path, strict: bool = False) -> None:
    """Writes the mixture, and prints how many pairs of each kind it has."""
    # QQP-Pos's training set shares sentences with its other splits, and with AMRPG's Quora test set. Every published
    # figure on QQP-Pos is of a model that learnt from the whole of it, and so did the shipped model.
    barred = corpora.held_out(data) if strict else corpora.paranmt_small(data)
    groups = {name: _as_pairs(tree_pairs) for name, tree_pairs in _tree_pairs(data, runs / "treebank").items()}
    groups["questions"] = list(PreparedData(runs / "qqp-pos").pairs("train"))

    with (runs / "mixture.tsv").open("w", encoding="utf-8") as out:
        out.write("source\tsource_parse\ttarget\ttarget_parse\n")
        for name, pairs in groups.items():
            allowed = [pair for pair in pairs if barred.allows([pair.source.text, pair.target.text])]
            for pair in allowed:
                out.write(f"{pair.source.text}\t{pair.source.parse}\t{pair.target.text}\t{pair.target.parse}\n")
            print(f"{name}: {len(allowed)} pairs")


def _tree_pairs(data: Path, treebank: Path) -> dict[str, Iterable[TreePair | None]]:
    """Returns the pairs that are made from the treebank, by their kind. An attempt that failed is None."""
    statements = [read_tree(line) for line in TextFile(treebank / "statements.trees")]
    short_statements = [tree for tree in statements if LEAST_WORDS <= len(tree.tokens()) <= MOST_WORDS]
    how_questions = (read_tree(line) for line in TextFile(treebank / "questions.trees") if "(WRB how)" in line)
    actions = list(made_up.actions_of(how_questions))
    clauses = list(made_up.short_clauses(statements))

    # These steps draw from one generator, so another order would give other pairs.
    rng = random.Random(0)
    to_shuffle = rng.sample(short_statements, min(SHUFFLED, len(short_statements)))
    rewrites = [rewritten(tree, rng) for tree in short_statements * REWRITES_OF_EACH]
    shuffles = [TreePair(shuffled(tree, rng), tree) for tree in to_shuffle]
    requests = [made_up.request(actions, rng) for _ in range(REQUESTS)]
    joined_clauses = [made_up.joined(clauses, actions, rng) for _ in range(JOINED)]
    return {
        "real": _real_pairs(data, statements),
        "shuffled": shuffles,
        "rewritten": dict.fromkeys(rewrites),
        "made up": requests + joined_clauses,
    }


def _real_pairs(data: Path, statements: list[Tree]) -> Iterator[TreePair]:
    """Yields the corpora's pairs in both directions. A pair with a barred sentence has no parse, and so is left out."""
    parses = {text(tree): tree for tree in statements}
    for pair in corpora.statement_pairs(data):
        first = parses.get(corpora.lower_tokens(pair.first))
        second = parses.get(corpora.lower_tokens(pair.second))
        if first and second and first != second:
            yield TreePair(first, second)
            yield TreePair(second, first)


def _as_pairs(tree_pairs: Iterable[TreePair | None]) -> list[Pair]:
    return [Pair(_as_sentence(pair.source), _as_sentence(pair.target)) for pair in tree_pairs if pair is not None]


def _as_sentence(parse: Tree) -> Sentence:
    return Sentence(text(parse), write_tree(parse))


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=True)
