"""Probes DistilBERT's SST-2 classifier, and prints how many of the flips are true paraphrases.

It needs `pip install transformers torch`. Flips without a label go to a sheet, as in panel.py, and `--answers` takes a
reader's labels back. The rewrites stay in the cache, so a second run is quick.
"""

import argparse
import functools
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from labels import LabelFile, Labelled

from sgcp_jax import Paraphraser, probe
from sgcp_jax.cli.console import print_table, run_command
from sgcp_jax.probing.api import checked_options
from sgcp_jax.probing.report import Flips
from sgcp_jax.probing.rewrites import passed_rewrites
from sgcp_jax.probing.shapes import changed_sentences
from sgcp_jax.probing.spacing import spaced_like
from sgcp_jax.probing.trust import content_words, is_trusted
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.text.files import TextFile

FOLDER = Path(__file__).with_suffix("")
_CLASSES = {"0": "NEGATIVE", "1": "POSITIVE"}
_MOST_TOKENS_IF_UNSURE = 20


class Review(NamedTuple):
    """A sentence and its sentiment."""

    key: str  # Its file and line.
    text: str
    label: str


def _keeps_content(source: str, output: str, _score: float) -> bool:
    return all(content_words(old) == content_words(new) for old, new in changed_sentences(source, output))


# Which of the rewrites that pass the judge each remedy lets count.
_REMEDIES: dict[str, Callable[[str, str, float], bool]] = {
    "any that passes": lambda _source, _output, _score: True,
    "same content words": _keeps_content,
    "score of 0.9": lambda _source, _output, score: score >= 0.9,
    "as probe does": is_trusted,
}


def review_sets(data: Path) -> dict[str, list[Review]]:
    """Returns SST-2's development set, and the two splits of the reviews that were written for this."""
    sets: dict[str, list[Review]] = {"sst2": [], "tuning": [], "test": []}
    for number, line in list(enumerate(TextFile(data / "glue/sst2/dev.tsv"), 1))[1:]:
        text, label = line.split("\t")
        sets["sst2"].append(Review(f"glue/sst2/dev.tsv:{number}", text.strip(), _CLASSES[label]))
    for number, line in list(enumerate(TextFile(FOLDER / "reviews.tsv"), 1))[1:]:
        split, text, label = line.split("\t")
        sets[split].append(Review(f"reviews.tsv:{number}", text, label.upper()))
    return sets


def measure(args: argparse.Namespace) -> None:
    """Prints the probe's figures, and then the share of true paraphrases among the flips under each remedy."""
    sets = review_sets(args.data)
    labels = LabelFile(FOLDER / "labels.tsv", {review.key: review.text for part in sets.values() for review in part})
    if args.answers:
        labels.take_answers(args.sheet, args.answers)
        labels.save()
        return

    classifier = runpy.run_path(str(FOLDER / "sentiment.py"))["predict"]
    prediction = functools.cache(lambda text: classifier(text)[0])
    reviews = sets[args.set]
    right = [review for review in reviews if prediction(review.text)["label"] == review.label]
    print(f"The classifier is right on {len(right)} of {len(reviews)}.")
    if args.least_sure:
        short = [review for review in right if len(review.text.split()) <= _MOST_TOKENS_IF_UNSURE]
        reviews = sorted(short, key=lambda review: prediction(review.text)["score"])[: args.least_sure]
    reviews = reviews[: args.first]

    keep_compilations()
    model = Paraphraser.load(args.model)
    texts = [review.text for review in reviews]
    report = probe(texts, lambda batch: map(prediction, batch), [review.label for review in reviews], model)
    print(f"Of {report.rows} rows, {report.tested} were tested and {report.flipped} flipped: {report.formatted()}")

    rewrites = passed_rewrites(model, texts, checked_options({}))
    # Rows that are already wrong count here, as they do in a probe without labels, since flips are few.
    scores = {(text, rewrite.text): rewrite.score for text in texts for rewrite in rewrites[text]}
    flips = [pair for pair in scores if prediction(pair[0])["label"] != prediction(spaced_like(*pair))["label"]]
    labels.add(Labelled(*pair) for pair in flips)
    if unread := labels.write_sheet(args.sheet):
        labels.save()
        print(f"{unread} flips have no label. Have {args.sheet} read, and give the result as --answers.")
        return

    table = []
    for name, counts in _REMEDIES.items():
        tested = {source for (source, output), score in scores.items() if counts(source, output, score)}
        cases = [labels.rows[pair] for pair in sorted(flips, key=scores.__getitem__) if counts(*pair, scores[pair])]
        surest_cases = list({case.source: case for case in cases}.values())
        clearly_wrong = sum(case.is_bad for case in cases)
        table.append([name, str(len(tested)), _share_right(cases), str(clearly_wrong), _share_right(surest_cases)])
    print_table(
        ["Rewrites that count", "Rows tested", "True flips", "Clearly not", "True, of each row's surest"], table
    )


def _share_right(cases: list[Labelled]) -> str:
    right = sum(case.is_right for case in cases)
    return f"{right} of {len(cases)}, {Flips(tested=len(cases), flipped=right).formatted()}"


def main() -> int:
    """Runs the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that holds glue/sst2/dev.tsv")
    parser.add_argument("--set", choices=["sst2", "test", "tuning"], default="sst2", help="SST-2, or our own reviews")
    parser.add_argument("--model", default="sgcp")
    parser.add_argument("--first", type=int, metavar="N", help="only the first N sentences")
    parser.add_argument(
        "--least-sure",
        type=int,
        metavar="N",
        help="only the N short ones of which the classifier is right and least sure",
    )
    parser.add_argument("--sheet", type=Path, default=Path("sheet.txt"))
    parser.add_argument("--answers", type=Path)
    return run_command(functools.partial(measure, parser.parse_args()))


if __name__ == "__main__":
    sys.exit(main())
