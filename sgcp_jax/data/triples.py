"""Evaluation triples as line-aligned text files, which `sgcp paraphrase` and `sgcp evaluate` read."""

from collections.abc import Iterable
from pathlib import Path

from sgcp_jax.data.pairs import Pair
from sgcp_jax.syntax.brackets import read_tree, write_tree


def write_triples(folder: Path, pairs: Iterable[Pair]) -> int:
    """Writes the pairs that have an exemplar, under the authors' file names, and returns their number."""
    triples = [pair for pair in pairs if pair.exemplar.text]
    files = {
        "src.txt": (pair.source.text for pair in triples),
        "ref.txt": (pair.target.text for pair in triples),
        "tgt.txt": (pair.exemplar.text for pair in triples),
        "exemplar.trees": (write_tree(read_tree(pair.exemplar.parse).without_words()) for pair in triples),
    }
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return len(triples)
