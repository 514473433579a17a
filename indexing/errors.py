"""Failures that a person can act on."""


class AnnorError(Exception):
    """Its message is plain enough to show as it is, without a traceback."""


class NotIndexedError(AnnorError):
    """A photo was asked about by id, and the index does not have it."""

    def __init__(self) -> None:
        super().__init__("The photo is missing from the index. `annor doctor --mend` puts it back.")


class OutageError(AnnorError):
    """A server does not answer. The work is not at fault, and can be done when it is back."""


class RefusedError(OutageError):
    """It answers, but not to these settings."""
