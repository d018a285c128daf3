"""Finds a config by its path, or by the name of one that comes with the package."""

from pathlib import Path

from sgcp_jax.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel has `configs/` inside the package. In a clone, it is beside the package.
_FOLDER = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def bundled_configs() -> dict[str, Path]:
    """Returns the file of each bundled config, by its name.

    >>> bundled_configs()["qqp_pos"].name
    'qqp_pos.py'
    """
    return {path.stem: path for path in sorted(_FOLDER.glob("*.py"))}


def find_config(path_or_name: str | Path) -> Path:
    """Returns the user's file if there is one at that path, and otherwise the bundled config of that name."""
    if Path(path_or_name).is_file():
        return Path(path_or_name)
    bundled = bundled_configs()
    if str(path_or_name) not in bundled:
        raise InputError(
            f"--config: {path_or_name} is not a file, nor a bundled config. Give a Python file that defines "
            f"get_config(), or one of {', '.join(bundled)}."
        )
    return bundled[str(path_or_name)]
