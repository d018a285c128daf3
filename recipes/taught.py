"""Writes RUNS/taught.tsv: what `sgcp-bart` makes of everyday sentences, with the scores of the judge `large`.

It goes on where it stopped, and the table can be used at any length.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import command
import corpora
import scoring
from scoring import TextPair

from sgcp_jax.contracts import NO_TEMPLATE, Generator, Search, Sentence
from sgcp_jax.models import registry
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.syntax.tree import flat_parse
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.files import TextFile, chunks

# How many sentences of each corpus to rewrite.
SENTENCES = {
    "utterances/clinc150/train.tsv": 3600,
    "utterances/banking77/train.tsv": 1800,
    "utterances/snips/train.tsv": 1800,
    "sentences/tatoeba.txt": 3000,
    "sentences/storycloze.txt": 900,
    "sentences/ewt.txt": 900,
}

_WORDS = range(4, 17)
_OUTPUTS_OF_EACH = 2
_SENTENCES_AT_ONCE = 400


def write(data: Path, runs: Path) -> None:
    """Adds to the table until every chosen sentence has been tried."""
    reuse_freed_memory()
    keep_compilations()
    path = runs / "taught.tsv"
    path.touch()
    done = {line.split("\t")[0] for line in TextFile(path)}
    teacher = registry.load("sgcp-bart", "generator")
    for sentences in chunks(sources(data), _SENTENCES_AT_ONCE):
        if done.isdisjoint(sentences):
            scores = scoring.scores(list(_outputs(sentences, teacher)), runs, "taught")
            with path.open("a", encoding="utf-8") as table:
                table.write("".join(f"{source}\t{output}\t{score:.3f}\n" for (source, output), score in scores.items()))


def read(runs: Path) -> dict[TextPair, float]:
    """Returns the score of each pair in the table."""
    rows = (line.split("\t") for line in TextFile(runs / "taught.tsv"))
    return {(source, output): float(score) for source, output, score in rows}


def sources(data: Path) -> list[str]:
    """Returns the chosen sentences in a random order. None is held out."""
    barred = corpora.held_out(data)
    rng = random.Random(0)
    chosen = []
    for name, count in SENTENCES.items():
        sentences = dict.fromkeys(" ".join(sentence.split()) for sentence in corpora.sentences_of(data / name))
        fitting = [sentence for sentence in sentences if len(sentence.split()) in _WORDS and sentence not in barred]
        chosen += rng.sample(fitting, min(count, len(fitting)))
    rng.shuffle(chosen)
    return chosen


def _outputs(sentences: Sequence[str], teacher: Generator) -> Iterator[TextPair]:
    """Yields the likeliest outputs in another shape. It makes one search, without a template, to save time."""
    protected = [Source(sentence, tokenized=False) for sentence in sentences]
    Source.settle_first_words(protected, open_parser())
    for source in protected:
        source.protect(keep=[], placeholders=True)
    readings = teacher.read(
        [Sentence(flat_parse(len(item.words)).with_words(item.words), item.words, item.phrases) for item in protected]
    )
    readable = [row for row, reading in enumerate(readings) if not isinstance(reading, Exception)]
    beams = teacher.generate([(readings[row], NO_TEMPLATE) for row in readable], Search())
    for row, drafts in zip(readable, beams, strict=True):
        source = protected[row]
        reshaped = [draft for draft in drafts if draft.words and change(source.words, draft.words) == Change.SHAPE]
        texts = dict.fromkeys("".join(source.write(draft.words)).strip() for draft in reshaped)
        for output in itertools.islice(texts, _OUTPUTS_OF_EACH):
            yield sentences[row], output


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)
