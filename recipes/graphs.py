"""Writes the sentences for AMRPG and its parsers to RUNS/graphs. None is in a validation or test set.

They are in lower case, like the sentences whose parses are the test sets' templates.
"""

import argparse
import re
from pathlib import Path

import corpora

from sgcp_jax.data.sample import sample
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import gist, tokenize

QUESTIONS, STATEMENTS, OF_A_FIELD = 6000, 12_000, 12_000
PAIRS_OF_EACH = 250
MOST_WORDS = 40


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/results.md says")
    arguments.add_argument("runs", type=Path)
    args = arguments.parse_args()
    out, barred = args.runs / "graphs", corpora.held_out(args.data)
    out.mkdir(exist_ok=True)

    def plain(text: str) -> str:
        return " ".join(tokenize(text)).lower()

    def rows(name: str) -> list[list[str]]:
        return [row for row in corpora.rows(args.data / name) if not {gist(row[0]), gist(row[1])} & barred]

    def sentences(name: str, count: int) -> list[str]:
        texts = (cell for row in corpora.rows(args.data / name) for cell in row[:2] if gist(cell) not in barred)
        short = (plain(text) for text in sample(texts, 2 * count, seed=0))
        return list(sample((text for text in short if 3 <= len(text.split()) <= MOST_WORDS), count, seed=0))

    def write(name: str, lines: list[str]) -> None:
        (out / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        print(f"{name}: {len(lines)}")

    # Pairs to choose settings on, since the test sets have no validation split.
    pairs = []
    for name in ("glue/mrpc/train.tsv", "pairs/pan-train.tsv", "pairs/paranmt-sample.tsv"):
        own = ("\t".join(map(plain, row[:2])) for row in rows(name) if row[2:3] != ["0"])
        short = (pair for pair in own if all(3 <= len(text.split()) <= MOST_WORDS for text in pair.split("\t")))
        pairs += sample(short, PAIRS_OF_EACH, seed=0)
    write("val.tsv", pairs)
    barred |= {gist(text) for pair in pairs for text in pair.split("\t")}

    text = "\n".join(line for path in sorted(args.data.glob("amr/*.amr")) for line in [*TextFile(path), ""])
    blocks = re.findall(r"(?ms)^# ::id (\S+).*?^# ::snt ([^\n]*)\n(.*?)\n\n", text + "\n")
    kept = [(name, plain(sentence), graph) for name, sentence, graph in blocks if gist(sentence) not in barred]
    held_out = sample((sentence for _, sentence, _ in kept), 1300, seed=0)
    splits = dict(zip(sorted(held_out, key=held_out.__getitem__), ["test"] * 1000 + ["val"] * 300, strict=True))
    for split in ("train", "val", "test"):
        own_blocks = (block for block in kept if splits.get(block[1], "train") == split)
        write(f"{split}.amr", ["# ::id {}\n# ::snt {}\n{}\n".format(*block) for block in own_blocks])

    barred |= set(map(gist, held_out))
    write(
        "more.txt", sentences("pairs/paranmt-sample.tsv", STATEMENTS) + sentences("pairs/qqp-negative.tsv", QUESTIONS)
    )
    fields = {"quora": "pairs/qqp-positive-cased.tsv", "pan": "pairs/pan-train.tsv", "mrpc": "glue/mrpc/train.tsv"}
    for field, name in fields.items():
        write(f"{field}.txt", sentences(name, OF_A_FIELD))


if __name__ == "__main__":
    main()
