import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    files = (path for path in (ROOT / "sgcp_jax").rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert {path.relative_to(ROOT).as_posix() for path in files} <= packed
    assert {f"sgcp_jax/configs/{path.name}" for path in (ROOT / "configs").glob("*.py")} <= packed
    assert not any(name.startswith("configs/") for name in packed)

    # Outside a clone, the package finds its configs by name.
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(
        tmp_path, [name for name in packed if name.endswith(".py")]
    )
    finding = "from sgcp_jax.training.bundled import find_config; print(find_config('qqp_pos'))"
    found = subprocess.run([sys.executable, "-c", finding], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert Path(found.stdout.strip()) == tmp_path / "sgcp_jax/configs/qqp_pos.py"
    reading = "import sys, sgcp_jax.training.settings as s; print(*(s.read_config(n, []).kind for n in sys.argv[1:]))"
    names = [path.stem for path in (ROOT / "configs").glob("*.py")]
    kinds = subprocess.check_output([sys.executable, "-c", reading, *names], cwd=tmp_path, text=True)
    assert len(kinds.split()) == len(names)


@pytest.mark.parametrize("names", [("sgcp", "chart"), ("amrpg", "amr", "parse-generator"), ("sgcp-bart", "large")])
def test_the_shipped_models_are_small_half_precision_exports_with_cards(names):
    folders = [ROOT / "sgcp_jax/pretrained" / name for name in names]
    assert sum(path.stat().st_size for folder in folders for path in folder.rglob("*")) <= 25 * 10**6
    for folder in folders:
        assert json.loads((folder / "model.json").read_text())["dtype"] == "float16"
        assert "non-commercial" in (folder / "README.md").read_text(encoding="utf-8")
