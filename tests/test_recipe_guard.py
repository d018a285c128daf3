"""The guard that keeps validation and test sentences out of the recipes' training data.

Each sentence of the made-up corpora has a marker, such as "held7x", by which it is known even with its words shuffled.
"""

import itertools
import re
import unicodedata

import corpora
import everyday
import graphs
import pairs
import parser_trees
import parsing
import pytest
import ruled
import small_judge_examples
import treebank

from sgcp_jax import InputError
from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.tokens import tokenize
from tests.stand_ins import FlatParser

# Each file's header, in which the columns of sentences are in capitals. A file of lines or trees has none.
BENCHMARKS = {
    **{
        f"{corpus}/{split}/{side}.txt": ""
        for corpus, split, side in itertools.product(["qqp-pos", "paranmt-small"], ["val", "test"], ["src", "ref"])
    },
    **{f"amrpg-test/{name}.tsv": "SRC TGT src_parse tgt_parse" for name in ("mrpc", "pan", "paranmt", "quora")},
    "glue/mrpc/test.tsv": "SENTENCE1 SENTENCE2 label",
    "glue/rte/dev.tsv": "SENTENCE1 SENTENCE2 label",
    "glue/sst2/dev.tsv": "SENTENCE label",
}
HELD_OUT = {
    **BENCHMARKS,
    "written/dev.tsv": "field SENTENCE PARAPHRASE1 PARAPHRASE2 PARAPHRASE3 NEAR_MISS",
    "pairs/tatoeba-dev.tsv": "SOURCE TARGET kind",
    "judge/cola-dev.tsv": "SENTENCE label",
    **{
        f"utterances/{name}.tsv": "SENTENCE label"
        for name in ("clinc150/dev", "clinc150/test", "banking77/test", "snips/dev")
    },
    **{f"trees/mctb-{domain}.trees": "" for domain in ("dialogue", "forum", "law", "literature")},
}
TRAINING = {
    **{
        f"{name}.tsv": "SENTENCE1 SENTENCE2 label"
        for name in ("glue/mrpc/train", "glue/rte/train", "pairs/pan-train", "pairs/paws-dev")
    },
    "pairs/paranmt-sample.tsv": "SENTENCE1 SENTENCE2",
    "pairs/qqp-negative.tsv": "QUESTION1 QUESTION2 label",
    "pairs/qqp-positive-cased.tsv": "QUESTION1 QUESTION2 label",
    "amr/gold-dialogue.amr": "",
    "written/train.tsv": HELD_OUT["written/dev.tsv"],
    **{path: "SOURCE TARGET kind" for path in everyday.CORPORA.values() if path.startswith("pairs/")},
    **{f"utterances/{name}/train.tsv": "SENTENCE label" for name in ("clinc150", "banking77", "snips")},
    **{f"sentences/{name}.txt": "" for name in ("ewt", "storycloze", "tatoeba")},
    "sentences/gum.tsv": "SENTENCE kind genre",
}

PLAIN = "The {} can't go (yet), José."
# In case, spacing, punctuation and tokenisation.
RESPELT = [PLAIN, PLAIN.upper(), " The  {}  can't go(yet),José.", '"The {} cant go - yet; José!"']
TOKENISED = "the {} ca n't go ( yet ) , josé ."
ESCAPED = "the {} ca n't go -LRB- yet -RRB- , josé ."
EVERY_SPELLING = [*RESPELT, TOKENISED, ESCAPED, ESCAPED.lower(), unicodedata.normalize("NFD", PLAIN)]

FREE = [f"free{number}x" for number in range(6)]


def flat_parse(sentence):
    [tree] = FlatParser().parse([tokenize(sentence)])
    return write_tree(tree)


def write_corpus(path, header, sentences):
    """Writes a file of any kind. In a table, each sentence stands once in each column, beside one not held out."""
    if path.suffix == ".trees":
        lines = map(flat_parse, sentences)
    elif path.suffix == ".amr":
        lines = [f"# ::id {number}\n# ::snt {sentence}\n(g / go-02)\n" for number, sentence in enumerate(sentences)]
    elif path.suffix == ".tsv":
        columns = header.split()
        lines = ["\t".join(columns).lower()]
        for sentence, chosen in itertools.product(sentences, filter(str.isupper, columns)):
            cells = {column: PLAIN.format(FREE[0]) if column.isupper() else "1" for column in columns}
            lines.append("\t".join((cells | {chosen: sentence}).values()))
    else:
        lines = sentences
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_held_out(data, spelling=PLAIN):
    """Writes the held-out files with another sentence in each column, and returns the markers of each file."""
    numbers = itertools.count()
    markers = {}
    for name, header in HELD_OUT.items():
        columns = header.split() or ["LINE"]
        by_column = {column: f"held{next(numbers)}x" for column in columns if column.isupper()}
        markers[name] = set(by_column.values())
        cells = [spelling.format(by_column[column]) if column in by_column else "1" for column in columns]
        if header:
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text("\t".join(columns).lower() + "\n" + "\t".join(cells) + "\n", encoding="utf-8")
        else:
            write_corpus(data / name, header, cells)
    return markers


def markers_in(path, kind):
    return set(re.findall(rf"{kind}\d+x", path.read_text(encoding="utf-8").lower()))


@pytest.fixture
def run_recipes(tmp_path, monkeypatch):
    """A function that runs the recipes of trees and graphs on corpora with these sentences, and returns the files."""
    monkeypatch.setattr(parsing, "open_parser", lambda name: FlatParser())
    monkeypatch.setattr(graphs, "PAIRS_OF_EACH", 0)
    monkeypatch.setattr(graphs, "TEST_GRAPHS", 0)
    monkeypatch.setattr(graphs, "VAL_GRAPHS", 0)

    def run(sentences, strict, questions=None):
        data = tmp_path / "data"
        runs = tmp_path / "runs"
        runs.mkdir()
        free_sentences = [PLAIN.format(marker) for marker in FREE]
        for name, header in TRAINING.items():
            write_corpus(data / name, header, [*sentences, *free_sentences])

        class PreparedQuestions:
            def __init__(self, folder):
                pass

            def pairs(self, split):
                # The other tables have some questions that these lack.
                texts = [*(sentences if questions is None else questions), *free_sentences[:3]]
                partner, *others = [Sentence(text, flat_parse(text)) for text in reversed(texts)]
                return [pair for other in others for pair in (Pair(other, partner), Pair(partner, other))]

        monkeypatch.setattr(treebank, "PreparedData", PreparedQuestions)
        for recipe in (treebank, graphs):
            recipe.write(data, runs, strict)
        everyday.write(data, runs)
        return {str(path.relative_to(runs)): path for path in runs.rglob("*.*") if path.suffix != ".sqlite"}

    return run


def training_files(outputs):
    names = outputs.keys() - {"graphs/val.tsv", "graphs/val.amr", "graphs/test.amr"}
    assert len(names) == 4 + 5 + len(everyday.CORPORA)
    return {name: outputs[name] for name in names}


def respelt(markers_by_file, names, spellings):
    markers = sorted(set().union(*(markers_by_file[name] for name in names)))
    return [spelling.format(marker) for marker in markers for spelling in spellings]


@pytest.mark.parametrize("spelling", [PLAIN, ESCAPED])
def test_no_held_out_sentence_reaches_any_output_in_any_spelling(tmp_path, run_recipes, spelling):
    markers = write_held_out(tmp_path / "data", spelling)
    outputs = run_recipes(respelt(markers, HELD_OUT, EVERY_SPELLING), strict=True)
    for name, path in training_files(outputs).items():
        assert markers_in(path, "held") == set(), name
        assert len(markers_in(path, "free")) >= 3, name


def test_without_the_guard_every_held_out_sentence_reaches_every_output(tmp_path, run_recipes, monkeypatch):
    monkeypatch.setattr(corpora.Guard, "__contains__", lambda guard, sentence: False)
    markers = write_held_out(tmp_path / "data")
    outputs = run_recipes(respelt(markers, HELD_OUT, [PLAIN]), strict=True)
    for name, path in training_files(outputs).items():
        assert markers_in(path, "held") == set().union(*markers.values()), name


def test_the_shipped_models_data_has_no_benchmark_sentence(tmp_path, run_recipes):
    markers = write_held_out(tmp_path / "data")
    sentences = respelt(markers, BENCHMARKS, [*RESPELT, TOKENISED])
    questions = respelt(markers, ["qqp-pos/test/ref.txt", "paranmt-small/test/ref.txt"], [TOKENISED])
    outputs = run_recipes(sentences, strict=False, questions=questions)
    for name, path in training_files(outputs).items():
        assert markers_in(path, "held") == set(), name
        assert len(markers_in(path, "free")) >= 3, name


def test_the_shipped_models_guard_stays_as_it_was(tmp_path):
    markers = write_held_out(tmp_path)
    guard = corpora.held_out_as_shipped(tmp_path)
    [benchmark] = markers["glue/sst2/dev.tsv"]
    [everyday_marker] = markers["judge/cola-dev.tsv"]
    assert TOKENISED.format(benchmark) in guard
    assert "1 %" in guard
    assert ESCAPED.format(benchmark) not in guard
    assert PLAIN.format(everyday_marker) not in guard


def test_the_splits_that_graphs_draws_are_kept_out_of_its_training_data(tmp_path, run_recipes, monkeypatch):
    monkeypatch.setattr(graphs, "PAIRS_OF_EACH", 2)
    monkeypatch.setattr(graphs, "TEST_GRAPHS", 2)
    monkeypatch.setattr(graphs, "VAL_GRAPHS", 2)
    markers = write_held_out(tmp_path / "data")
    others = [spelling.format(f"free{number}x") for number in range(6, 30) for spelling in RESPELT]
    outputs = run_recipes([*others, *respelt(markers, HELD_OUT, [ESCAPED])], strict=True)

    drawn = set()
    for name in ("graphs/val.tsv", "graphs/val.amr", "graphs/test.amr"):
        assert markers_in(outputs[name], "held") == set()
        assert markers_in(outputs[name], "free") != set()
        drawn |= markers_in(outputs[name], "free")
    rest = {f"free{number}x" for number in range(30)} - drawn
    for name in ("train.amr", "more.txt", "quora.txt", "pan.txt", "mrpc.txt"):
        assert markers_in(outputs[f"graphs/{name}"], "free") == rest, name


@pytest.mark.parametrize("name", HELD_OUT)
def test_a_held_out_file_that_is_empty_or_missing_is_refused(tmp_path, name):
    write_held_out(tmp_path)
    write_corpus(tmp_path / name, HELD_OUT[name], [])
    with pytest.raises(InputError, match=f"{name} has no sentences"):
        corpora.held_out(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises(InputError, match="held-out files"):
        corpora.held_out(tmp_path)


@pytest.mark.parametrize("recipe", [treebank, pairs, graphs, everyday, parser_trees, ruled, small_judge_examples])
def test_no_recipe_writes_anything_without_the_held_out_files(tmp_path, recipe):
    with pytest.raises(InputError, match="has 0 of the 4 held-out files"):
        recipe.write(tmp_path, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_everyday_keeps_case_and_resumes(tmp_path, monkeypatch):
    write_held_out(tmp_path)
    for number, name in enumerate(everyday.CORPORA.values()):
        write_corpus(tmp_path / name, TRAINING[name], [f"Ann has {number} cats."] * 2)

    monkeypatch.setattr(parsing, "open_parser", lambda name: FlatParser(calls_before_interrupt=15))
    with pytest.raises(KeyboardInterrupt):
        everyday.write(tmp_path, tmp_path / "runs")
    parser = FlatParser()
    monkeypatch.setattr(parsing, "open_parser", lambda name: parser)
    everyday.write(tmp_path, tmp_path / "runs")

    assert parser.seen == ["Ann has 15 cats ."]
    assert (tmp_path / "runs/everyday/sentences-tatoeba.trees").read_text() == flat_parse("Ann has 15 cats.") + "\n"
