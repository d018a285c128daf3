"""The prepared data set on disk: pairs in TFDS's ArrayRecord form, their vocabulary and a manifest."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import grain
import tensorflow_datasets as tfds

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.runtime.folders import FolderFormat
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.text.subwords import Subwords

FORMAT = FolderFormat("prepared data set", "prepared.json", version=1, made_by="sgcp prepare")

_NAME = "sgcp_pairs"
_SUBWORDS = "subwords.model"
_PAIRS_PER_SHARD = 50_000
# The paper's larger vocabulary. A training config takes as much of it as it wants.
_MOST_PIECES = 50_000


def write_prepared(folder: Path, splits: Mapping[str, Sequence[Pair]], notes: Mapping[str, Any]) -> None:
    """Writes into a folder that the caller has claimed. `notes` go into the manifest."""
    sentences = dict.fromkeys(sentence.text for pair in splits["train"] for sentence in pair[:2])
    # Training takes its words from the parses, where -LRB- means a bracket.
    subwords = Subwords.learn((unescape(text).split() for text in sentences), _MOST_PIECES)
    (folder / _SUBWORDS).write_bytes(subwords.serialized)

    records = _records_folder(folder, FORMAT.version)
    shutil.rmtree(records, ignore_errors=True)  # What an interrupted run left.
    records.mkdir(parents=True)
    identity = tfds.core.DatasetIdentity(_NAME, tfds.core.Version(records.name), str(records), __name__)
    features = tfds.features.FeaturesDict({key: tfds.features.Text() for key in _record(splits["train"][0])})
    info = tfds.core.DatasetInfo(builder=identity, description="Parsed paraphrase pairs.", features=features)
    writer = tfds.core.SequentialWriter(info, _PAIRS_PER_SHARD, file_format="array_record")
    filled = {split: pairs for split, pairs in splits.items() if pairs}
    writer.initialize_splits(list(filled))
    writer.add_examples({split: map(_record, pairs) for split, pairs in filled.items()})
    writer.close_all()

    digest = hashlib.sha256()
    for split, pairs in filled.items():
        for pair in pairs:
            digest.update(f"{split}\t{pair.source.parse}\t{pair.target.parse}\n".encode())
    manifest = {
        "pairs": {split: len(pairs) for split, pairs in splits.items()},
        "cased": sum(text != text.lower() for text in sentences) > len(sentences) / 2,
        "fingerprint": digest.hexdigest(),
    }
    FORMAT.write(folder, {**manifest, **notes})


class PreparedData:
    def __init__(self, folder: Path) -> None:
        manifest = FORMAT.read(folder)
        self._folder = folder
        try:
            self._counts: dict[str, int] = manifest["pairs"]
            self.cased: bool = manifest["cased"]  # Whether the parser saw capitals, which changes its trees.
            self.fingerprint: str = manifest["fingerprint"]
            self.subwords = Subwords((folder / _SUBWORDS).read_bytes())
            self._builder = tfds.builder_from_directory(_records_folder(folder, manifest["format_version"]))
        except (OSError, RuntimeError, ValueError, LookupError) as error:
            raise FORMAT.damaged(folder, error) from None

    def pairs(self, split: str) -> Iterator[Pair]:
        if not self._counts.get(split):
            return
        try:
            records = grain.MapDataset.source(self._builder.as_data_source(split)).map(_pair)
            yield from records.to_iter_dataset(grain.ReadOptions(num_threads=0, prefetch_buffer_size=0))
        except (OSError, RuntimeError, ValueError, LookupError) as error:
            raise FORMAT.damaged(self._folder, error) from None


def _records_folder(folder: Path, version: int) -> Path:
    return folder.absolute() / _NAME / f"{version}.0.0"


def _record(pair: Pair) -> dict[str, str]:
    return {
        key: value
        for role, sentence in pair._asdict().items()
        for key, value in ((role, sentence.text), (f"{role}_parse", sentence.parse))
    }


def _pair(record: Mapping[str, bytes]) -> Pair:
    return Pair(*(Sentence(record[role].decode(), record[f"{role}_parse"].decode()) for role in Pair._fields))
