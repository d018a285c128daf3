"""Measures the shipped models, for their cards. Only `parser` and `treebank` need CoreNLP."""

import argparse
import contextlib
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np

from sgcp_jax import Paraphraser, Result, evaluate
from sgcp_jax.data.sample import sample
from sgcp_jax.models.chart_parser.inputs import phrases
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.devices import split_cpu_into_devices
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

SAMPLE = 1000
PUNCTUATION = (",", ":", "``", "''", ".")
# Defined here, and not by the package's own detector: a capitalised word after the first, or any run of digits.
NAME_OR_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*|(?<=[\w,;] )(?!I\b)[A-Z]\w+(?<!n(?=['’]t))")


def parser(args: argparse.Namespace) -> None:
    """Labelled bracket F1 against CoreNLP. Tags are no brackets; punctuation counts."""
    held_out = {gist(line) for name in ("src", "ref") for line in _lines(args, f"qqp-pos/test/{name}.txt")}
    cased = [text for text in _column(args, "pairs/qqp-positive-cased.tsv", 1) if gist(text) in held_out]
    sets = {
        "questions, lower case (QQP-Pos test)": _lines(args, "qqp-pos/test/ref.txt"),
        "questions, cased (those of QQP-Pos test)": list(sample(cased, SAMPLE, 0)),
        "statements, lower case (ParaNMT-small test)": _lines(args, "paranmt-small/test/ref.txt"),
        "statements, cased (MRPC test)": list(sample(_column(args, "glue/mrpc/test.tsv", 0), SAMPLE, 0)),
    }
    with contextlib.closing(open_parser("corenlp")) as teacher:
        student = open_parser(args.parser)
        for name, texts in sets.items():
            sentences = list(map(tokenize, texts))
            ours, theirs = (Counter(_brackets(judge.parse(sentences))) for judge in (student, teacher))
            f1 = 200 * (ours & theirs).total() / (ours.total() + theirs.total())
            print(f"{name}: {len(texts)} sentences of {np.mean(list(map(len, sentences))):.1f} words, F1 {f1:.1f}")


def treebank(args: argparse.Namespace) -> None:
    """Labelled bracket F1 against the trees that people made for MCTB, without punctuation, beside CoreNLP's."""
    parsers = {name: open_parser(name) for name in dict.fromkeys([args.parser, "corenlp"])}
    for domain in ("dialogue", "forum", "law", "literature"):
        gold = [read_tree(line) for line in _lines(args, f"trees/mctb-{domain}.trees")]
        sentences = [[_as_tokenised(leaf) for leaf in tree.leaves()] for tree in gold]
        right = _brackets_over_words(gold, gold)
        scores = []
        for name, a_parser in parsers.items():
            found = _brackets_over_words(a_parser.parse(sentences), gold)
            scores.append(f"{name} {200 * (found & right).total() / (found.total() + right.total()):.1f}")
        print(f"{domain}: {len(gold)} sentences of {np.mean(list(map(len, sentences))):.1f} words, F1 of", *scores)
    parsers["corenlp"].close()


def templates(args: argparse.Namespace) -> None:
    seen = {line for name in ("src", "tgt") for line in _lines(args, f"qqp-pos/train/{name}.txt")}
    model = _load(args)
    for corpus in ("qqp-pos", "paranmt-small"):
        sources, references, trees = _test_set(args, corpus)
        outputs = _firsts(model.paraphrase_batch(sources, template=trees, tokenized=True, loose=args.loose))
        _report(corpus, outputs, references, sources)
        if corpus == "qqp-pos":
            rows = [row for row in zip(outputs, references, sources, strict=True) if row[1] not in seen]
            _report(f"{corpus}, unseen", *map(list, zip(*rows, strict=True)))


def unaided(args: argparse.Namespace) -> None:
    sources, references, _ = _test_set(args, "qqp-pos")
    results = _load(args).paraphrase_batch(sources, tokenized=True, loose=args.loose, min_score=0)
    unanswered = len([result for result in results if not result])
    mode = "loose, " if args.loose else ""
    _report(
        f"no template ({mode}rejected outputs too; the source for {unanswered} rows)",
        _firsts(results),
        references,
        sources,
    )


def separation(args: argparse.Namespace) -> None:
    """A source's official template against one drawn from other rows, by the chance that the first scores higher."""
    model, rng = _load(args), random.Random(0)
    sources, _, own = (column[:SAMPLE] for column in _test_set(args, "qqp-pos"))
    kinds = {"own": own, "another question's": rng.sample(own, len(own))}
    kinds["a ParaNMT sentence's"] = rng.choices(_test_set(args, "paranmt-small")[2], k=len(own))
    scores = {}
    for kind, trees in kinds.items():
        results = model.paraphrase_batch(sources, template=trees, tokenized=True)
        scores[kind] = np.array([result[0].score if result else 0 for result in results])
        area = (1 + np.sign(scores["own"][:, None] - scores[kind]).mean()) / 2
        warned = np.mean([not result or bool(result[0].warnings) for result in results])
        print(f"{kind}: median score {np.median(scores[kind]):.2f}, {warned:.1%} warned, AUC {area:.3f}")


def names(args: argparse.Namespace) -> None:
    """Among rewritten sentences that have a name or number, the share whose first output has them all."""
    model = _load(args)
    for path in ("pairs/qqp-negative.tsv", "glue/mrpc/test.tsv"):
        texts = list(sample(filter(NAME_OR_NUMBER.search, _column(args, path, 0)), SAMPLE // 2, 0))
        results = list(filter(None, model.paraphrase_batch(texts)))
        whole = [all(name in result[0].text for name in NAME_OR_NUMBER.findall(result.source)) for result in results]
        clean = np.mean([not result[0].warnings for result in results])
        print(f"{path}: {len(results)} of {len(texts)} rewritten, {np.mean(whole):.1%} whole, {clean:.1%} unwarned")


def _brackets(trees: list[Tree | None]) -> list[tuple[int, tuple[int, int], str]]:
    spans = (phrases(tree) if tree else {} for tree in trees)
    return [(row, span, label) for row, own in enumerate(spans) for span, chain in own.items() for label in chain]


def _as_tokenised(leaf: Tree) -> str:
    return leaf.label if leaf.words == ('"',) and leaf.label in PUNCTUATION else "".join(leaf.words)


def _brackets_over_words(trees: list[Tree | None], gold: list[Tree]) -> Counter[tuple[int, int, int, str]]:
    """Counts brackets as EVALB does: the gold tree's punctuation is no word, and PRT is ADVP."""
    brackets: Counter[tuple[int, int, int, str]] = Counter()
    words_before = [np.cumsum([0, *(leaf.label not in PUNCTUATION for leaf in tree.leaves())]) for tree in gold]
    for row, span, label in _brackets(trees):
        start, end = words_before[row][list(span)]
        if start < end:
            brackets[row, start, end, "ADVP" if label == "PRT" else label] += 1
    return brackets


def _load(args: argparse.Namespace) -> Paraphraser:
    return Paraphraser.load(args.model, parser=args.parser, judge=args.judge)


def _lines(args: argparse.Namespace, name: str) -> list[str]:
    return list(TextFile(args.data / name))


def _column(args: argparse.Namespace, name: str, column: int) -> list[str]:
    return [line.split("\t")[column] for line in _lines(args, name)[1:]]


def _test_set(args: argparse.Namespace, corpus: str) -> list[list[str]]:
    return [_lines(args, f"{corpus}/test/{name}") for name in ("src.txt", "ref.txt", "exemplar-h4.trees")]


def _firsts(results: list[Result]) -> list[str]:
    return [result[0].text if result else result.source for result in results]


def _report(name: str, outputs: list[str], references: list[str], sources: list[str]) -> None:
    scores = evaluate(outputs, references, sources=sources, metrics="bleu,self_bleu,ibleu")
    print(f"{name}: {len(outputs)} rows, " + ", ".join(f"{key} {score:.1f}" for key, score in scores.items()))


def main() -> None:
    parts = {part.__name__: part for part in (parser, treebank, templates, unaided, separation, names)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/corpora.md says")
    arguments.add_argument("parts", nargs="+", choices=parts)
    arguments.add_argument("--model", default="sgcp")
    arguments.add_argument("--judge")
    arguments.add_argument("--loose", action="store_true", help="for templates and unaided")
    arguments.add_argument("--parser", default="chart")
    args = arguments.parse_args()
    reuse_freed_memory()
    split_cpu_into_devices()
    keep_compilations()
    for part in args.parts:
        parts[part](args)


if __name__ == "__main__":
    main()
