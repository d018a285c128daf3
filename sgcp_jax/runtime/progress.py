"""Progress bars, which show on a terminal unless the package's messages have been silenced."""

import logging
from typing import Any

from tqdm import tqdm

_log = logging.getLogger("sgcp_jax")


def progress_bar(*arguments: Any, is_wanted: bool = True, **options: Any) -> tqdm:
    """Returns a `tqdm` with these arguments."""
    is_silenced = _log.level > logging.INFO
    return tqdm(*arguments, **options, disable=None if is_wanted and not is_silenced else True)
