"""What the rules make of everyday sentences. As a command, it writes some of that to RUNS/ruled.tsv, to be labelled."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import command
import corpora
import written
from scoring import TextPair

from sgcp_jax.models import registry
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.parsers import open_parser
from sgcp_jax.text.files import TextFile

# How many sentences of each corpus to try, beside the model-written ones.
SENTENCES = {
    "utterances/clinc150/train.tsv": 10_000,
    "utterances/banking77/train.tsv": 6000,
    "utterances/snips/train.tsv": 4000,
    "sentences/tatoeba.txt": 30_000,
    "sentences/storycloze.txt": 10_000,
    "sentences/ewt.txt": 8000,
    "sentences/gum.tsv": 6000,
    "pairs/asset.tsv": 8000,
}
_WORDS = range(3, 29)
_BY_NAME = ("passive", "phrase-first", "split")  # The named rewrites that are not always offered unasked.
_TRIED_BY_NAME = 15_000
_LABELLED_OF_A_RULE = 500


def write(data: Path, runs: Path) -> None:
    """Writes outputs for the sentences of written/sources.txt, which are ours, so that their labels can be kept."""
    barred = corpora.held_out(data)
    sentences = [sentence for sentence in TextFile(written.FOLDER / "sources.txt") if sentence not in barred]
    random.Random(0).shuffle(sentences)
    lines = []
    for rule, pairs in _rewritten(sentences).items():
        system = "named" if rule in _BY_NAME else "rules"
        lines += [f"{source}\t{output}\t{system}\n" for source, output in pairs[:_LABELLED_OF_A_RULE]]
    runs.mkdir(parents=True, exist_ok=True)
    (runs / "ruled.tsv").write_text("".join(lines), encoding="utf-8")


def pairs_by_rule(data: Path, barred: corpora.Guard) -> dict[str, list[TextPair]]:
    """Returns the sources and outputs of each rule, in a random order."""
    rng = random.Random(0)
    sentences = [row.sentences[0] for row in written.rows(data, barred) if not row.is_validation]
    for name, count in SENTENCES.items():
        fitting = [text for text in dict.fromkeys(corpora.sentences_of(data / name)) if len(text.split()) in _WORDS]
        sentences += rng.sample(fitting, min(count, len(fitting)))
    rng.shuffle(sentences)
    by_rule = _rewritten([sentence for sentence in sentences if sentence not in barred])
    return {rule: list(filter(barred.allows, pairs)) for rule, pairs in by_rule.items()}


def _rewritten(sentences: Sequence[str]) -> dict[str, list[TextPair]]:
    parser = open_parser()
    rewriter = registry.open_rewriter(parser)
    sources = [Source(sentence, tokenized=False) for sentence in sentences]
    Source.settle_first_words(sources, parser)
    for source in sources:
        source.protect(keep=[], placeholders=True)

    rule_of: dict[TextPair, str] = {}
    for name, count in ((None, len(sources)), *((name, _TRIED_BY_NAME) for name in _BY_NAME)):
        outcomes = rewriter.rewrites([(source.cased_words, name) for source in sources[:count]])
        for sentence, source, outcome in zip(sentences, sources, outcomes, strict=False):
            for rewrite in [] if isinstance(outcome, str) else outcome:
                output = "".join(source.write(source.as_read(rewrite.words))).strip()
                if not source.lost_from(output):
                    rule_of.setdefault((sentence, output), rewrite.rule)
    by_rule = defaultdict(list)
    for pair, rule in rule_of.items():
        by_rule[rule].append(pair)
    return by_rule


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)
