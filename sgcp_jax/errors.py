"""The error that a user can put right."""


class InputError(ValueError):
    """A mistake in a file, argument or set-up. The message names the place, the cause and the remedy."""
