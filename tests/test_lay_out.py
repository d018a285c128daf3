"""The command that lays the benchmarks' corpora out, on made-up downloads in the forms of the real ones."""

import errno
import fnmatch
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import corpora
import pytest

from sgcp_jax.errors import InputError

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "benchmarks/corpora"))
import catalogue  # noqa: E402
import lay_out  # noqa: E402

ENTRIES = {entry.path: entry for entry in catalogue.ENTRIES}
PAIRS = "sentence1\tsentence2\tlabel\n"
KINDS = "source\ttarget\tkind\n"
REQUESTS = "sentence\tlabel\n"
HELD_OUT = "the heron left at dawn ."
HELD_OUT_REFERENCE = "at dawn the heron left ."
QUORA = (
    "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n"
    '0\t1\t2\t"Is ""tea"" hot?"\t"Is tea\nwarm?"\t1\n'
    "1\t3\t4\tAt dawn, the heron left.\tThe heron left at dawn.\t1\n"
    "2\t4\t5\tThe heron left at dawn.\tIt flew off early.\t1\n"
    "3\t6\t7\tWho sang?\tWho swam?\t0\n"
    "4\t8\t9\tWho sang?\t\t0\n"
)
AMR_BANK = (
    "# A bank\n\n# ::id a ::date today\n# ::snt Owls  hoot .\n# ::file a.txt\n(h / hoot-01\n  :ARG0 (o / owl))\n\n"
    "# ::snt Owls hoot .\n(o / owl)\n\n# ::snt The heron left at dawn.\n(h / heron)\n\n"
    f"# ::snt {'very ' * 40}\n(v / very)\n\n# ::snt Cut short\n(c / cut-01\n"
)
PARANLU = {
    "a": [
        {"original_example": {"hyp1": "Al ran.", "obs1": "Go."}, "hyp1_paraphrase": "Al sped.", "obs1_paraphrase": None}
    ]
}
WEBNLG = "<lex><text>Ely is in Fen.</text></lex><lex><text>Fen holds Ely.</text></lex>"

# For a file of DATA: the text of each of its sources, and the text that they should give.
CASES = {
    "qqp-pos/train/tgt.txt": (["a b\nc d\n", "ke@@ ttle\ncup\n"], "kettle\ncup\n"),
    "qqp-pos/val/src.txt": (["who sang ?\nwho swam ?"], "who sang ?\nwho swam ?\n"),
    "peer-outputs/qqp-pos.aesop.txt": ([" who sang ? \n\n why ?\n\n"], " who sang ? \n\n why ?\n"),
    "amrpg-test/pan.tsv": (
        ["a\xa0b\n", "c\n", "(S)\n", "(NP)\n"],
        "src\ttgt\tsrc_parse\ttgt_parse\na\xa0b\tc\t(S)\t(NP)\n",
    ),
    "glue/mrpc/test.tsv": (
        ['Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n1\t7\t8\t"Go.\tRun.\n'],
        PAIRS + '"Go.\tRun.\t1\n',
    ),
    "glue/rte/dev.tsv": (
        ["index\t" + PAIRS + "0\tGo.  Now.\tGo.\tentailment\n"],
        PAIRS + "Go. Now.\tGo.\tentailment\n",
    ),
    "glue/sst2/dev.tsv": ([REQUESTS + "a damp squib \t0\n"], REQUESTS + "a damp squib\t0\n"),
    "pairs/pan-train.tsv": (["Go.\n", "Run.\n", "1\n"], PAIRS + "Go.\tRun.\t1\n"),
    "pairs/paws-dev.tsv": (["id\t" + PAIRS + "1\tGo .\tRun .\t0\n"], PAIRS + "Go .\tRun .\t0\n"),
    "pairs/qqp-negative.tsv": ([QUORA], "question1\tquestion2\tlabel\nWho sang?\tWho swam?\t0\n"),
    "pairs/qqp-positive-cased.tsv": (
        [QUORA],
        'question1\tquestion2\tlabel\nIs "tea" hot?\tIs tea warm?\t1\nThe heron left at dawn.\tIt flew off early.\t1\n',
    ),
    "pairs/paranmt-sample.tsv": ([f"it left .\t{HELD_OUT}\ngo .\trun .\n"], "sentence1\tsentence2\ngo .\trun .\n"),
    "amr/gold-massive.amr": (
        [AMR_BANK],
        "# ::id gold-massive.0\n# ::snt Owls hoot .\n(h / hoot-01\n  :ARG0 (o / owl))\n",
    ),
    "pairs/tatoeba.tsv": (
        ["We are cold.\tx\tby A\nWe feel cold.\tx\tby B\nBrr!\tx\tby C\n"] * 2 + ["It is late.\ty\tby A\n"] * 4,
        KINDS + "We are cold.\tWe feel cold.\tcmn+deu\n",
    ),
    "pairs/paranlu.tsv": ([json.dumps(PARANLU)], KINDS + "Al ran.\tAl sped.\tx\n"),
    "pairs/asset.tsv": (
        ["It is vast.\nSo be it.\n", "It is big.\nSo be it!\n"],
        "source\ttarget\nIt is vast.\tIt is big.\n",
    ),
    "pairs/webnlg.tsv": (
        [f'<benchmark><entries><entry size="1">{WEBNLG}</entry></entries></benchmark>'],
        KINDS + "Ely is in Fen.\tFen holds Ely.\t1-facts\n",
    ),
    "trees/mctb-law.trees": (["(TOP (NP (NN Tea)))\n(TOP (NP\n(TOP (NP (NN Tea)))\n"], "(TOP (NP (NN Tea)))\n"),
    "judge/cola-dev.tsv": (
        ["x\t1\t\tOwls hoot.\n", "y\t0\t*\tHoot owls the."],
        REQUESTS + "Owls hoot.\t1\nHoot owls the.\t0\n",
    ),
    "utterances/banking77/test.tsv": (['text,category\n"\nHi, any fee?",fee\n'], REQUESTS + "Hi, any fee?\tfee\n"),
    "utterances/clinc150/dev.tsv": (
        ['{"val": [["boil it", "cook"]], "oos_val": [["hm", "oos"]]}'],
        REQUESTS + "boil it\tcook\nhm\toos\n",
    ),
    "utterances/snips/dev.tsv": (
        ['{"Play": [{"data": [{"text": "Play "}, {"text": "it"}]}]}'],
        REQUESTS + "Play it\tPlay\n",
    ),
}


class Folders:
    """DOWNLOADS and DATA for one entry of the catalogue, with the held-out files that it needs."""

    def __init__(self, root, path, texts, expected):
        self.entry = ENTRIES[path]
        self.downloads = root / "downloads"
        self.data = root / "data"
        self.target = self.data / path
        self.ours = lay_out.fingerprint(path, expected.split("\n")[:-1])
        self.files = []
        for source, text in zip(self.entry.sources, texts, strict=False):
            name = re.sub(r"\[(.)-.\]", r"\1", re.sub(r"\*+", "x", source.pattern))
            self.files.append(put(self.downloads / source.download.folder / name, text))
        for name in self.entry.held_out:
            sentence = HELD_OUT_REFERENCE if name.endswith("ref.txt") else HELD_OUT
            put(self.data / name, f"src\n{sentence}\n" if name.endswith(".tsv") else f"{sentence}\n")

    def run(self):
        return lay_out.lay_out(self.downloads, self.data, [self.entry], {self.entry.path: self.ours})


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def case(root, path):
    return Folders(root, path, *CASES[path])


@pytest.mark.parametrize("is_from_windows", [False, True])
@pytest.mark.parametrize("path", CASES)
def test_a_download_gives_its_file(tmp_path, capsys, path, is_from_windows):
    texts, expected = CASES[path]
    if is_from_windows:
        texts = ["\ufeff" + text.replace("\n", "\r\n") for text in texts]
    folders = Folders(tmp_path, path, texts, expected)
    if folders.entry.draw:  # With room for more rows, none is dropped by chance.
        folders.ours = folders.ours._replace(rows=2 * folders.ours.rows)
    assert folders.run() == 0
    assert folders.target.read_bytes() == expected.encode()
    assert capsys.readouterr().out.startswith("differs" if folders.entry.draw else "matches")


def test_wmt_pairs_the_references_of_each_test_set(tmp_path):
    folders = Folders(tmp_path, "pairs/wmt-references.tsv", [], KINDS + "Go.\tRun.\tcs-en\n")
    put(folders.downloads / "wmt21-news-systems/txt/references/news.cs-en.ref.A.en", "Go.\n")
    put(folders.downloads / "wmt21-news-systems/txt/references/news.cs-en.ref.B.en", "Run.\n")
    put(folders.downloads / "wmt22-news-systems/txt/references/general.cs-en.ref.A.en", "Alone.\n")
    assert folders.run() == 0
    assert folders.target.read_text() == KINDS + "Go.\tRun.\tcs-en\n"


def test_a_draw_has_as_many_rows_as_ours_and_says_that_it_is_another(tmp_path, capsys):
    download = "".join(f"row {number}\tline {number}\n" for number in range(50))
    folders = Folders(tmp_path, "pairs/paranmt-sample.tsv", [download], "header\n" + "a\tb\n" * 10)
    assert folders.run() == 0
    assert "10 rows, ours 10; another draw, so figures will differ a little" in capsys.readouterr().out
    assert folders.run() == 0


@pytest.mark.parametrize("damage", [b"", b"<html>\n<p>Not found</p>\n</html>\n", b"PK\x03\x04\0\0", b"[1, 2]", None])
@pytest.mark.parametrize("path", CASES)
def test_a_wrong_download_is_named_and_leaves_nothing(tmp_path, capsys, path, damage):
    texts, expected = CASES[path]
    folders = Folders(tmp_path, path, texts, expected * 10)
    folders.files[0].unlink()
    if damage is None:
        folders.files[0].mkdir()
    else:
        folders.files[0].write_bytes(damage)
    assert folders.run() == 1
    line, _summary = capsys.readouterr().out.splitlines()
    source = folders.entry.sources[0]
    assert str(folders.files[0]) in line or str(folders.downloads / source.download.folder / source.pattern) in line
    assert not folders.target.exists()


def test_a_changed_download_differs_with_both_counts(tmp_path, capsys):
    folders = case(tmp_path, "qqp-pos/val/src.txt")
    put(folders.files[0], "who sang ?\n")
    assert folders.run() == 1
    assert "differs  qqp-pos/val/src.txt: 1 rows, ours 2;" in capsys.readouterr().out
    assert not folders.data.exists()


@pytest.mark.parametrize(
    ("path", "text", "status", "words"),
    [
        ("qqp-pos/val/src.txt", "\ufeffwho sang ?\r\nwho swam ?", 0, "matches"),
        ("qqp-pos/val/src.txt", "who swam ?\nwho sang ?\n", 1, "2 rows, ours 2; SHA-256"),
        ("qqp-pos/val/src.txt", "\0\0\0", 1, "damaged"),
        ("pairs/webnlg.tsv", KINDS + "a\tb\tc\n", 0, "another draw"),
        ("pairs/webnlg.tsv", KINDS, 1, "too few"),
        ("qqp-pos/train/tgt.txt", "who sang ?\n", 1, "too few"),
        ("pairs/webnlg.tsv", "source,target,kind\na,b,c\n", 1, "its header should be source, target, kind"),
        ("pairs/webnlg.tsv", KINDS + "a\n", 1, "line 2 does not have 3 cells"),
    ],
)
def test_a_file_in_data_is_only_checked(tmp_path, capsys, path, text, status, words):
    folders = case(tmp_path, path)
    put(folders.target, text)
    assert folders.run() == status
    assert words in capsys.readouterr().out
    assert folders.target.read_bytes() == text.encode()


def test_a_draw_waits_for_sound_held_out_files(tmp_path, capsys):
    folders = case(tmp_path, "pairs/qqp-negative.tsv")
    entries = [ENTRIES["qqp-pos/val/src.txt"], folders.entry]
    assert lay_out.lay_out(folders.downloads, folders.data, entries, catalogue.our_copies()) == 1
    assert "it must keep out the text of qqp-pos/val/src.txt" in capsys.readouterr().out
    assert not folders.target.exists()


def test_a_failed_write_leaves_nothing(tmp_path, monkeypatch):
    def fail(_path):
        raise OSError(errno.ENOSPC, "No space left on device")

    folders = case(tmp_path, "qqp-pos/val/src.txt")
    monkeypatch.setattr(lay_out, "sync", fail)
    with pytest.raises(InputError, match=r"cannot write .*src\.txt: No space"):
        folders.run()
    assert list(folders.target.parent.iterdir()) == []


def test_a_file_is_refused_as_a_folder(tmp_path):
    with pytest.raises(InputError, match="is a file"):
        lay_out.lay_out(put(tmp_path / "all.zip", ""), tmp_path / "data", [], {})


def test_a_file_without_a_converter_is_optional(tmp_path, capsys):
    assert Folders(tmp_path, "amr/parsed-speeches.amr", [], "").run() == 0
    assert "missing  amr/parsed-speeches.amr: optional" in capsys.readouterr().out


def test_a_fingerprint_counts_rows_and_hashes_lines():
    assert lay_out.fingerprint("a.tsv", ["x", "y"]) == (1, hashlib.sha256(b"x\ny\n").hexdigest())
    assert lay_out.fingerprint("a.txt", ["x", "y"]).rows == 2
    assert lay_out.fingerprint("a.amr", ["# ::id 0", "# ::snt x", "(x / x)"]).rows == 1


def test_the_command_says_what_to_fetch(tmp_path):
    command = [sys.executable, ROOT / "benchmarks/corpora/lay_out.py", tmp_path / "downloads", tmp_path / "data"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "")
    for path, line in zip(ENTRIES, result.stdout.splitlines()[:-1], strict=True):
        if path.startswith("written/"):
            assert line.startswith(f"matches  {path}")
        else:
            assert re.match(f"missing  {path}: .*https?://", line)


def test_the_catalogue_has_all_that_the_recipes_hold_out():
    for group in corpora._BENCHMARK_FILES + corpora._EVERYDAY_FILES:
        assert len(fnmatch.filter(ENTRIES, group.pattern)) >= group.least_count


def test_the_catalogue_agrees_with_its_checksums_and_its_page():
    paths = list(ENTRIES)
    assert list(catalogue.our_copies()) == paths
    page = (ROOT / "docs/corpora.md").read_text(encoding="utf-8")
    for position, entry in enumerate(catalogue.ENTRIES):
        assert set(entry.held_out) <= set(paths[:position])
        for text in (entry.by_hand_from, *(source.download.instruction for source in entry.sources)):
            for url in re.findall(r"https?://\S+", text):
                assert url in page or url.startswith("https://www.manythings.org/anki/")
