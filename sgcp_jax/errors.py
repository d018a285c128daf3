"""The error that a user can put right."""


class InputError(ValueError):
    """A mistake in a file, argument or set-up. The message names the place, the cause and the remedy.

    >>> from sgcp_jax import evaluate
    >>> evaluate(["a b"], ["a b"], metrics="self_bleu")
    Traceback (most recent call last):
    sgcp_jax.errors.InputError: self_bleu needs sources. Give them, or leave the metric out.
    """
