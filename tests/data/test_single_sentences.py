"""`sgcp prepare` on plain sentences and on PENMAN."""

import pytest

from sgcp_jax.cli import prepare as command
from sgcp_jax.data.prepared import PreparedData
from tests.stand_ins import FlatParser

PENMAN = """# A heading.

# ::id 1 ::snt The boy left. ::date today
(l / leave-11
   :ARG0 (b / boy))
# ::snt It broke.
(b / break-01 :ARG1 (i / it)

(n / nameless)

# ::snt No graph.

# ::snt Rain, and more rain.

(r / rain-01)
"""


class OneNodeParser:
    identity = "one node"

    def parse(self, sentences):
        return [None if "nonsense" in tree.tokens() else f"(x / {tree.tokens()[0]})" for tree in sentences]


@pytest.fixture
def prepare(sgcp, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "open_parser", lambda name: FlatParser())
    monkeypatch.setattr(command, "open_amr_parser", lambda name: OneNodeParser())

    def run(content, *options):
        (tmp_path / "in.txt").write_bytes(content)
        status, _, messages = sgcp("prepare", tmp_path / "in.txt", "--out", tmp_path / "out", "--test=0", *options)
        return (
            messages
            if status
            else {row.source.text: row.source.graph for row in PreparedData(tmp_path / "out").pairs("train")}
        )

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_plain_sentences_get_graphs(prepare, tmp_path, encoding):
    found = prepare("Well, café, tea.\r\n\r\nSome nonsense\r\nYes, it is, too.".encode(encoding), "--val=0")
    assert found == {"Well , café , tea .": "(x / Well)", "Yes , it is , too .": "(x / Yes)"}
    assert "no graph" in next((tmp_path / "out").glob("left*")).read_text()


def test_a_broken_graph_is_reported_and_skipped(prepare, tmp_path):
    found = prepare(PENMAN.encode(), "--val=0")
    assert found == {"The boy left .": "(l / leave-11 :ARG0 (b / boy))", "Rain , and more rain .": "(r / rain-01)"}
    report = next((tmp_path / "out").glob("left*")).read_text()
    assert report.count("broken graph") == 2 and "2 '(' and 1 ')'" in report and "no `# ::snt`" in report


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# ::tok It rains .\n(r / rain-01)", {"It rains .": "(r / rain-01)"}),
        ("(AP/Reuters) It rains.", {"( AP/Reuters ) It rains .": "(x / ()"}),
        ("How old are you?,What is your age?\nIs it so?,Is it true?", {"How old are you ?": "", "Is it so ?": ""}),
    ],
)
def test_the_kind_of_file_is_told_from_its_content(prepare, content, expected):
    assert prepare(content.encode(), "--val=0") == expected


def test_what_needs_pairs_is_refused(prepare, tmp_path):
    assert "needs pairs" in prepare(b"It rains today.\nIt snows today.", "--mine-exemplars")
    (tmp_path / "val.tsv").write_text("source\ttarget\nIt is.\tIt was.\n")
    assert "of one kind" in prepare(b"It rains today.\nIt snows today.", f"--val={tmp_path}/val.tsv")
