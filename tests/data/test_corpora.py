"""Every kind of input, as people save it, gives the same pairs."""

import csv
import io
import json

import pytest

from sgcp_jax import InputError
from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import SentenceReader

ROWS = [
    ('"Hamlet" is long, no?', "Is the café open; or not?", "1"),
    ("It is red.", "It is blue.", "0"),
    ('He is 6" taller', 'She said "go"', "1"),
]
PAIRS = [
    ("`` Hamlet '' is long , no ?", "Is the café open ; or not ?"),
    ("He is 6 '' taller", "She said `` go ''"),
]
HEADER = ("source", "target", "label")


def raw(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def quoted(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(location, *columns, max_words=60):
    corpus = read_corpus(str(location), ColumnChoice(*columns), SentenceReader(False, max_words))
    return {split: list(entries) for split, entries in corpus.items()}


def kept(entries):
    return [(entry.pair.source.text, entry.pair.target.text) for entry in entries if not entry.reason]


def table(tmp_path, text, *columns, **options):
    (tmp_path / "pairs.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read(tmp_path / "pairs.txt", *columns, **options)["train"]


SAVED = {
    "tsv with bare quotes": raw([HEADER, *ROWS]),
    "tsv from a spreadsheet": quoted([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "tsv all quoted": quoted([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv with a bom": quoted([HEADER, *ROWS]).encode("utf-8-sig"),
    "semicolons": quoted([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "sep line": "sep=;\r\n" + quoted([HEADER, *ROWS], delimiter=";"),
    "header case": raw([(" Question 1", "QUESTION_2", "Is_Duplicate"), *ROWS]),
    "blank rows": quoted([(), HEADER, ("", "", ""), ROWS[0], (), *ROWS[1:], (" ",)]),
    "title": quoted([("Pairs, 2026", "", ""), ("exported today",), (), HEADER, *ROWS]),
    "title over a tsv": "Our pairs\n" + raw([HEADER, *ROWS]),
    "title with quotes": 'Export of "pairs"\n' + quoted([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "title over unknown names": quoted([("Pairs", "", ""), ("Old text (EN)", "New text (EN)", "label"), *ROWS]),
    "a source that is no sentence": raw([("text", "paraphrase", "label", "source"), *((*r, "web") for r in ROWS)]),
    "no header": raw(ROWS),
    "no header, csv": quoted(ROWS),
    "unknown names": raw([("before", "after", "label"), *ROWS]),
    "repeated header": raw([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "other columns": quoted([("id", *HEADER[::-1]), *((str(i), *row[::-1]) for i, row in enumerate(ROWS))]),
    "label spellings": raw([HEADER, *((*row[:2], x) for row, x in zip(ROWS, ["TRUE", "no", "1.0"], strict=True))]),
    "json lines": "\n".join(json.dumps({"src": s, "tgt": t, "label": label == "1"}) for s, t, label in ROWS),
}


@pytest.mark.parametrize("saved", SAVED)
def test_tables_as_people_save_them(tmp_path, saved):
    entries = table(tmp_path, SAVED[saved])
    assert kept(entries) == PAIRS
    assert [entry.reason for entry in entries] == ["", "not a paraphrase", ""]


@pytest.mark.parametrize("title", ["", "My pairs\n"])
def test_stray_quotes_in_a_tsv_join_no_rows(tmp_path, title):
    entries = table(tmp_path, title + 'source\ttarget\n"a b c\td e f\ng h i"\tj k l\n')
    assert kept(entries) == [("`` a b c", "d e f"), ("g h i ''", "j k l")]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ('source,target\n"a b,c d\ne f,g h\ni 5",j k\n', [("e f", "g h"), ("i 5 ''", "j k")]),
        ('source\ttarget\n"a\nb"\tc d\ne f\tg h\n', [("a b", "c d"), ("e f", "g h")]),
        ("Well, go;Go on\nSo, run;Run on\n", [("Well , go", "Go on"), ("So , run", "Run on")]),
        ("Price, quality, or speed?\tWhich is it?\n", [("Price , quality , or speed ?", "Which is it ?")]),
        ("Thank you,Many thanks\n", [("Thank you", "Many thanks")]),
        ("0,1\na b,c d\n", [("a b", "c d")]),
        ("Pairs,\nBefore,After\na b,c d\n", [("a b", "c d")]),
        ("a b,c d,1\ne f,g h,0\ni j,k l,-1\n", [("a b", "c d")]),
        ('{"text": "a b", "paraphrase": ["c d", "e f"]}\n{"text": "a b", "paraphrase": ["c d"]}', [("a b", "c d")]),
    ],
)
def test_tables_that_could_be_misread(tmp_path, text, pairs):
    assert kept(table(tmp_path, text)) == pairs


@pytest.mark.parametrize(
    "text",
    [
        "id,question2,is_duplicate\n7,How are you?,1\n",
        "sentence,label\nA good film.,positive\n",
    ],
)
def test_tables_without_pairs_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="cannot find the source and target"):
        table(tmp_path, text)


def test_a_column_number_is_never_taken_for_a_name(tmp_path):
    text = "first\tsecond\tid\tlabel\na b\tc d\t1\t0\ne f\tg h\t2\t1\n"
    assert kept(table(tmp_path, text, "1", "2")) == [("e f", "g h")]


def test_a_parse_may_respell_a_word_but_not_lose_one(tmp_path):
    parse = "(S (NP (DT The) (NN color)) (VP (VBD did) (VP (VB fade))))"
    rows = [("a", text, parse) for text in ("The colour did fade", "The color did not fade")]
    entries = table(tmp_path, raw([("src", "tgt", "tgt_parse"), *rows]))
    assert [entry.reason for entry in entries] == ["", "unparsable"]


def test_bad_rows_keep_their_line_and_spare_their_neighbours(tmp_path):
    lines = [
        '"two',
        'lines",b,1',
        '"open,b,1',
        "a,b,c,1",
        "a,,1",
        "a b c d,b,1",
        "a,b,maybe",
        "a,b,-1",
        "c,d,1",
    ]
    entries = table(tmp_path, "\n".join(["source,target,label", *lines]), max_words=3)
    assert kept(entries) == [("two lines", "b"), ("c", "d")]
    reasons = ["malformed", "malformed", "empty", "too long", "unknown label", "unknown label"]
    assert [(entry.line, entry.reason) for entry in entries if entry.reason] == list(enumerate(reasons, 4))


def test_a_bad_json_line(tmp_path):
    entries = table(tmp_path, '{"source": "a", "target": ["b", "c"]}\n{"source": \n')
    assert kept(entries) == [("a", "b c")]
    assert (entries[1].line, entries[1].reason) == (2, "malformed")


def test_chosen_columns(tmp_path):
    text = "Notes\nold\tmiddle\tnew\na b\tc d\te f\n"
    assert kept(table(tmp_path, text, "NEW", "old")) == kept(table(tmp_path, text, "3", "1")) == [("e f", "a b")]
    for columns in [(), ("old", "newer"), ("old", "old")]:
        with pytest.raises(InputError, match=r"old, middle, new.*--source-column"):
            table(tmp_path, text, *columns)


def test_parse_columns(tmp_path):
    parses = [
        "(S (NP (PRP It)) (VP (VBZ rains)))",
        "(S (NP (PRP)) (VP (VBZ)))",
        "",
        "(S (NP) (VP))",
        "(S (NP",
    ]
    parses += ["(S (NP (PRP We)) (VP (VBD left)))", "(S (VP (VBZ)))"]
    entries = table(tmp_path, raw([("src", "tgt", "tgt_parse"), *(("a", "It rains", parse) for parse in parses)]))
    assert [entry.pair.target.parse for entry in entries[:3]] == [f"(ROOT {parses[0]})"] * 2 + [""]
    assert [entry.reason for entry in entries] == [""] * 3 + ["unparsable"] * 4


def test_the_authors_layout(tmp_path):
    def opti(word):
        return json.dumps({"ROOT": ["NP-1"], "NP-1": ["NN-1"], "NN-1": [word]})

    files = {
        "train/src.txt": ["ta@@ ps", "pipe"],
        "train/tgt.txt": ["faucets", "tube"],
        "train/src.txt-corenlp-opti": [opti("ta@@ ps"), opti("pipe")],
        "train/tgt.txt-corenlp-opti": [opti("faucets"), ""],
        "val/src.txt": ["source"],
        "val/tgt.txt": ["exemplar"],
        "val/ref.txt": ["reference"],
    }
    for name, lines in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
    corpus = read(tmp_path)
    first, second = corpus["train"]
    assert first.pair.source[:2] == ("taps", "(ROOT (NP (NN taps)))")
    assert (second.line, second.reason) == (2, "unparsable")
    assert [sentence.text for sentence in corpus["val"][0].pair] == ["source", "reference", "exemplar"]

    (tmp_path / "val/ref.txt").unlink()
    with pytest.raises(InputError, match=r"no ref\.txt"):
        read(tmp_path)
    (tmp_path / "train/tgt.txt").write_text("faucets\n")
    with pytest.raises(InputError, match=r"src\.txt has 2.*tgt\.txt has 1"):
        read(tmp_path)


def test_the_catalogues_own_qqp_builder(tmp_path, monkeypatch):
    """Only the download is replaced."""
    import tensorflow_datasets as tfds

    (tmp_path / "QQP").mkdir()
    header = ("id", "qid1", "qid2", "question1", "question2", "is_duplicate")
    rows = [(str(number), "1", "2", *row) for number, row in enumerate(ROWS)]
    (tmp_path / "QQP/train.tsv").write_text(raw([header, *rows]), encoding="utf-8")
    (tmp_path / "QQP/dev.tsv").write_text(raw([header, rows[2]]))
    (tmp_path / "QQP/test.tsv").write_text(raw([("id", "question1", "question2"), ("0", "a", "b")]))
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    monkeypatch.setattr(tfds.download.DownloadManager, "download_and_extract", lambda *_: tmp_path)

    corpus = read("tfds:glue/qqp")
    assert (sorted(kept(corpus["train"])), kept(corpus["val"])) == (sorted(PAIRS), PAIRS[1:])
    assert [entry.reason for entry in corpus["test"]] == ["unknown label"]
    with pytest.raises(InputError, match="tfds:glue/nothing could not be loaded"):
        read("tfds:glue/nothing")
