"""Measures the wall time and peak memory of commands on multiples of a corpus.

    python benchmarks/scaling.py PREPARED SCRATCH [--model M] [--factors 1 10] [--commands prepare train paraphrase]

PREPARED is a folder from `sgcp prepare`. `train` reads what `prepare` left in SCRATCH. Each command's output is in
SCRATCH/xFACTOR/COMMAND.log.
"""

import argparse
import itertools
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sgcp_jax.syntax.brackets import read_tree, write_tree

COMMANDS = ["prepare", "train", "paraphrase"]
CONFIG = Path(__file__).resolve().parents[1] / "configs/qqp_pos_compact.py"
TEMPLATE_HEIGHT = 4


def marked(parse: str, copy: int) -> list[str]:
    """A sentence and its parse. Each copy ends its longest word differently, so that no cache serves two copies."""
    tree = read_tree(parse)
    words = [" ".join(leaf.words) for leaf in tree.leaves()]
    if copy:
        words[words.index(max(words, key=len))] += str(copy)
    return [" ".join(words), write_tree(tree.with_words(words))]


def write_inputs(prepared: Path, folder: Path, factor: int, limit: int | None) -> None:
    from sgcp_jax.data.prepared import PreparedData

    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "pairs.tsv").open("w", encoding="utf-8") as pairs,
        (folder / "sources.txt").open("w", encoding="utf-8") as sources,
        (folder / "templates.txt").open("w", encoding="utf-8") as templates,
    ):
        print("source", "source_parse", "target", "target_parse", sep="\t", file=pairs)
        for copy in range(factor):
            for pair in itertools.islice(PreparedData(prepared).pairs("train"), limit):
                row = [*marked(pair.source.parse, copy), *marked(pair.target.parse, copy)]
                print(*row, sep="\t", file=pairs)
                print(row[0], file=sources)
                print(write_tree(read_tree(row[3]).pruned(TEMPLATE_HEIGHT).without_words()), file=templates)
    (folder / "origin.txt").write_text(f"{prepared} {limit}")


def ensure_inputs(prepared: Path, folder: Path, factor: int, limit: int | None) -> None:
    origin = folder / "origin.txt"
    if origin.is_file() and origin.read_text() == f"{prepared} {limit}":
        return
    origin.unlink(missing_ok=True)
    # A child's peak memory starts from its parent's, so this process must stay small.
    writer = multiprocessing.get_context("spawn").Process(target=write_inputs, args=(prepared, folder, factor, limit))
    writer.start()
    writer.join()
    if writer.exitcode:
        sys.exit(f"could not write the inputs in {folder}")


def measure(command: list[str | Path], log: Path) -> str:
    with tempfile.TemporaryDirectory(dir=log.parent) as cache, log.open("w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, env={**os.environ, "SGCP_CACHE_DIR": cache})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"the command ended with status {process.returncode}; see {log}")
    return f"{seconds:8.1f} s {usage.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10):6.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prepared", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--model", help="a folder from `sgcp export`, for paraphrase")
    parser.add_argument("--factors", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--limit", type=int, help="use only this many of the corpus's pairs")
    args = parser.parse_args()
    if "paraphrase" in args.commands and not args.model:
        parser.error("paraphrase needs --model")

    sgcp = Path(sys.executable).with_name("sgcp")
    for factor in args.factors:
        folder = args.scratch.resolve() / f"x{factor}"
        ensure_inputs(args.prepared.resolve(), folder, factor, args.limit)
        data, run = folder / "prepare", folder / "train"
        commands: dict[str, list[str | Path]] = {
            "prepare": [sgcp, "prepare", folder / "pairs.tsv", "--out", data, "--tokenized"],
            "train": [
                *(sys.executable, "-m", "sgcp_jax.train", f"--config={CONFIG}", "--config.train.steps=20"),
                *(f"--data={data}", f"--workdir={run}"),
            ],
            "paraphrase": [
                *(sgcp, "paraphrase", "--model", args.model, "--tokenized", "--beam", "1", "--judge", "rules"),
                *("--input", folder / "sources.txt", "--templates", folder / "templates.txt"),
            ],
        }
        for name in args.commands:
            shutil.rmtree(folder / name, ignore_errors=True)
            print(f"{name:10} x{factor:<3} {measure(commands[name], folder / f'{name}.log')}", flush=True)


if __name__ == "__main__":
    main()
