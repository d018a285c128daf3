"""Calls a user's function, and turns whatever goes wrong in it into one message."""

import contextvars
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.probing.labels import Label, predicted_labels

Predict = Callable[[list[str]], Any]  # As a user writes it.
Labeller = Callable[[list[str]], list[Label]]  # One whose answer has been checked, and whose only error is ours.


def call(predict: Predict, texts: list[str]) -> list[Label]:
    """Returns the labels that `predict` gives the texts.

    >>> call(lambda texts: [len(text) > 4 for text in texts], ["Yes", "Maybe"])
    [False, True]
    """
    try:
        # It gets a copy, which it may sort or empty. A generator runs, and may fail, only while it is read.
        return predicted_labels(predict(list(texts)), len(texts))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the predictor crashed: {described(error)}. {_about_batch(texts)}") from error


def call_within(seconds: float, predict: Predict, texts: list[str]) -> list[Label]:
    """Does what `call` does, in a thread. Python cannot stop a thread, so one that is late is left to itself."""
    outcome: Future[list[Label]] = Future()

    def work() -> None:
        try:
            outcome.set_result(call(predict, texts))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    try:
        return outcome.result(min(seconds, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise InputError(
            f"the predictor gave no answer within {seconds:g} s. If it is only slow, raise `timeout` or lower "
            "`batch_size`."
        ) from None


def described(error: BaseException) -> str:
    """Returns an exception's type and message, and the first line of the user's own code that led to it."""
    message = " ".join(str(error).split())[:300].rstrip(".")
    description = f"{type(error).__name__}: {message}" if message else type(error).__name__
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        if file.parent != Path(__file__).parent and file.is_file() and file.parent.name != "importlib":
            return f"{description} ({file.name}, line {frame.lineno})"
    return description


def _about_batch(texts: list[str]) -> str:
    return f"It was given a list of {len(texts)} texts, of which the first is {texts[0][:60]!r}."
