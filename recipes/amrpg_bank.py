"""Gives an exported AMRPG a bank of the shapes in which it writes right sentences, and exports it again.

The model tries the shapes that the shipped SGCP's bank proposes for model-written sentences. An output that the judge
passes, and that is really in another shape, counts for the shape that it has.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import written
from exports import write_again

from sgcp_jax import Paraphraser
from sgcp_jax.cli.console import run_command
from sgcp_jax.data.bank import BANK_FILE, Bank
from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.models import registry
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime import model_folder
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tokens import tokenize

TEMPLATES_OF_EACH = 8
_MOST_WORDS = 14  # It is hardly ever right on a longer sentence.


def write(model: str, out: Path, count: int) -> None:
    """Writes the model with its bank to `out`."""
    reuse_freed_memory()
    keep_compilations()
    sentences = [text for text in TextFile(written.FOLDER / "sources.txt") if len(tokenize(text)) <= _MOST_WORDS]
    pairs = list(_passed_pairs(model, sentences[:: max(1, len(sentences) // count)][:count]))
    print(f"{len(pairs)} outputs passed")

    export = model_folder.read_model(model)
    description = export.description._replace(
        files={**export.description.files, BANK_FILE: Bank.learn(pairs).serialized}
    )
    write_again(export, Path(model), description, out)


def _passed_pairs(model: str, sentences: Sequence[str]) -> Iterator[Pair]:
    parser = open_parser()
    proposer = registry.load(registry.DEFAULT_GENERATOR, "generator").traits.bank
    tried = []
    for sentence, parse in zip(sentences, parser.parse(list(map(tokenize, sentences))), strict=True):
        chances = proposer.chances(parse)
        tried += [
            (sentence, parse, shape) for shape in sorted(chances, key=chances.get, reverse=True)[:TEMPLATES_OF_EACH]
        ]

    results = Paraphraser.load(model).paraphrase_batch(
        [sentence for sentence, _, _ in tried], template=[shape for _, _, shape in tried], beam=2
    )
    passed = {}
    for (sentence, parse, _), result in zip(tried, results, strict=True):
        if result and not result[0].warnings and change(parse.tokens(), tokenize(result[0].text)) == Change.SHAPE:
            passed[sentence, tokenize(result[0].text)] = parse
    output_parses = parser.parse([words for _, words in passed])
    for parse, output_parse in zip(passed.values(), output_parses, strict=True):
        yield Pair(Sentence(parse=write_tree(parse)), Sentence(parse=write_tree(output_parse)))


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model", help="a folder from `sgcp export`")
    arguments.add_argument("--out", type=Path, required=True)
    arguments.add_argument("--count", type=int, default=3000, help="of the sentences to try")
    args = arguments.parse_args()
    return run_command(lambda: write(**vars(args)))


if __name__ == "__main__":
    sys.exit(main())
