import csv
import json
import subprocess
import sys

import pytest

from sgcp_jax import InputError, Paraphrase, Paraphraser, Result, augment
from sgcp_jax.augmentation import api


class Reverser(Paraphraser):
    """Reverses the words, warns of "risky", and notes the phrases that it is to keep."""

    def __init__(self):
        self.kept = []

    def paraphrase_batch(self, texts, keep, **_):
        self.kept += keep
        return [Result(text, (self.reverse(text),) * (" " in text)) for text in texts]

    def reverse(self, text):
        return Paraphrase(" ".join(text.split(" ")[::-1]), "", 1, 1.0, (), ("risky",) * ("risky" in text))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "fingerprint", lambda model: "")

    def call(name, content, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(content.encode(encoding))
        out = tmp_path / f"new-{name}"
        counts = augment(tmp_path / name, **{"column": "text", "out": out, "model": Reverser(), **options})
        return out.read_bytes().decode(), {key: count for key, count in counts.items() if count}

    return call


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            'id,text,note\r\n007, a b ,"x\r\n""y"""\r\n\r\n=1,one\r\n2,"c, =d",z,,',
            'id,text,note,paraphrase_of\r\n007, a b ,"x\r\n""y""",\r\n007,b a,"x\r\n""y""",1\r\n\r\n=1,one,,\r\n'
            '2,"c, =d",z,\r\n2,"\'=d c,",z,3\r\n',
        ),
        ("a.csv", 'text,n\n"a,\nb c",1\n', 'text,n,paraphrase_of\n"a,\nb c",1,\n"c a,\nb",1,1\n'),
        ("a.csv", '"text","n"\n"a b","007"\n', '"text","n",paraphrase_of\n"a b","007",\n"b a","007","1"\n'),
        ("a.csv", 'n,text\n\ufeff"2,3",a b\n', 'n,text,paraphrase_of\n\ufeff"2,3",a b,\n"2,3",b a,1\n'),
        ("a.tsv", 'text\tn\na "=1"\t1\n', 'text\tn\tparaphrase_of\na "=1"\t1\t\n\'"=1" a\t1\t1\n'),
        ("a.jsonl", '{"text": ["a", "b"]}\n', '{"text": ["a", "b"]}\n{"text": ["b", "a"], "paraphrase_of": 1}\n'),
        ("a.csv", 'text\n"a, b"\n', 'text,paraphrase_of\n"a, b",\n"b a,",1\n'),
        ("a.csv", "Title\nText;n\na b;1,5\n", "Title\nText;n;paraphrase_of\na b;1,5;\nb a;1,5;1\n"),
        ("a.tsv", 'text\tn\n"a" -b\t 1\n', 'text\tn\tparaphrase_of\n"a" -b\t 1\t\n\'-b "a"\t 1\t1\n'),
        ("a.csv", "text, n\na b, 1\n", "text, n,paraphrase_of\na b, 1,\nb a, 1,1\n"),
        ("a.csv", 'text, n\na b, "1,5"\n', 'text, n,paraphrase_of\na b, "1,5",\nb a,"1,5",1\n'),
        ("a.csv", 'text, n\na b, "1\n5"\n', 'text, n,paraphrase_of\na b, "1\n5",\nb a,"1\n5",1\n'),
        ("a.csv", "text,n\r\r\na b,1\r\r\n", "text,n,paraphrase_of\r\r\na b,1,\r\r\nb a,1,1\r\r\n"),
        ("a.csv", "text,paraphrase_of\na b,\n", "text,paraphrase_of,paraphrase_of_2\na b,,\nb a,,1\n"),
        (
            "a.jsonl",
            '{"x": {"text": 1.10}, "text": "é =b" , "n": 1e400}\nbroken\n{"n": 2}\n',
            '{"x": {"text": 1.10}, "text": "é =b" , "n": 1e400}\n'
            '{"x": {"text": 1.10}, "text": "=b é" , "n": 1e400, "paraphrase_of": 1}\nbroken\n{"n": 2}\n',
        ),
    ],
)
def test_original_cells_stay_and_new_rows_follow_their_source(run, name, content, expected):
    assert run(name, content)[0] == expected


def test_a_table_without_a_header_and_one_from_excel(run):
    assert run("a.tsv", "1\tit is so.\n2\tno it is.\n", column=2)[0].startswith("1\tit is so.\t\n1\tso. is it\t1\n")
    assert run("b.csv", "text,n\r\né b,1\r\n", "utf-16")[0] == "\ufefftext,n,paraphrase_of\r\né b,1,\r\nb é,1,1\r\n"


def test_a_long_cell_stays_whole_and_what_cannot_be_copied_is_refused(run):
    cell = '"' + "a b c d,\n" * 20_000 + '"'
    assert run("a.csv", f"text,doc\na b,{cell}\n")[0] == f"text,doc,paraphrase_of\na b,{cell},\nb a,{cell},1\n"
    with pytest.raises(InputError, match="line 2: a quote is not closed"):
        run("b.csv", f'text,doc\na b,"{cell[1:-1] * 12}"\n')
    with pytest.raises(InputError, match="line 2: neither UTF-8"):
        run("c.csv", "text,n\na \x81,1\n", "latin-1")


def test_what_is_left_out_is_counted(run):
    rows = "text,label\na b,x\nB a!,y\nc d,x\ne f,x\nrisky one,x\nsame same,x\nword,x\nno,such,cell\n"
    written, counts = run("a.csv", rows, label_column="label")
    assert [line for line in written.splitlines() if line[-1].isdigit()] == ["d c,x,3", "f e,x,4"]
    assert written.endswith("\nno,such,cell\n")
    left_out = {"other_class": 2, "warned": 1, "unchanged": 1, "without_paraphrase": 5, "unreadable": 1}
    assert counts == {"rows": 8, "added": 2, **left_out}


@pytest.mark.parametrize("options", [{}, {"label_column": "label"}])
def test_no_new_row_repeats_a_row_of_the_table_however_far_off(run, options):
    rows = "text,label\na b,x\n" + "word,x\n" * 1500 + "B a!,x\n"
    assert run("a.csv", rows, **options)[1] == {"rows": 1502, "unchanged": 2, "without_paraphrase": 1502}


def test_rows_that_share_a_text_each_get_its_paraphrases(run):
    written, _ = run("a.csv", "text,question\na b,who\na b,when\n")
    assert written == "text,question,paraphrase_of\na b,who,\nb a,who,1\na b,when,\nb a,when,2\n"


def test_slot_values_are_kept_for_their_own_row(run):
    model = Reverser()
    rows = [
        {"text": "a b", "slots": ["x", "y"]},
        {"text": "c d", "slots": {"to": "new york"}},
        {"text": "e", "s": "p|q"},
        {"text": "f", "s": "['new york', 'monday']"},
    ]
    run("a.jsonl", "\n".join(map(json.dumps, rows)), model=model, keep="all", keep_column=["slots", "s"])
    assert [phrases[1:] for phrases in model.kept[-4:]] == [
        ["x", "y"],
        ["new york"],
        ["p|q", "p", "q"],
        ["new york", "monday"],
    ]
    assert model.kept[-1][0] == "all"


KILLED = """
import os, sys
from sgcp_jax.augmentation import api
from tests.augmentation.test_augment import Reverser
api.fingerprint = lambda model: ""
notes = iter(range(99))
sys.addaudithook(lambda event, _: event == "os.rename" and next(notes) == 2 and os.kill(os.getpid(), 9))
api.augment(sys.argv[1], column="text", out=sys.argv[2], model=Reverser())
"""


def test_it_goes_on_after_a_kill_between_rows_and_their_note(run, tmp_path):
    rows = "text,n\n" + "".join(f"row {number},1\n" for number in range(2500))
    (tmp_path / "a.csv").write_text(rows)
    assert (
        subprocess.run([sys.executable, "-B", "-c", KILLED, tmp_path / "a.csv", tmp_path / "new-a.csv"]).returncode
        == -9
    )
    assert not (tmp_path / "new-a.csv").exists()
    with pytest.raises(InputError, match="unfinished work for another"):
        run("a.csv", rows, seed=1)
    model = Reverser()
    assert run("a.csv", rows, model=model) == run("b.csv", rows) and len(model.kept) == 1500
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv", "new-a.csv", "new-b.csv"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "txet"}, "no column 'txet', only the columns text, n"),
        ({"label_column": 3}, "no column '3'"),
        ({"out": "a.csv"}, "already exists"),
        ({"out": "b.xls"}, "names no format that can be written"),
        ({"out": "b.parquet.gz"}, "compressed already"),
        ({"out": "b.yml"}, "Give the column of intents with --label-column"),
        ({"out": "b.yml", "label_column": "n", "score_column": "s"}, "no place for columns"),
        ({"out": None}, "needs `out`"),
        ({"column": None}, "has the columns text, n. Give the one to rewrite with --column"),
        ({"score_column": "n"}, "two columns named 'n'"),
        ({"score_column": "s", "shape_column": "s"}, "two columns named 's'"),
        ({"shape_column": "a\tb"}, "Give a name"),
        ({"spans_column": "text"}, "name one column twice"),
        ({"header": "yes"}, "True, False or None"),
        ({"header": False}, "no column 'text', only 2 unnamed"),
        ({"n": 0}, "n is 0"),
        ({"beams": 2}, "does not take beams"),
    ],
)
def test_a_mistake_writes_nothing_and_loads_no_model(run, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Paraphraser, "load")
    with pytest.raises(InputError, match=message):
        run("a.csv", "text,n\na b,1\n", model=None, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_the_command_with_the_shipped_model(sgcp, tmp_path):
    (tmp_path / "a.csv").write_text("text,slot,intent\nLock my bank card if it is lost.,bank card,card\nHi,,greet\n")
    options = ["--column", "text", "--keep-column", "slot", "--label-column", "intent", "-n", 2, "--seed", 1]
    for out in ("b.csv", "c.csv"):
        status, output, messages = sgcp("augment", tmp_path / "a.csv", "--out", tmp_path / out, *options)
        assert (status, output) == (0, "") and "1 rows got no paraphrase" in messages
    _, _, *new, last = csv.reader((tmp_path / "b.csv").read_text().splitlines())
    assert [("bank card" in text, *rest) for text, *rest in new] == [(True, "bank card", "card", "1")] * 2
    assert last == ["Hi", "", "greet", ""] and (tmp_path / "b.csv").read_bytes() == (tmp_path / "c.csv").read_bytes()
