"""Writes CoreNLP's parses of the everyday corpora, in their own case: a file of trees for each, in RUNS/everyday.

No validation or test sentence is among them. Parsing resumes where it stopped.
"""

from pathlib import Path

import command
import corpora
from parsing import write_parses

MOST_WORDS = 60  # The shipped paraphraser takes no longer sentence.

# The name of each file of trees, and the corpus that it is made from.
CORPORA = {
    "written": "written/train.tsv",
    "pairs-tatoeba": "pairs/tatoeba.tsv",
    "pairs-paranlu": "pairs/paranlu.tsv",
    "pairs-spider": "pairs/spider.tsv",
    "pairs-minimal": "pairs/minimal.tsv",
    "pairs-webnlg": "pairs/webnlg.tsv",
    "pairs-asset": "pairs/asset.tsv",
    "pairs-wmt-references": "pairs/wmt-references.tsv",
    "pairs-wikisplit": "pairs/wikisplit.tsv",
    "utterances-clinc150": "utterances/clinc150/train.tsv",
    "utterances-banking77": "utterances/banking77/train.tsv",
    "utterances-snips": "utterances/snips/train.tsv",
    "sentences-storycloze": "sentences/storycloze.txt",
    "sentences-ewt": "sentences/ewt.txt",
    "sentences-gum": "sentences/gum.tsv",
    "sentences-tatoeba": "sentences/tatoeba.txt",
}


def write(data: Path, runs: Path) -> None:
    """Writes a file of trees for each of `CORPORA`."""
    barred = corpora.held_out(data)
    sentences_by_name = {
        name: corpora.usable(corpora.sentences_of(data / path), barred, MOST_WORDS) for name, path in CORPORA.items()
    }
    out = runs / "everyday"
    out.mkdir(parents=True, exist_ok=True)
    write_parses(out, sentences_by_name)


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)
