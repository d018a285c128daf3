"""SGCP on two folders of pairs, of which the second is loose."""

import itertools

from sgcp_jax import Paraphraser, train

WORDS = ["cat", "dog", "sun", "map", "box"]
TEMPLATE = "(S (NN) (NN))"
SETTINGS = (
    *("model.hidden_size=16", "model.embedding_size=16", "data.buckets=()", "data.both_directions=False"),
    *("data.least_height=0", "train.steps=200", "train.batch_size=16", "train.learning_rate=2e-2", "train.dropout=0.0"),
)


def prepare(sgcp, folder, target_of):
    lines = ["source\tsource_parse\ttarget\ttarget_parse\n"]
    for source in itertools.permutations(WORDS, 2):
        cells = [f"{one} {other}\t(ROOT (S (NN {one}) (NN {other})))" for one, other in (source, target_of(*source))]
        lines.append("\t".join(cells) + "\n")
    folder.with_suffix(".tsv").write_text("".join(lines))
    assert sgcp("prepare", folder.with_suffix(".tsv"), "--out", folder, "--val=0", "--test=0", "--tokenized")[0] == 0
    return str(folder)


def test_each_mode_writes_as_its_own_pairs_do(sgcp, tmp_path):
    faithful = prepare(sgcp, tmp_path / "faithful", lambda one, other: (other, one))
    loose = prepare(sgcp, tmp_path / "loose", lambda one, other: ("red", one))
    flags = [f"--config.{setting}" for setting in SETTINGS]
    assert train.main([f"--workdir={tmp_path}/run", "--data", faithful, loose, *flags]) == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0

    model = Paraphraser.load(tmp_path / "model", judge="rules")
    assert model._generator.abilities.chooses_shape
    assert model.paraphrase("cat dog", template=TEMPLATE)[0].text == "dog cat"
    assert model.paraphrase("cat dog", template=TEMPLATE, loose=True)[0].text == "red cat"


def test_a_third_folder_is_refused(tmp_path, capsys):
    assert train.main([f"--workdir={tmp_path}/run", "--data", "one", "two", "three"]) == 2
    assert "unexpected argument 'three'" in capsys.readouterr().err
