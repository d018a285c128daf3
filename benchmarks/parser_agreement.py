"""Measures how often the parser's trees equal published ones, down to each height.

    python benchmarks/parser_agreement.py SENTENCES TREES [--parser NAME]

The sentences are tokenised. CORENLP_HOME chooses another version or model.
"""

import argparse
import contextlib
import time

from sgcp_jax.models.registry import DEFAULT_PARSER
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.devices import split_cpu_into_devices
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.files import TextFile, align_lines


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sentences")
    arguments.add_argument("trees")
    arguments.add_argument("--parser", default=DEFAULT_PARSER)
    args = arguments.parse_args()
    rows = list(align_lines({path: TextFile(path) for path in (args.sentences, args.trees)}))
    sentences = [sentence.split() for sentence, _ in rows]
    split_cpu_into_devices()

    with contextlib.closing(open_parser(args.parser)) as parser:
        parser.parse(sentences)  # Loads the model, and compiles.
        start = time.perf_counter()
        ours = parser.parse(sentences)
        print(f"{parser.identity}: {len(rows) / (time.perf_counter() - start):.0f} sentences a second")

    published = [read_tree(tree) for _, tree in rows]
    for height in range(1, max(tree.height for tree in published) + 1):
        same = sum(
            tree is not None and tree.pruned(height).without_words() == other.pruned(height).without_words()
            for tree, other in zip(ours, published, strict=True)
        )
        print(f"height {height}: {same} of {len(rows)} equal ({same / len(rows):.1%})")


if __name__ == "__main__":
    main()
