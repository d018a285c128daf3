"""Each file of DATA, with the downloads that it is made from and how. checksums.tsv describes our copy of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import converters
import downloads
import draws
from converters import Row, pick_columns
from downloads import Source

from sgcp_jax.text.files import TextFile


class Entry(NamedTuple):
    """A file of DATA."""

    path: str
    sources: tuple[Source, ...]
    convert: Callable[[Sequence[Path]], Iterable[Row]] = converters.copy_lines
    header: Row = ()
    is_exact: bool = True  # Whether the downloads should give our copy, line for line.
    least_share: float = 0.5  # Of our copy's rows. A copy with fewer was made from the wrong file, or part of one.
    draw: Callable[[Iterable[Row], int, Sequence[Path]], list[Row]] | None = None
    held_out: tuple[str, ...] = ()  # Earlier files of DATA, whose text the draw keeps out.
    by_hand_from: str = ""  # The public source of a file that has no converter. The benchmarks run without it.


class Fingerprint(NamedTuple):
    """What tells one copy of a file from another."""

    rows: int
    sha256: str


_QQP_POS_HELD_OUT = tuple(f"qqp-pos/{split}/{side}.txt" for split in ("val", "test") for side in ("src", "ref"))
_PARAPHRASE_HELD_OUT = (
    *_QQP_POS_HELD_OUT,
    *(f"paranmt-small/{split}/{side}.txt" for split in ("val", "test") for side in ("src", "ref")),
    *(f"amrpg-test/{corpus}.tsv" for corpus in ("paranmt", "quora", "pan", "mrpc")),
)
_ALL_HELD_OUT = (*_PARAPHRASE_HELD_OUT, "glue/mrpc/test.tsv", "glue/rte/dev.tsv", "glue/sst2/dev.tsv")

_LABELLED_SENTENCE = ("sentence", "label")
_LABELLED_PAIR = ("sentence1", "sentence2", "label")
_PAIR_WITH_KIND = ("source", "target", "kind")

_inexact = partial(Entry, is_exact=False)


def _sgcp_benchmark(corpus: str, crl_egpg_name: str, qstr_name: str) -> Iterator[Entry]:
    for split, their_split in (("val", "valid"), ("test", "test")):
        for side, their_side in (("src", "src"), ("ref", "trg")):
            sources = downloads.CRL_EGPG.files(f"data/{crl_egpg_name}/{their_split}_{their_side}.txt")
            yield Entry(f"{corpus}/{split}/{side}.txt", sources)

    # As in SGCP's own data, "tgt" is the exemplar.
    results = f"Results/{qstr_name}"
    yield Entry(f"{corpus}/test/exemplar-h4.trees", downloads.QSTR.files(f"{results}-parses/tgt.parses"))
    yield Entry(f"{corpus}/test/ref-h4.trees", downloads.QSTR.files(f"{results}-parses/ref.parses"))
    yield Entry(f"peer-outputs/{corpus}.si-scp.txt", downloads.QSTR.files(f"{results}-paraphrases/SISCP-tgt-pgs.txt"))
    aesop_outputs = downloads.AESOP.files(f"aesop-result/tab1-{qstr_name.lower()}-h4.txt")
    yield Entry(f"peer-outputs/{corpus}.aesop.txt", aesop_outputs)


def _qqp_pos_training() -> Iterator[Entry]:
    sources = downloads.AESOP_ARCHIVE.files("QQPPos/train/src.txt", "QQPPos/train/tgt.txt")
    for side, name in enumerate(("src", "tgt")):
        convert = partial(converters.one_side, side=side)
        yield _inexact(f"qqp-pos/train/{name}.txt", sources, convert, least_share=1)  # Our copy is a part of theirs.


def _amrpg_benchmark() -> Iterator[Entry]:
    folders = {"paranmt": "para/test", "quora": "quora/dev", "pan": "pan/dev", "mrpc": "mrpc/dev"}
    names = ("src.txt", "tgt.txt", "src.parse", "tgt.parse")
    for corpus, folder in folders.items():
        sources = downloads.PIP.files(*(f"dataset/data_300k/{folder}/{name}" for name in names))
        yield Entry(f"amrpg-test/{corpus}.tsv", sources, header=("src", "tgt", "src_parse", "tgt_parse"))


def _glue() -> Iterator[Entry]:
    mrpc_columns = partial(pick_columns, columns=("#1 String", "#2 String", "Quality"))
    for split in ("train", "test"):
        sources = downloads.MRPC_AND_PAN.files(f"dataset/msr-paraphrase-corpus/msr_paraphrase_{split}.txt")
        yield Entry(f"glue/mrpc/{split}.tsv", sources, mrpc_columns, _LABELLED_PAIR)
    for task, download, header in (
        ("rte", downloads.RTE, _LABELLED_PAIR),
        ("sst2", downloads.SST2, _LABELLED_SENTENCE),
    ):
        columns = partial(pick_columns, columns=header)
        for split in ("train", "dev"):
            yield Entry(f"glue/{task}/{split}.tsv", download.files(f"{split}.tsv"), columns, header)


def _benchmark_pairs() -> Iterator[Entry]:
    pan = "dataset/mt-metrics-paraphrase-corpus/pan-train"
    pan_sources = downloads.MRPC_AND_PAN.files(f"{pan}_s1.txt", f"{pan}_s2.txt", f"{pan}.labels")
    yield Entry("pairs/pan-train.tsv", pan_sources, header=_LABELLED_PAIR)
    paws_columns = partial(pick_columns, columns=_LABELLED_PAIR)
    yield Entry("pairs/paws-dev.tsv", downloads.PAWS.files("data/paws/dev.tsv"), paws_columns, _LABELLED_PAIR)

    # Only whole pairs are kept out: benchmarks/shipped.py finds the test questions' original case in these tables.
    for name, label in (("negative", "0"), ("positive-cased", "1")):
        yield _inexact(
            f"pairs/qqp-{name}.tsv",
            downloads.QUORA.files("quora_duplicate_questions.tsv"),
            partial(converters.quora_pairs, label=label),
            header=("question1", "question2", "label"),
            draw=draws.unseen_pairs,
            held_out=_QQP_POS_HELD_OUT,
        )

    header = ("sentence1", "sentence2")
    yield _inexact(
        "pairs/paranmt-sample.tsv",
        downloads.PARANMT.files("para-nmt-5m-processed.txt"),
        partial(pick_columns, columns=header, header=header),
        header=header,
        draw=draws.unseen_sentences,
        held_out=_PARAPHRASE_HELD_OUT,
    )


def _graphs() -> Iterator[Entry]:
    banks = {
        "gold-bio": downloads.AMR_WORLD.files("data/reference_amrs/amr-release-*bio*.txt"),
        "gold-dialogue": downloads.WISER.files("wiser-dialogue/amr_dialogue_corpus.penman"),
        "gold-little-prince": downloads.AMR_WORLD.files("data/reference_amrs/amr-bank-struct-v3.0.txt"),
        "gold-massive": downloads.MASSIVE_AMR.files("data/massive_amr.txt"),
        "gold-qald9": downloads.QALD9_AMR.files("qald-9-amr/qald-9-amr-*.txt"),
        "parsed-mrpc": downloads.BAMBOO.files("para/main/*.amr"),
        "parsed-sick": downloads.BAMBOO.files("sick/main/*.amr"),
        "parsed-sts": downloads.BAMBOO.files("sts/main/*.amr"),
    }
    for name, sources in banks.items():
        yield _inexact(
            f"amr/{name}.amr", sources, converters.amr_entries, draw=draws.unseen_graphs, held_out=_PARAPHRASE_HELD_OUT
        )

    repositories = {
        "parsed-arguments": "Heidelberg-NLP/amr-argument-sim",
        "parsed-speeches": "pournaki/soteu-narratives",
        "parsed-wikipedia": "Ankushr785/abstract-meaning-representation-efficacy",
    }
    for name, repository in repositories.items():
        yield _inexact(f"amr/{name}.amr", sources=(), by_hand_from=f"https://github.com/{repository}")


def _everyday_pairs() -> Iterator[Entry]:
    drawn = partial(_inexact, header=_PAIR_WITH_KIND, draw=draws.unseen_sentences, held_out=_ALL_HELD_OUT)

    tatoeba = tuple(Source(download, f"{language}.txt") for language, download in downloads.TATOEBA.items())
    tatoeba_dev = drawn("pairs/tatoeba-dev.tsv", tatoeba, converters.tatoeba_pairs)
    yield tatoeba_dev
    yield tatoeba_dev._replace(path="pairs/tatoeba.tsv", held_out=(*_ALL_HELD_OUT, tatoeba_dev.path))

    paranlu = downloads.PARANLU.files("annotated_data/**/*_paraphrases_human*.json")
    yield drawn("pairs/paranlu.tsv", paranlu, converters.paranlu_pairs)

    references = "txt/references/*-en.ref.[A-C].en"
    wmt = downloads.WMT21.files(references) + downloads.WMT22.files(references)
    yield drawn("pairs/wmt-references.tsv", wmt, converters.wmt_pairs)

    asset = downloads.ASSET.files("dataset/asset.valid.orig", "dataset/asset.valid.simp.[0-9]")
    yield drawn("pairs/asset.tsv", asset, converters.asset_pairs, header=("source", "target"))

    webnlg = downloads.WEBNLG.files("data/v1.6/en/train/[1-4]triples/*.xml")
    yield drawn("pairs/webnlg.tsv", webnlg, converters.webnlg_pairs)


def _everyday_held_out() -> Iterator[Entry]:
    """Yields the other files whose sentences recipes/corpora.py keeps out of training data."""
    for split in ("train", "dev"):
        yield Entry(f"written/{split}.tsv", downloads.WRITTEN.files(f"{split}.tsv"))
    for domain in ("dialogue", "forum", "law", "literature"):
        sources = downloads.MCTB.files(f"data/MCTB_en/{domain}.cleaned.txt")
        yield _inexact(f"trees/mctb-{domain}.trees", sources, converters.readable_trees)

    labelled = partial(_inexact, header=_LABELLED_SENTENCE)
    cola = downloads.COLA.files(
        "acceptability_corpus/raw/in_domain_dev.tsv", "acceptability_corpus/raw/out_of_domain_dev.tsv"
    )
    cola_columns = partial(pick_columns, columns=_LABELLED_SENTENCE, header=("origin", "label", "mark", "sentence"))
    yield labelled("judge/cola-dev.tsv", cola, cola_columns)

    banking_columns = partial(pick_columns, columns=("text", "category"), is_quoted=True)
    yield labelled("utterances/banking77/test.tsv", downloads.BANKING77.files("banking_data/test.csv"), banking_columns)

    clinc = downloads.CLINC150.files("data/data_full.json")
    for split, their_split in (("dev", "val"), ("test", "test")):
        yield labelled(f"utterances/clinc150/{split}.tsv", clinc, partial(converters.clinc_requests, split=their_split))

    snips = downloads.SNIPS.files("2017-06-custom-intent-engines/*/validate_*.json")
    yield labelled("utterances/snips/dev.tsv", snips, converters.snips_requests)


ENTRIES = (
    *_qqp_pos_training(),
    *_sgcp_benchmark("qqp-pos", crl_egpg_name="quora", qstr_name="QQPPos"),
    *_sgcp_benchmark("paranmt-small", crl_egpg_name="para", qstr_name="ParaNMT"),
    *_amrpg_benchmark(),
    *_glue(),
    *_benchmark_pairs(),
    *_graphs(),
    *_everyday_pairs(),
    *_everyday_held_out(),
)


def our_copies() -> dict[str, Fingerprint]:
    """Returns the fingerprint of each file that the project's figures were measured on."""
    _header, *lines = TextFile(Path(__file__).with_name("checksums.tsv"))
    rows = (line.split("\t") for line in lines)
    return {path: Fingerprint(int(count), sha256) for path, count, sha256 in rows}
