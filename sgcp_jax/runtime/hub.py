"""Finds a model that is named by its shipped name, its folder or its Hugging Face id."""

from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import user_path

_SHIPPED = Path(__file__).parents[1] / "pretrained"


def find_model(location: str | Path, files: list[str] | None = None) -> Path:
    """Returns the folder of a model. Of a Hugging Face repository, only `files` are downloaded, if they are given.

    >>> find_model("./runs/mine").as_posix()
    'runs/mine'
    """
    if not isinstance(location, str):
        return user_path(location)
    if _is_shipped(location):  # A shipped name wins over a folder here, which `./name` reaches.
        return _SHIPPED / location
    if _is_hub_id(location):
        return _download(location, files)
    return user_path(location)


def _is_shipped(location: str) -> bool:
    is_plain_name = location.replace("-", "_").isidentifier()
    return is_plain_name and (_SHIPPED / location).is_dir()


def _is_hub_id(location: str) -> bool:
    """Returns whether `location` is `owner/name`, unless `owner` is a folder here, which suggests a mistyped path."""
    path = user_path(location)
    return len(path.parts) == 2 and not path.parent.exists() and not location.startswith(".")


def _download(location: str, files: list[str] | None) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.snapshot_download(location, allow_patterns=files))
    except Exception as error:  # The hub's errors vary with its HTTP library.
        raise InputError(
            f"{location} is not a folder, and Hugging Face did not give it ({type(error).__name__}). Check the name."
        ) from None
