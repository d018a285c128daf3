"""Finds a model that is named by its shipped name, its folder or its Hugging Face id."""

from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import user_path

_SHIPPED = Path(__file__).parents[1] / "pretrained"


def find_model(location: str | Path, files: list[str] | None = None) -> Path:
    """Of a repository, only `files` are downloaded, if they are given."""
    path = user_path(location)
    # A shipped name wins over a folder here, which `./name` reaches.
    if isinstance(location, str) and location.replace("-", "_").isidentifier() and (_SHIPPED / location).is_dir():
        return _SHIPPED / location
    # `owner/name` is a Hugging Face id unless `owner` is a folder here, which suggests a mistyped path.
    if not isinstance(location, str) or len(path.parts) != 2 or path.parent.exists() or location[0] == ".":
        return path
    import huggingface_hub

    try:
        return Path(huggingface_hub.snapshot_download(location, allow_patterns=files))
    except Exception as error:  # The hub's errors vary with its HTTP library.
        raise InputError(
            f"{location} is not a folder, and Hugging Face did not give it ({type(error).__name__}). Check the name."
        ) from None
