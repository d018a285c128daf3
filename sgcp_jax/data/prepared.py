"""The prepared data set on disk: pairs in TFDS's ArrayRecord form, their vocabulary and a manifest."""

import contextlib
import hashlib
import itertools
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow_datasets as tfds
from tensorflow_datasets.proto import tf_example_pb2

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.data.sample import sample
from sgcp_jax.data.spool import Spool
from sgcp_jax.errors import InputError
from sgcp_jax.runtime import buckets
from sgcp_jax.runtime.folders import FolderFormat
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.text.subwords import Subwords

FORMAT = FolderFormat("prepared data set", "prepared.json", version=1, made_by="sgcp prepare")

_NAME = "sgcp_pairs"
_SUBWORDS = "subwords.model"
_PAIRS_PER_SHARD = 50_000
# The paper's larger vocabulary. A training config takes as much of it as it wants.
_MOST_PIECES = 50_000
_MOST_SENTENCES = 150_000  # To learn the pieces from. SentencePiece holds them all in memory.


def write_prepared(folder: Path, splits: Mapping[str, Spool], notes: Mapping[str, Any]) -> None:
    """Writes a prepared data set into a folder that the caller has claimed. `notes` go into the manifest."""
    sentences = list(sample(_texts(splits["train"]), _MOST_SENTENCES, seed=0))
    # Training takes its words from the parses, where -LRB- means a bracket.
    subwords = Subwords.learn((unescape(text).split() for text in sentences), _MOST_PIECES)
    (folder / _SUBWORDS).write_bytes(subwords.serialized)
    fingerprint = _write_records(_records_folder(folder, FORMAT.version), splits)
    with_capitals = [text for text in sentences if text != text.lower()]
    manifest = {
        "pairs": {split: rows.kept for split, rows in splits.items()},
        "graphs": splits["train"].single > 0,
        "cased": len(with_capitals) > len(sentences) / 2,
        "fingerprint": fingerprint,
    }
    FORMAT.write(folder, {**manifest, **notes})


def _texts(rows: Spool) -> Iterator[str]:
    """Yields the text of every source and target."""
    for pair in rows.pairs():
        for sentence in (pair.source, pair.target):
            if sentence.text:
                yield sentence.text


def _write_records(records: Path, splits: Mapping[str, Spool]) -> str:
    """Writes the pairs as a TFDS data set in the folder `records`, and returns their fingerprint."""
    shutil.rmtree(records, ignore_errors=True)  # What an interrupted run left.
    records.mkdir(parents=True)
    identity = tfds.core.DatasetIdentity(_NAME, tfds.core.Version(records.name), str(records), __name__)
    first_pair = next(splits["train"].pairs())
    features = tfds.features.FeaturesDict({key: tfds.features.Text() for key in _record(first_pair)})
    info = tfds.core.DatasetInfo(builder=identity, description="Parsed paraphrase pairs.", features=features)
    digest = hashlib.sha256()

    def examples(split: str) -> Iterator[dict[str, str]]:
        rows = splits[split]
        for pair in progress_bar(rows.pairs(), f"writing {split}", rows.kept, unit=" pairs", leave=False):
            digest.update(f"{split}\t{pair.source.parse}\t{pair.target.parse}{pair.source.graph}\n".encode())
            yield _record(pair)

    writer = tfds.core.SequentialWriter(info, _PAIRS_PER_SHARD, file_format="array_record")
    filled_splits = [split for split, rows in splits.items() if rows.kept]
    writer.initialize_splits(filled_splits)
    writer.add_examples({split: examples(split) for split in filled_splits})
    writer.close_all()
    return digest.hexdigest()


class PreparedData:
    """Reads a folder that `sgcp prepare` wrote."""

    def __init__(self, folder: Path) -> None:
        manifest = FORMAT.read(folder)
        self._folder = folder
        try:
            self._counts: dict[str, int] = manifest["pairs"]
            self.cased: bool = manifest["cased"]  # Whether the parser saw capitals, which changes its trees.
            self.has_graphs: bool = manifest.get("graphs", False)  # If so, each "pair" is only a source.
            self.fingerprint: str = manifest["fingerprint"]
            self.subwords = Subwords((folder / _SUBWORDS).read_bytes())
            self._builder = tfds.builder_from_directory(_records_folder(folder, manifest["format_version"]))
        except (OSError, RuntimeError, ValueError, LookupError) as error:
            raise FORMAT.damaged(folder, error) from None

    def count(self, split: str) -> int:
        """Returns the number of pairs in a split."""
        return self._counts.get(split, 0)

    def pairs(self, split: str) -> Iterator[Pair]:
        """Yields the pairs of a split, in their order."""
        count = self.count(split)
        raw = tfds.decode.DeserializeMethod.RAW_BYTES  # TFDS's own decoding takes several times as long as `_pair`.
        try:
            # A source keeps the index of each shard that it has opened, so each shard gets its own.
            for start in range(0, count, _PAIRS_PER_SHARD):
                end = min(start + _PAIRS_PER_SHARD, count)
                shard = self._builder.as_data_source(f"{split}[{start}:{end}]", deserialize_method=raw)
                yield from map(_pair, shard)
        except (OSError, RuntimeError, ValueError, LookupError) as error:
            raise FORMAT.damaged(self._folder, error) from None


class Combined:
    """One or more prepared data sets as one `PairCorpus`."""

    def __init__(self, parts: Sequence[PreparedData]) -> None:
        if not parts:
            raise InputError("this model needs --data: one or more folders from `sgcp prepare`.")
        self.parts = parts
        self.cased = parts[0].cased
        self.fingerprint = hashlib.sha256(repr([part.fingerprint for part in parts]).encode()).hexdigest()

    def count(self, split: str) -> int:
        """Returns the number of pairs or single sentences in a split."""
        return sum(part.count(split) for part in self.parts)

    def pairs(self, split: str) -> Iterator[Pair]:
        """Yields the pairs of a split. A single sentence is a pair without a target."""
        return itertools.chain.from_iterable(part.pairs(split) for part in self.parts)


def _records_folder(folder: Path, version: int) -> Path:
    return folder.absolute() / _NAME / f"{version}.0.0"


def _record(pair: Pair) -> dict[str, str]:
    """Returns a pair as the features of a TFDS example."""
    record = {}
    if pair.source.graph:
        record["source_graph"] = pair.source.graph
    for role, sentence in pair._asdict().items():
        record[role] = sentence.text
        record[f"{role}_parse"] = sentence.parse
    return record


def _pair(record: bytes) -> Pair:
    """Returns the pair in a serialised TFDS example."""
    features = tf_example_pb2.Example.FromString(record).features.feature

    def text(key: str) -> str:
        return features[key].bytes_list.value[0].decode() if key in features else ""

    def sentence(role: str) -> Sentence:
        return Sentence(text(role), text(f"{role}_parse"), text(f"{role}_graph"))

    return Pair(sentence("source"), sentence("target"), sentence("exemplar"))


@contextlib.contextmanager
def opened(places: Sequence[str]) -> Iterator[list[PreparedData]]:
    """Opens folders or buckets of prepared data."""
    with contextlib.ExitStack() as stack:
        yield [PreparedData(stack.enter_context(buckets.reading(place, FORMAT))) for place in places]


@contextlib.contextmanager
def paired(places: Sequence[str], model: str) -> Iterator[list[PreparedData]]:
    """Opens folders or buckets of prepared pairs, and refuses one that has single sentences."""
    with opened(places) as corpora:
        for place, corpus in zip(places, corpora, strict=True):
            if corpus.has_graphs:
                raise InputError(f"{place} has single sentences, and {model} needs pairs. Give an AMRPG --config.")
        yield corpora
