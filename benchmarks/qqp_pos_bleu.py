"""Scores outputs on QQP-Pos as the SGCP paper does, on all rows and on those whose reference training never saw.

python benchmarks/qqp_pos_bleu.py QQP_POS_FOLDER OUTPUTS... [--split val]
"""

import argparse
from pathlib import Path

import sacrebleu

from sgcp_jax.text.files import TextFile, align_lines


def bleu(rows: list[tuple[str, ...]]) -> str:
    outputs, references = zip(*rows, strict=True)
    score = sacrebleu.corpus_bleu(outputs, [references], lowercase=True, tokenize="none", force=True)
    return f"{score.score:.2f} on {len(rows)} (length ratio {score.ratio:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("outputs", nargs="+")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    args = parser.parse_args()

    seen = {line for name in ("src.txt", "tgt.txt") for line in TextFile(args.corpus / "train" / name)}
    references = TextFile(args.corpus / args.split / "ref.txt")
    for path in args.outputs:
        rows = list(align_lines({path: TextFile(path), "ref.txt": references}))
        print(f"{path}: BLEU {bleu(rows)}; unseen {bleu([row for row in rows if row[1] not in seen])}")


if __name__ == "__main__":
    main()
