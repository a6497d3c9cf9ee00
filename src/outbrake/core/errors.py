"""The one error that users are meant to see."""


class OutbrakeError(ValueError):
    """Bad input. The message names the file, the place and the cure."""
